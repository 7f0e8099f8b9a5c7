import { fieldsAt, listAt, type Manifest } from '../../base/manifest';
import { containersOf, namesUsed, podSpecOf } from '../../base/pods';
import type { Item } from '../model';
import { lookupOf } from './lookup';

const DOTTED_NAME = /(?<![\w.-])[a-z0-9][a-z0-9-]*(?:\.[a-z0-9][a-z0-9-]*)*/g;

/** `service.namespace` for each name in a text that may be that of a Service, as a pod in `namespace` resolves it. */
export function servicesNamedIn(text: string, namespace: string): string[] {
  const found: string[] = [];
  for (const { 0: name, index } of text.matchAll(DOTTED_NAME)) {
    const labels = name.split('.');
    const svc = labels.indexOf('svc', 2);
    if (svc > 0) {
      found.push(labels.slice(svc - 2, svc).join('.'));
    } else if (labels.length === 1) {
      // A bare word counts only where a host would stand.
      const before = text.slice(Math.max(0, index - 2), index);
      const after = text.slice(index + name.length, index + name.length + 2);
      if (name === text || /(\/\/|@)$/.test(before) || /^:\d/.test(after)) found.push(`${name}.${namespace}`);
    } else if (labels.length <= 3) {
      // `service.namespace`, `pod.service.namespace` or `pod.service`.
      found.push(labels.slice(-2).join('.'));
      if (labels.length === 2 && /-\d+$/.test(labels[0]!)) found.push(`${labels[1]}.${namespace}`);
    }
  }
  return found;
}

/** Finds the Services that a workload names: in its env and arguments, and in the ConfigMaps and Secrets it reads. */
export function mentionFinder(items: readonly Item[]): (workload: Manifest) => Set<string> {
  const textsOf = textFinder(items);
  return (workload) =>
    new Set(textsOf(workload).flatMap((text) => servicesNamedIn(text, workload.metadata.namespace ?? '')));
}

export function textFinder(items: readonly Pick<Item, 'manifest'>[]): (workload: Manifest) => string[] {
  const lookups = { ConfigMap: lookupOf(items, 'ConfigMap'), Secret: lookupOf(items, 'Secret') };
  return (workload) => {
    const spec = podSpecOf(workload) ?? {};
    const texts = containersOf(spec).flatMap((container) => [
      ...[container.command, container.args].flat(),
      ...listAt(container, 'env').map(({ value }) => value),
    ]);
    for (const kind of ['ConfigMap', 'Secret'] as const) {
      for (const name of namesUsed(spec, kind)) texts.push(...valuesOf(lookups[kind]?.(workload, name)));
    }
    return texts.filter((text) => typeof text === 'string');
  };
}

function valuesOf(object: Manifest | undefined): unknown[] {
  const at = (field: string): unknown[] => Object.values(fieldsAt(object, field) ?? {});
  if (object?.kind !== 'Secret') return at('data');
  return [...at('stringData'), ...at('data').map((encoded) => Buffer.from(String(encoded), 'base64').toString())];
}
