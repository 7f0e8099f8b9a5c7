import type { Fields } from '../../base/manifest';
import type { Resource } from '../core/resource';
import { addServiceMonitor } from '../workloads/companions';
import { METRICS_PORT, PEER_PORT, PORT } from './layout';
import { addObject, type Names, type Owner } from './names';
import type { RegistryMetrics } from './props';

export function addMainService(owner: Owner, names: Names, nodePort?: number): Resource {
  return addObject(
    owner,
    'service',
    'Service',
    names.service,
    { spec: mainServiceSpec(names, nodePort) },
    names.selector,
  );
}

export function mainServiceSpec({ selector }: Names, nodePort?: number): Fields {
  return {
    type: nodePort ? 'NodePort' : 'ClusterIP',
    selector,
    ports: [{ name: 'http', port: PORT, targetPort: PORT, protocol: 'TCP', nodePort }],
  };
}

/** Metrics need no login, so they get a Service that no route or node port leads to. */
export function addMetrics(owner: Owner, { metrics: name, selector }: Names, options: RegistryMetrics): void {
  const labels = { ...selector, 'slipway/metrics': name };
  const ports = [{ name: 'metrics', port: METRICS_PORT, targetPort: METRICS_PORT, protocol: 'TCP' }];
  addObject(owner, 'service:metrics', 'Service', name, { spec: { type: 'ClusterIP', selector, ports } }, labels);
  addServiceMonitor(owner, { name, namespace: owner.namespace, selector: labels }, { ...options, port: 'metrics' });
}

/**
 * Lets the replicas find each other by the names of their pods. One headless Service would do, but a StatefulSet
 * must name it from the start, and a registry may grow to several replicas years later.
 */
export function addPeerServices(owner: Owner, { statefulSet, selector }: Names, replicas: number): void {
  for (let ordinal = 0; ordinal < replicas; ordinal++) {
    const pod = `${statefulSet}-${ordinal}`;
    const spec = {
      clusterIP: 'None',
      publishNotReadyAddresses: true,
      selector: { ...selector, 'statefulset.kubernetes.io/pod-name': pod },
      ports: [{ name: 'paused', port: PEER_PORT, targetPort: PEER_PORT, protocol: 'TCP' }],
    };
    addObject(owner, `service:${ordinal}`, 'Service', pod, { spec }, selector);
  }
}
