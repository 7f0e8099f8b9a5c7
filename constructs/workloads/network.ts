import type { IConstruct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { UNFINISHED } from '../../synth/patch/apply';
import { GUARDED, namespacePeer } from '../../synth/workloads/network';
import { report } from '../../tree/faults';
import * as is from '../../tree/props';
import { setState } from '../../tree/state';
import { declare } from '../../tree/topics';
import { clusterOf } from '../core/cluster';
import { Resource } from '../core/resource';
import type { Subject } from './companions';
import { has, variant } from './env';
import type { User } from './objects';
import { type Labels, LABELS } from './placement';

/** The pods of a construct, the pods of a namespace, or addresses. */
export type NetworkPeer =
  | IConstruct
  | { readonly namespace: string; readonly labels?: Labels }
  | { readonly cidr: string };

export interface NetworkPolicyOptions {
  /**
   * Who may connect, besides the pods that name its Service or depend on it.
   * @default - nobody
   */
  readonly allowFrom?: readonly NetworkPeer[];
  /**
   * Namespace of the ingress controller's pods.
   * @default - an exposed port is open to all, since a load balancer is no pod
   */
  readonly ingressNamespace?: string;
  /**
   * Namespace of Prometheus.
   * @default - the port for metrics is open to every pod
   */
  readonly monitoringNamespace?: string;
}

function isCidr(text: string): boolean {
  const { isValidCIDR } = require('ipaddr.js') as typeof import('ipaddr.js');
  return /^(\d+(\.\d+){3}|[\da-f:]+)\/\d+$/i.test(text) && isValidCIDR(text);
}

export const NETWORK_POLICY = is.either(
  is.flag,
  is.objectOf<NetworkPolicyOptions>({
    allowFrom: is.listOf(
      is.either(
        is.construct,
        variant({ namespace: is.dnsLabel, labels: LABELS }),
        variant({ cidr: is.textThat("a range such as '10.0.0.0/8'", isCidr) }),
      ),
    ),
    ingressNamespace: is.dnsLabel,
    monitoringNamespace: is.dnsLabel,
  }),
);

export interface Openings {
  readonly services: readonly string[];
  /** Container ports. */
  readonly exposedPort?: number;
  readonly metricsPort?: number;
}

/** The rules that follow from the workload alone. A step adds those that follow from the rest of the cluster. */
export function addNetworkPolicy(
  scope: User,
  { name, namespace, selector }: Subject,
  { allowFrom = [], ingressNamespace, monitoringNamespace }: NetworkPolicyOptions,
  { services, exposedPort, metricsPort }: Openings,
): void {
  const from: Fields[] = [{ podSelector: { matchLabels: selector } }];
  const clients: IConstruct[] = [];
  for (const peer of allowFrom) {
    if ('node' in peer) clients.push(peer);
    else from.push(has(peer, 'cidr') ? { ipBlock: { cidr: peer.cidr } } : namespacePeer(peer.namespace, peer.labels));
  }
  const ingress: Fields[] = [{ from }];
  if (metricsPort) {
    const scraper = monitoringNamespace ? namespacePeer(monitoringNamespace) : { namespaceSelector: {} };
    ingress.push({ from: [scraper], ports: [{ port: metricsPort, protocol: 'TCP' }] });
  }
  const policy = new Resource(scope, 'network-policy', {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name, namespace, labels: selector },
    spec: { podSelector: { matchLabels: selector }, policyTypes: ['Ingress'], ingress },
  });
  if (clusterOf(scope)) {
    setState(policy, UNFINISHED, true);
    return declare(policy, GUARDED, { workload: scope, services, clients, ingressNamespace });
  }
  if (exposedPort) {
    ingress.push({
      from: ingressNamespace ? [namespacePeer(ingressNamespace)] : undefined,
      ports: [{ port: exposedPort, protocol: 'TCP' }],
    });
  }
  report(scope, {
    rule: 'underived-policy',
    severity: clients.length > 0 ? 'error' : 'warning',
    cause: 'outside a Cluster, its NetworkPolicy cannot be derived from other constructs',
    fix: 'list each client in networkPolicy.allowFrom as { namespace, labels }',
  });
}
