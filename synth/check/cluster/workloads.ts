// Autoscalers against their targets, and images against what nodes can resolve.
import { remembering } from '../../../base/collections';
import { namesHost } from '../../../base/image-reference';
import { fieldsAt, labelOf, textAt, valueAt } from '../../../base/manifest';
import { IGNORED_REPLICAS } from '../../gitops/settings';
import type { ClusterModel } from '../../model';
import { registriesOf } from '../../registry/directory';
import type { Inventory } from './inventory';
import type { Pod } from './pods';

const SCALABLE = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'];
/** OpenShift writes its registry's Service into each node's hosts file. */
const OPENSHIFT_REGISTRY = /^image-registry\.openshift-image-registry\.svc(\.cluster\.local)?$/;

export function checkAutoscalers(inventory: Inventory): void {
  for (const scaler of [...inventory.all('HorizontalPodAutoscaler'), ...inventory.all('ScaledObject')]) {
    const reference = fieldsAt(scaler.manifest, 'spec', 'scaleTargetRef');
    const [kind, name] = [textAt(reference, 'kind') ?? 'Deployment', textAt(reference, 'name')];
    if (!name) continue;
    const wanted = { kind, name, namespace: scaler.manifest.metadata.namespace ?? '' };
    const target = SCALABLE.includes(kind)
      ? inventory.resolve(scaler, wanted, 'missing-scale-target', 'scales')
      : inventory.find(wanted);
    if (!target || valueAt(target.manifest, 'spec', 'replicas') == null) continue;
    if (inventory.cluster.once(ignoredReplicas).has(target.manifest)) continue;
    inventory.doubt(target, {
      rule: 'replicas-under-autoscaler',
      cause: `sets spec.replicas, so each sync undoes the work of ${labelOf(scaler.manifest)}`,
      fix: "remove replicas, and set the autoscaler's minimum instead",
    });
  }
}

function ignoredReplicas(cluster: ClusterModel): Set<unknown> {
  return new Set(cluster.declared(IGNORED_REPLICAS).map(({ value }) => value));
}

export function checkImageHosts(inventory: Inventory, pods: readonly Pod[]): void {
  // The step that adds pull secrets has judged the hosts of declared registries.
  const judged = new Set(
    registriesOf(inventory.cluster).flatMap(({ value }) => [...value.hosts, ...value.serviceHosts]),
  );
  const isUnresolvable = remembering((host) => namesHost(host) && !judged.has(host) && isServiceHost(inventory, host));
  for (const { item, containers } of pods) {
    for (const { image } of containers) {
      const host = typeof image === 'string' ? image.slice(0, Math.max(image.indexOf('/'), 0)) : '';
      if (!isUnresolvable(host)) continue;
      inventory.doubt(item, {
        rule: 'unresolvable-image-host',
        cause: `pulls from ${host}, the name of a Service, which pods can resolve but nodes cannot`,
        fix: "use the registry's public host or a node port, or silence this rule if the nodes are set up for that name",
      });
    }
  }
}

function isServiceHost(inventory: Inventory, host: string): boolean {
  const bare = host.replace(/:\d+$/, '');
  if (/\.(svc|cluster\.local)\.?$/.test(bare)) return !OPENSHIFT_REGISTRY.test(bare);
  const [name = '', namespace, ...rest] = bare.split('.');
  if (rest.length > 0 || name === 'localhost') return false;
  if (namespace) return inventory.find({ kind: 'Service', namespace, name }) !== undefined;
  return inventory.all('Service').some(({ manifest }) => manifest.metadata.name === name);
}
