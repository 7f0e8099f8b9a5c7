// What the API server takes, and a controller or a kubelet then refuses.

import { releaseOf } from '../../../base/kube-version';
import {
  type Fields,
  fieldsAt,
  groupKindOf,
  labelOf,
  listAt,
  type Manifest,
  textAt,
  valueAt,
} from '../../../base/manifest';
import { findingOn, type Item, originalOf } from '../../model';
import { isSafeSysctl } from '../server/pods';
import type { Inventory } from './inventory';
import type { Pod } from './pods';

/** Linux starts no program with a longer argument or variable. */
const LONGEST_ARGUMENT = 128 * 1024 - 1;
const LONGEST_HOST_NAME = 64;

interface Extension {
  /** The longest name that leaves room for what is added. */
  readonly limit: number;
  /** Completes "since ...". */
  readonly reason: string;
}

const asLabel: Extension = { limit: 63, reason: 'its controller puts the name in a label' };
const inStatefulSet = (prefix: string): Extension => ({
  limit: 52 - prefix.length,
  reason: `it becomes the StatefulSet '${prefix}NAME', whose pods get that name and a hash as a label`,
});

const EXTENDED_NAMES = new Map<string, (manifest: Manifest) => Extension | undefined>([
  ['StatefulSet.apps', () => ({ limit: 52, reason: 'its pods get the name and a hash as a label' })],
  ['DaemonSet.apps', () => ({ limit: 242, reason: 'its revisions get the name and a hash as theirs' })],
  ['CronJob.batch', ({ spec }) => indexedJobOf(fieldsAt(spec, 'jobTemplate', 'spec'), '-12345678'.length)],
  ['Job.batch', ({ spec }) => indexedJobOf(spec, 0)],
  ['Kustomization.kustomize.toolkit.fluxcd.io', () => asLabel],
  ['HelmRelease.helm.toolkit.fluxcd.io', () => asLabel],
  ['CatalogSource.operators.coreos.com', () => asLabel],
  ['ScaledJob.keda.sh', () => asLabel],
  ['Prometheus.monitoring.coreos.com', () => inStatefulSet('prometheus-')],
  ['PrometheusAgent.monitoring.coreos.com', () => inStatefulSet('prom-agent-')],
  ['Alertmanager.monitoring.coreos.com', () => inStatefulSet('alertmanager-')],
  ['ThanosRuler.monitoring.coreos.com', () => inStatefulSet('thanos-ruler-')],
  [
    'ScaledObject.keda.sh',
    ({ spec }) =>
      textAt(spec, 'advanced', 'horizontalPodAutoscalerConfig', 'name')
        ? asLabel
        : { limit: 54, reason: "its autoscaler is named 'keda-hpa-NAME', which becomes a label" },
  ],
  [
    'Route.route.openshift.io',
    ({ metadata: { namespace = '' }, spec }) =>
      textAt(spec, 'host') || textAt(spec, 'subdomain')
        ? undefined
        : {
            limit: 62 - namespace.length,
            reason: `it has no host, so its host starts with the label 'NAME-${namespace}'`,
          },
  ],
]);

function indexedJobOf(job: unknown, added: number): Extension | undefined {
  if (textAt(job, 'completionMode') !== 'Indexed') return undefined;
  const lastIndex = String(Number(valueAt(job, 'completions') ?? 1) - 1);
  return { limit: 62 - added - lastIndex.length, reason: "each pod's host name is the name of its Job and its index" };
}

export function checkExtendedNames({ items, findings }: Inventory): void {
  for (const item of items) {
    const { manifest } = item;
    const { length } = manifest.metadata.name;
    const extension = EXTENDED_NAMES.get(groupKindOf(manifest))?.(manifest);
    if (!extension || !(length > extension.limit)) continue;
    const cause = `${labelOf(manifest)} has a name of ${length} characters, and would not work, since ${extension.reason}`;
    findings.push(
      findingOn(item, { rule: 'name-too-long', cause, fix: `shorten it to ${extension.limit} characters` }),
    );
  }
}

export function checkStart(inventory: Inventory, pod: Pod): void {
  const { item, spec, containers } = pod;
  const refuse = (rule: string, reason: string, fix: string, severity?: 'warning'): void => {
    const cause = `${labelOf(item.manifest)} would have no running pod: ${reason}`;
    inventory.findings.push(findingOn(item, { rule, cause, fix, severity }));
  };
  for (const container of containers) {
    const security = (field: string): unknown =>
      valueAt(container.securityContext, field) ?? valueAt(spec.securityContext, field);
    const name = `the container ${textAt(container, 'name')}`;
    if (security('runAsUser') === 0 && security('runAsNonRoot') === true) {
      const fix = 'set runAsNonRoot to false, or runAsUser to another id';
      refuse('root-forbidden', `${name} has runAsUser: 0 with runAsNonRoot: true, which the kubelet refuses`, fix);
    }
    for (const [what, text] of textsOf(inventory, pod, container)) {
      if (text.length * 3 > LONGEST_ARGUMENT && Buffer.byteLength(text) > LONGEST_ARGUMENT) {
        const reason = `${what} of ${name} holds ${Buffer.byteLength(text)} bytes, and Linux takes at most 128 KiB`;
        refuse('too-large', reason, 'mount the content as a file');
      } else if (text.includes('\0')) {
        refuse('invalid-value', `${what} of ${name} holds a NUL byte`, 'remove it, or mount the content as a file');
      }
    }
  }
  for (const { name } of listAt(spec.securityContext, 'sysctls')) {
    if (isSafeSysctl(String(name).replaceAll('/', '.'), releaseOf(inventory.cluster.settings))) continue;
    const fix = "remove it, or silence this rule if the kubelets' allowedUnsafeSysctls has it";
    refuse('unsafe-sysctl', `a kubelet refuses the sysctl ${String(name)} by default`, fix, 'warning');
  }
  const host = spec.setHostnameAsFQDN === true ? fullHostNameOf(pod) : '';
  if (host.length > LONGEST_HOST_NAME) {
    const reason = `with setHostnameAsFQDN, its host name is like ${host}, and Linux takes ${LONGEST_HOST_NAME} characters`;
    refuse('name-too-long', reason, 'shorten the names in it, or remove setHostnameAsFQDN');
  }
}

/** The container's arguments, and its variables as `NAME=value`, as far as the platform holds their values. */
function textsOf(inventory: Inventory, { namespace }: Pod, container: Fields): [string, string][] {
  const texts: [string, string][] = [];
  const add = (name: string, value: unknown): void => {
    const isSuspect = typeof value === 'string' && (value.length > 40_000 || value.includes('\0'));
    if (isSuspect) texts.push(name ? [`the variable ${name}`, `${name}=${value}`] : ['an argument', value]);
  };
  const dataOf = (kind: string, reference: unknown): Fields | undefined => {
    const name = textAt(reference, 'name');
    return name ? contentOf(inventory.find({ kind, namespace, name })) : undefined;
  };
  for (const list of [container.command, container.args])
    if (Array.isArray(list)) for (const text of list) add('', text);
  for (const { name, value, valueFrom } of listAt(container, 'env')) {
    const [configMap, secret] = [fieldsAt(valueFrom, 'configMapKeyRef'), fieldsAt(valueFrom, 'secretKeyRef')];
    const data = dataOf('ConfigMap', configMap) ?? dataOf('Secret', secret);
    add(String(name), data ? data[String((configMap ?? secret)?.key)] : value);
  }
  for (const { configMapRef, secretRef } of listAt(container, 'envFrom')) {
    const data = dataOf('ConfigMap', configMapRef) ?? dataOf('Secret', secretRef);
    for (const key in data) add(key, data[key]);
  }
  return texts;
}

function contentOf(item: Item | undefined): Fields | undefined {
  const manifest = item && originalOf(item);
  if (manifest?.kind !== 'Secret' || manifest.sops) return manifest?.sops ? undefined : fieldsAt(manifest, 'data');
  const encoded = Object.entries(fieldsAt(manifest, 'data') ?? {}).filter(([, text]) => String(text).length > 40_000);
  const decoded = encoded.map(([key, text]) => [key, Buffer.from(String(text), 'base64').toString()]);
  return { ...Object.fromEntries(decoded), ...fieldsAt(manifest, 'stringData') };
}

function fullHostNameOf({ item: { manifest }, namespace, spec }: Pod): string {
  const { kind, metadata } = manifest;
  const isStateful = kind === 'StatefulSet';
  const subdomain = isStateful ? textAt(manifest, 'spec', 'serviceName') : textAt(spec, 'subdomain');
  const generated =
    kind === 'Pod' ? metadata.name : `${metadata.name}${kind === 'Deployment' ? '-12345678' : ''}-abcde`;
  const host = isStateful ? `${metadata.name}-0` : textAt(spec, 'hostname') || generated;
  return subdomain ? `${host}.${subdomain}.${namespace}.svc.cluster.local` : '';
}
