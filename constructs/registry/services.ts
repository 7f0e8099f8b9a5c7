import type { Fields } from '../../base/manifest';
import { Resource } from '../core/resource';
import { addServiceMonitor } from '../workloads/companions';
import { METRICS_PORT, PEER_PORT, PORT } from './layout';
import { addObject, type Names, type Owner } from './names';
import type { RegistryMetrics } from './props';

export function addMainService(owner: Owner, names: Names, nodePort?: number): Resource {
  return addService(owner, 'service', names.service, names.selector, mainServiceSpec(names, nodePort));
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
  addService(owner, 'service:metrics', name, labels, {
    type: 'ClusterIP',
    selector,
    ports: [{ name: 'metrics', port: METRICS_PORT, targetPort: METRICS_PORT, protocol: 'TCP' }],
  });
  addServiceMonitor(owner, { name, namespace: owner.namespace, selector: labels }, { ...options, port: 'metrics' });
}

/**
 * Lets the replicas find each other by the names of their pods. One headless Service would do, but a StatefulSet
 * must name it from the start, and a registry may grow to several replicas years later.
 */
export function addPeerServices(owner: Owner, { statefulSet, selector }: Names, replicas: number): void {
  for (let ordinal = 0; ordinal < replicas; ordinal++) {
    const pod = `${statefulSet}-${ordinal}`;
    addService(owner, `service:${ordinal}`, pod, selector, {
      clusterIP: 'None',
      publishNotReadyAddresses: true,
      selector: { ...selector, 'statefulset.kubernetes.io/pod-name': pod },
      ports: [{ name: 'paused', port: PEER_PORT, targetPort: PEER_PORT, protocol: 'TCP' }],
    });
  }
}

function addService(owner: Owner, id: string, name: string, labels: Names['selector'], spec: Fields): Resource {
  return addObject(owner, id, 'Service', name, { spec }, labels);
}
