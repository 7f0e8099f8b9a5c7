// Odd objects that people and charts do write. The server says which of them are valid.
import { deployment, object, service } from '../../checks/support';

const pod = { containers: [{ name: 'main', image: 'web:1' }] };
const jobTemplate = { spec: { ...pod, restartPolicy: 'Never' } };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const backend = { service: { name: 'web', port: { number: 80 } } };
const ofSpec = (apiVersion: string, kind: string) => (spec: any) => object(apiVersion, kind, 'corner', { spec });
const statefulSet = (spec: any) => ({ ...deployment({}, {}, spec), kind: 'StatefulSet' });
const autoscaler = (spec: any) =>
  ofSpec(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
  )({
    maxReplicas: 2,
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    ...spec,
  });
const cpu = { name: 'cpu', target: { type: 'Utilization', averageUtilization: 50 } };
const budget = ofSpec('policy/v1', 'PodDisruptionBudget');
const quota = ofSpec('v1', 'ResourceQuota');
const SCOPES = 'BestEffort NotBestEffort Terminating PriorityClass CrossNamespacePodAffinity VolumeAttributesClass';
const LIMITED = 'pods limits.cpu memory ephemeral-storage hugepages-2Mi services requests.storage count/pods';

export const CORNER_CASES: any[] = [
  ...SCOPES.split(' ').flatMap((scopeName) => [
    ...LIMITED.split(' ').map((name) => quota({ hard: { [name]: '1' }, scopes: [scopeName] })),
    ...['BestEffort', 'NotTerminating'].map((other) => quota({ scopes: [scopeName, other] })),
    quota({ hard: { services: '1' }, scopeSelector: { matchExpressions: [{ scopeName, operator: 'Exists' }] } }),
    ...[{ operator: 'Exists' }, { operator: 'DoesNotExist' }, { operator: 'In' }].flatMap((operator) =>
      [[], ['high']].map((values) =>
        quota({ scopeSelector: { matchExpressions: [{ scopeName, ...operator, values }] } }),
      ),
    ),
  ]),
  ...[
    { livenessProbe: {} },
    { lifecycle: {} },
    { lifecycle: { preStop: { sleep: { seconds: 0 } } } },
    { image: ' web:1' },
    { args: [null, ''] },
    { env: [{ name: '1 odd.name' }, { name: 'A', value: '', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }] },
    { env: [{ name: 'A', valueFrom: {} }] },
    { env: [{ name: 'A', valueFrom: { secretKeyRef: { key: 'a' } } }] },
    { resources: { limits: { cpu: 0.5, memory: '1e9' }, requests: { cpu: '500m', memory: null } } },
    { resources: { limits: { cpu: '' } } },
    { resources: { limits: { gpu: 1 } } },
    { ports: [{ containerPort: 80 }, { containerPort: 80, name: 'again' }] },
    { ports: [{ containerPort: 80, hostPort: 0, protocol: '' }] },
    { readinessProbe: { httpGet: { port: 'http' }, successThreshold: 0 } },
    { readinessProbe: { httpGet: { port: '80' } } },
    ...['Always', 'Never', 'Sometimes'].map((restartPolicy) => ({ restartPolicy })),
    { securityContext: { procMount: 'Unmasked' } },
  ].map((container) => deployment(container)),
  ...[
    { imagePullSecrets: [{ name: '' }] },
    { volumes: [{ name: 'bare' }] },
    { volumes: [{ name: 'a', secret: {} }] },
    { volumes: [{ name: 'a', hostPath: { path: 'relative', type: '' } }] },
    { volumes: [{ name: 'a', projected: {} }] },
    { tolerations: [{}] },
    { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{}] } } } },
    { terminationGracePeriodSeconds: -1, priorityClassName: '', nodeSelector: { a: null } },
    { runtimeClassName: '' },
    ...['Never', 'Sometimes'].map((restartPolicy) => ({ initContainers: [{ name: 'a', image: 'a', restartPolicy }] })),
    { hostNetwork: true, containers: [{ ...pod.containers[0], ports: [{ containerPort: 80, hostPort: 81 }] }] },
  ].map((fields) => deployment({}, fields)),
  deployment({}, {}, { strategy: { type: 'Recreate', rollingUpdate: null } }),
  deployment({}, {}, { strategy: { type: 'Recreate', rollingUpdate: {} } }),
  { ...deployment(), status: { replicas: -1, conditions: [{ type: 'Odd' }] } },
  statefulSet({}),
  statefulSet({ serviceName: 'a.b' }),
  statefulSet({ updateStrategy: { rollingUpdate: { partition: 1 } } }),
  statefulSet({ updateStrategy: { type: 'OnDelete', rollingUpdate: {} } }),
  statefulSet({ volumeClaimTemplates: [{ spec: claim }] }),
  statefulSet({ volumeClaimTemplates: [{ metadata: { name: 'a.b' }, spec: claim }] }),
  statefulSet({ volumeClaimTemplates: [{ metadata: { name: 'a' }, spec: { resources: claim.resources } }] }),
  statefulSet({
    volumeClaimTemplates: [{ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'a' }, spec: claim }],
  }),
  ...[
    { externalTrafficPolicy: 'Cluster' },
    { allocateLoadBalancerNodePorts: false },
    { clusterIP: '', loadBalancerIP: 'none', ports: [{ port: 80, nodePort: 0, targetPort: 0 }] },
    { type: 'ExternalName', externalName: 'example.com.', ipFamilyPolicy: 'SingleStack' },
    { type: 'ExternalName', externalName: 'example.com.', ports: [{ port: 80, nodePort: 30999 }] },
    { type: 'LoadBalancer', clusterIP: 'None' },
    { sessionAffinity: 'None', sessionAffinityConfig: { clientIP: { timeoutSeconds: 0 } } },
  ].map((spec) => service(spec, 'corner')),
  ...[
    { rules: [{}] },
    { rules: [{ host: '*.example.com', http: { paths: [{ pathType: 'ImplementationSpecific', backend }] } }] },
    { defaultBackend: backend, tls: [{}] },
    { defaultBackend: backend, tls: [{ hosts: [''] }] },
    { defaultBackend: backend, tls: [{ secretName: 'Not_Valid' }] },
    { defaultBackend: backend, ingressClassName: '' },
  ].map(ofSpec('networking.k8s.io/v1', 'Ingress')),
  autoscaler({ scaleTargetRef: { kind: 'Deployment', name: 'web' } }),
  autoscaler({ scaleTargetRef: { apiVersion: 'v1', kind: 'Deployment', name: 'web' } }),
  autoscaler({ minReplicas: 0 }),
  autoscaler({ behavior: { scaleUp: { policies: [] } } }),
  autoscaler({ behavior: { scaleUp: { stabilizationWindowSeconds: 0 } } }),
  autoscaler({ metrics: [{ type: 'Resource', resource: cpu, containerResource: { ...cpu, container: 'main' } }] }),
  ofSpec('batch/v1', 'Job')({ completionMode: 'Indexed', template: jobTemplate }),
  ofSpec('batch/v1', 'Job')({ selector: {}, template: jobTemplate }),
  ofSpec(
    'batch/v1',
    'Job',
  )({ selector: { matchLabels: { a: 'b' } }, template: { ...jobTemplate, metadata: { labels: { a: 'b' } } } }),
  ...['@every 1h30m', '*/5 * ? JAN mon-fri', '0 0 L * *', '@reboot', 'TZ=UTC 0 0 * * *', '0 0 31 2 *'].map((schedule) =>
    ofSpec('batch/v1', 'CronJob')({ schedule, jobTemplate: { spec: { template: jobTemplate } } }),
  ),
  ...['US/Pacific', 'Asia/Kolkata', 'Etc/GMT+5', 'CET', 'PST', 'Local'].map((timeZone) =>
    ofSpec('batch/v1', 'CronJob')({ schedule: '@daily', timeZone, jobTemplate: { spec: { template: jobTemplate } } }),
  ),
  ofSpec('v1', 'PersistentVolumeClaim')({ ...claim, storageClassName: '', dataSource: {} }),
  ofSpec('v1', 'PersistentVolumeClaim')({ ...claim, resources: { ...claim.resources, limits: { storage: '1Mi' } } }),
  ofSpec('networking.k8s.io/v1', 'NetworkPolicy')(undefined),
  ofSpec('networking.k8s.io/v1', 'NetworkPolicy')({ ingress: [{ ports: [{}] }], egress: [{}] }),
  budget({ minAvailable: 1, maxUnavailable: 1 }),
  budget({ minAvailable: '1' }),
  ...[
    deployment(),
    service({}, 'corner'),
    budget({}),
    object('rbac.authorization.k8s.io/v1', 'Role', 'corner'),
    autoscaler({}),
  ]
    .concat([ofSpec('networking.k8s.io/v1', 'NetworkPolicy')({}), ofSpec('batch/v1', 'Job')({ template: jobTemplate })])
    .map((one) => ({ ...one, metadata: { ...one.metadata, finalizers: ['bare'] } })),
  ...[
    { creationTimestamp: null, labels: null },
    { annotations: { 'Example.COM/Key': null } },
    { generateName: 'Bad_' },
  ].map((metadata) => object('v1', 'ConfigMap', 'corner', { metadata })),
];
