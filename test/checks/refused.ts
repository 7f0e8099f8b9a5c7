// One object for each sort of refusal: the rule, a part of its message, and the object. A real server judges them too.
import { deployment, object, service } from './support';

const job = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'web:1' }] } } };
const cronJob = (spec: any, name = 'report') =>
  object('batch/v1', 'CronJob', name, { spec: { schedule: '@daily', jobTemplate: { spec: job }, ...spec } });
const configMap = (fields: any, name = 'settings') => object('v1', 'ConfigMap', name, fields);
const probe = { tcpSocket: { port: 80 } };

export const REFUSED: [string, string, any][] = [
  [
    'conflicting-fields',
    "hard['services'] is not allowed with BestEffort",
    object('v1', 'ResourceQuota', 'team', { spec: { hard: { services: '1' }, scopes: ['BestEffort'] } }),
  ],
  ['unknown-field', 'spec.replica is an unknown field', deployment({}, {}, { replica: 2 })],
  ['wrong-type', 'env[0].value is a number, not a string', deployment({ env: [{ name: 'PORT', value: 80 }] })],
  ['missing-field', 'containers[0].image is missing', deployment({ image: undefined })],
  ['missing-field', 'ports[0].name is missing', service({ ports: [{ port: 80 }, { name: 'tls', port: 443 }] })],
  [
    'missing-field',
    "data['tls.key']",
    object('v1', 'Secret', 'a', { type: 'kubernetes.io/tls', data: { 'tls.crt': '' } }),
  ],
  ['invalid-choice', "spec.type is 'Nodeport'", service({ type: 'Nodeport' })],
  ['invalid-choice', "restartPolicy is 'Never'", deployment({}, { restartPolicy: 'Never' })],
  ['invalid-value', 'binaryData.logo is not base64', configMap({ binaryData: { logo: 'abc' } })],
  [
    'out-of-range',
    'defaultMode is 644',
    deployment({}, { volumes: [{ name: 'a', secret: { secretName: 'a', defaultMode: 644 } }] }),
  ],
  ['too-large', 'data holds 1048578 bytes', configMap({ data: { text: 'é'.repeat(2 ** 19 + 1) } })],
  ['too-large', 'metadata.annotations holds', configMap({ metadata: { annotations: { a: 'x'.repeat(2 ** 18) } } })],
  ['removed-api', 'removed in 1.22', object('extensions/v1beta1', 'Ingress', 'web')],
  ['unknown-kind', 'does not serve in v1', { ...deployment(), apiVersion: 'v1' }],
  ['invalid-name', "metadata.name is '1web'", service({}, '1web')],
  ['invalid-name', "metadata.name is 'My_Settings'", configMap({}, 'My_Settings')],
  ['invalid-name', 'metadata.name', cronJob({}, 'x'.repeat(53))],
  ['invalid-name', 'metadata.name', object('batch/v1', 'Job', 'x'.repeat(64), { spec: job })],
  ['invalid-label', "labels['version'] is '1.0+build'", configMap({ metadata: { labels: { version: '1.0+build' } } })],
  ['invalid-annotation', "has the key 'a/b/c'", configMap({ metadata: { annotations: { 'a/b/c': '' } } })],
  ['invalid-quantity', "limits.memory is '1GB'", deployment({ resources: { limits: { memory: '1GB' } } })],
  ['invalid-port', 'containerPort is 70000', deployment({ ports: [{ containerPort: 70000 }] })],
  ['invalid-port', "targetPort is '8080'", service({ ports: [{ port: 80, targetPort: '8080' }] })],
  ['invalid-probe', 'successThreshold is 2', deployment({ livenessProbe: { ...probe, successThreshold: 2 } })],
  [
    'invalid-probe',
    'has exec and tcpSocket',
    deployment({ readinessProbe: { ...probe, exec: { command: ['true'] } } }),
  ],
  ['invalid-schedule', 'day of week must be from 0 to 6', cronJob({ schedule: '0 0 * * 7' })],
  ['invalid-schedule', "timeZone is 'europe/paris'", cronJob({ timeZone: 'europe/paris' })],
  ['selector-mismatch', 'does not match', deployment({}, {}, { selector: { matchLabels: { app: 'other' } } })],
  [
    'missing-volume',
    "is 'data', but the pod has no",
    deployment({ volumeMounts: [{ name: 'data', mountPath: '/d' }] }),
  ],
  [
    'request-over-limit',
    "is '1500m', above the limit of 1",
    deployment({ resources: { requests: { cpu: '1500m' }, limits: { cpu: 1 } } }),
  ],
  ['duplicate-entry', "repeats the name 'main'", deployment({}, { initContainers: [{ name: 'main', image: 'a' }] })],
  ['conflicting-fields', 'nodePort is not allowed', service({ ports: [{ port: 80, nodePort: 30080 }] })],
];
