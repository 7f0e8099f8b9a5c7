// The StatefulSet of a registry that we run, and what it mounts.
import { type Fields, valueAt } from '../../base/manifest';
import { CONFIG_HASH, configHashOf, OWN_WORKLOAD } from '../../synth/workloads/restart';
import { declare } from '../../tree/topics';
import { Resource } from '../core/resource';
import { addDisruptionBudget } from '../workloads/companions';
import { placementOf, spreadOf } from '../workloads/placement';
import { resourcesOf } from '../workloads/resources';
import { containerSecurity, podSecurity } from '../workloads/security';
import { claimSpecOf } from '../workloads/volumes';
import { configFiles } from './config';
import * as layout from './layout';
import { addObject, type Names, type Owner } from './names';
import type { RegistryProps } from './props';
import { addRetention, collectionOf } from './retention';
import { CLOCK_FORMAT, schedulePattern } from './schedule';
import { secretEnv } from './secrets';
import { addMetrics, addPeerServices } from './services';

const DEFAULT_IMAGE = 'docker.io/library/registry:3';
const GATE_IMAGE = 'docker.io/library/nginx:1.30-alpine-slim';
const GATE_RESOURCES = { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '256Mi' } };
/** Each request costs a bcrypt comparison. */
const DEFAULT_RESOURCES = { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '1Gi' } };
/** Time for proxies to learn that a replica is leaving. */
const LEAVING_SECONDS = 5;

export function addServer(owner: Owner, props: RegistryProps, names: Names): void {
  const { replicas = 1, metrics, s3, size = '20Gi', accessMode } = props;
  const { namespace } = owner;
  const { selector } = names;
  const files = configFiles(props);
  addObject(owner, 'config', 'ConfigMap', names.config, { data: files });
  if (!s3)
    addObject(owner, 'claim', 'PersistentVolumeClaim', names.claim, { spec: claimSpecOf(owner, { size, accessMode }) });
  if (props.retention) addRetention(owner, names.retention, props.retention);
  const statefulSet = new Resource(owner, 'stateful-set', {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: names.statefulSet, namespace, labels: selector },
    spec: {
      replicas,
      serviceName: names.service,
      // Otherwise a pod that never became ready is not replaced, even after its fix is committed.
      podManagementPolicy: 'Parallel',
      selector: { matchLabels: selector },
      template: {
        metadata: {
          labels: selector,
          annotations: {
            [CONFIG_HASH]: configHashOf([{ data: files }]),
            'kubectl.kubernetes.io/default-container': 'registry',
          },
        },
        spec: podOf(owner, props, names),
      },
    },
  });
  declare(statefulSet, OWN_WORKLOAD, true);
  if (replicas > 1) addDisruptionBudget(owner, { name: names.statefulSet, namespace, selector });
  if (replicas > 1 && collectionOf(props)) addPeerServices(owner, names, replicas);
  if (metrics) addMetrics(owner, names, metrics === true ? {} : metrics);
}

function podOf(owner: Owner, props: RegistryProps, names: Names): Fields {
  const { replicas = 1, s3, retention } = props;
  const htpasswd = { key: layout.HTPASSWD_KEY, path: layout.HTPASSWD_KEY };
  const volumes: Fields[] = [];
  const volumeMounts: Fields[] = [];
  const mount = (name: string, mountPath: string, source: Fields, readOnly?: true): void => {
    volumes.push({ name, ...source });
    volumeMounts.push({ name, mountPath, readOnly });
  };
  mount('config', layout.CONFIG_DIR, { configMap: { name: names.config } }, true);
  mount('auth', layout.AUTH_DIR, { secret: { secretName: names.authSecret, items: [htpasswd] } }, true);
  if (!s3) mount('data', layout.DATA_DIR, { persistentVolumeClaim: { claimName: names.claim } });
  mount('scratch', layout.SCRATCH_DIR, { emptyDir: {} });
  if (retention) mount('retention', layout.RETENTION_DIR, { configMap: { name: names.retention } }, true);
  return {
    ...placementOf(props),
    serviceAccountName: props.serviceAccount,
    automountServiceAccountToken: false,
    // A Service named `registry` would set REGISTRY_PORT, which Distribution takes for configuration.
    enableServiceLinks: false,
    securityContext: podSecurity(owner),
    terminationGracePeriodSeconds: layout.DRAIN_SECONDS + 30,
    topologySpreadConstraints: replicas > 1 ? spreadOf(names.selector) : undefined,
    containers: [
      { ...containerOf(owner, props, names), volumeMounts },
      { ...gateOf(props), volumeMounts: volumeMounts.filter(({ name }) => name === 'config' || name === 'scratch') },
    ],
    volumes,
  };
}

function containerOf(owner: Owner, props: RegistryProps, names: Names): Fields {
  const collects = collectionOf(props) !== undefined;
  return {
    name: 'registry',
    image: props.image ?? DEFAULT_IMAGE,
    // The images of 2.8 and 3 look for their file in different places.
    command: collects ? ['sh'] : ['registry', 'serve'],
    args: [`${layout.CONFIG_DIR}/${collects ? layout.SUPERVISOR_FILE : layout.CONFIG_FILE}`],
    env: [
      // Version 3 would send traces to a collector that is not there.
      { name: 'OTEL_TRACES_EXPORTER', value: 'none' },
      ...secretEnv(owner, props, names.authSecret),
      ...collectionEnv(props),
    ],
    // Through the gate. `/` fails while the storage does. That should stop traffic, but a restart would not mend it.
    readinessProbe: {
      httpGet: { path: '/', port: layout.PORT },
      periodSeconds: 2,
      timeoutSeconds: 3,
      failureThreshold: 6,
    },
    lifecycle: leavingOf(props),
    resources: resourcesOf(props.resources, DEFAULT_RESOURCES),
    securityContext: containerSecurity({ readOnlyRoot: true }),
  };
}

function gateOf(props: RegistryProps): Fields {
  const { gate = {}, replicas = 1, metrics } = props;
  const listening = { tcpSocket: { port: 'http' } };
  return {
    name: 'gate',
    image: gate.image ?? GATE_IMAGE,
    command: ['sh', `${layout.CONFIG_DIR}/${layout.GATE_FILE}`],
    ports: [
      { name: 'http', containerPort: layout.PORT },
      ...(metrics ? [{ name: 'metrics', containerPort: layout.METRICS_PORT }] : []),
      ...(replicas > 1 && collectionOf(props) ? [{ name: 'paused', containerPort: layout.PEER_PORT }] : []),
    ],
    startupProbe: { ...listening, periodSeconds: 1, failureThreshold: 120 },
    livenessProbe: { ...listening, periodSeconds: 10, timeoutSeconds: 3 },
    lifecycle: leavingOf(props),
    resources: resourcesOf(gate.resources, GATE_RESOURCES),
    securityContext: containerSecurity({ readOnlyRoot: true }),
  };
}

function leavingOf({ replicas = 1 }: RegistryProps): Fields | undefined {
  return replicas > 1 ? { preStop: { exec: { command: ['sleep', `${LEAVING_SECONDS}`] } } } : undefined;
}

function collectionEnv(props: RegistryProps): Fields[] {
  const collection = collectionOf(props);
  if (!collection) return [];
  const isOnClaim = !props.s3 && valueAt(props.config, 'storage', 'filesystem') === undefined;
  const settings = {
    GC_CLOCK: CLOCK_FORMAT,
    GC_SCHEDULE: schedulePattern(collection.schedule),
    GC_TIMEOUT: collection.timeout,
    GC_DELETE_UNTAGGED: collection.deleteUntagged,
    GC_REPLICAS: props.replicas ?? 1,
    GC_SHARED: collection.shared,
    ...(isOnClaim && { GC_DATA_DIR: layout.DATA_DIR }),
  };
  return [
    { name: 'POD_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } },
    ...Object.entries(settings).map(([name, value]) => ({ name, value: `${value}` })),
  ];
}
