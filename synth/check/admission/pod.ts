// A Pod as validation sees it: after the plug-ins that change it.
import { type Fields, fieldsAt, listAt, type Manifest, textAt } from '../../../base/manifest';
import { containersOf } from '../../../base/pods';
import { amountOf } from '../../../base/quantity';
import { GENERATED } from './made';
import type { Surroundings } from './surroundings';

export type Side = 'requests' | 'limits';

const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';

/** A copy of a Pod's spec, with what the server adds to a Pod and not to a template. */
export function admittedSpecOf(pod: Manifest, around: Surroundings): Fields {
  const spec = structuredClone(fieldsAt(pod, 'spec') ?? {});
  const { namespace } = pod.metadata;
  const name = textAt(spec, 'serviceAccountName') || textAt(spec, 'serviceAccount') || 'default';
  const account = around.find('ServiceAccount', name, namespace);
  const hasToken = (spec.automountServiceAccountToken ?? account?.automountServiceAccountToken) !== false;
  const defaults = limitDefaultsOf(namespace, around);
  for (const container of containersOf(spec)) {
    const limits = amountsAt(container, 'resources', 'limits');
    const requests = amountsAt(container, 'resources', 'requests');
    container.resources = {
      ...fieldsAt(container, 'resources'),
      limits: { ...defaults.limits, ...limits },
      requests: { ...defaults.requests, ...limits, ...requests },
    };
    if (spec.hostNetwork === true) for (const port of listAt(container, 'ports')) port.hostPort ||= port.containerPort;
    const mounts = listAt(container, 'volumeMounts');
    if (hasToken && !mounts.some(({ mountPath }) => mountPath === TOKEN_PATH)) {
      container.volumeMounts = [...mounts, { name: 'kube-api-access-00000', mountPath: TOKEN_PATH, readOnly: true }];
    }
  }
  const token = { name: 'kube-api-access-00000', projected: { sources: GENERATED } };
  return {
    ...spec,
    serviceAccountName: name,
    enableServiceLinks: spec.enableServiceLinks ?? true,
    imagePullSecrets: listAt(spec, 'imagePullSecrets').length > 0 ? spec.imagePullSecrets : account?.imagePullSecrets,
    volumes: [...listAt(spec, 'volumes'), ...(hasToken ? [token] : [])],
  };
}

function amountsAt(root: unknown, ...path: string[]): Fields {
  return Object.fromEntries(Object.entries(fieldsAt(root, ...path) ?? {}).map(([name, amount]) => [name, amount ?? 0]));
}

/** What a namespace's LimitRanges give a container that states nothing. A bound stands in for a missing default. */
function limitDefaultsOf(namespace: string | undefined, around: Surroundings): Record<Side, Fields> {
  const entries = around.within('LimitRange', namespace).flatMap((range) => listAt(range, 'spec', 'limits'));
  const defaults = { limits: {}, requests: {} };
  for (const entry of entries.filter(({ type }) => type === 'Container').reverse()) {
    const limits = { ...amountsAt(entry, 'max'), ...amountsAt(entry, 'default') };
    Object.assign(defaults.limits, limits);
    Object.assign(defaults.requests, amountsAt(entry, 'min'), limits, amountsAt(entry, 'defaultRequest'));
  }
  return defaults;
}

/** In thousandths, as Kubernetes compares amounts. Undefined if it is not stated. */
export function milliAt(root: unknown, ...path: string[]): number | undefined {
  const amount = amountOf(fieldsAt(root, ...path.slice(0, -1))?.[path.at(-1)!]);
  return Number.isNaN(amount) ? undefined : Math.ceil(Number((amount * 1000).toPrecision(15)));
}

/** What a pod needs at its peak: its containers and sidecars together, or an init container with the sidecars before it. */
export function podAmountOf(spec: Fields, side: Side, resource: string): number | undefined {
  const own = milliAt(spec, 'resources', side, resource);
  const amountIn = (container: Fields): number | undefined => milliAt(container, 'resources', side, resource);
  if (own !== undefined || containersOf(spec).every((container) => amountIn(container) === undefined)) return own;
  let [running, peak] = [0, 0];
  for (const container of listAt(spec, 'initContainers')) {
    peak = Math.max(peak, running + (amountIn(container) ?? 0));
    if (container.restartPolicy === 'Always') running += amountIn(container) ?? 0;
  }
  for (const container of listAt(spec, 'containers')) running += amountIn(container) ?? 0;
  return Math.max(peak, running);
}
