import { amountOf } from '../../../base/quantity';
import { type Report, show } from '../report';
import * as f from './formats';

export interface ContainerPort extends f.Named {
  readonly containerPort?: number;
  readonly hostPort?: number;
  readonly hostIP?: string;
  readonly protocol?: string;
}

export interface Mount extends f.Named {
  readonly mountPath?: string;
  readonly subPath?: string;
  readonly subPathExpr?: string;
  readonly mountPropagation?: string;
  readonly readOnly?: boolean;
  readonly recursiveReadOnly?: string;
}

interface Probe {
  readonly successThreshold?: number;
  readonly terminationGracePeriodSeconds?: number;
}

interface Security {
  readonly privileged?: boolean;
  readonly allowPrivilegeEscalation?: boolean;
  readonly procMount?: string;
  readonly capabilities?: { readonly add?: readonly string[] };
}

interface Resources {
  readonly requests?: f.Amounts;
  readonly limits?: f.Amounts;
  readonly claims?: readonly f.Named[];
}

export interface Container extends f.Named {
  readonly image?: string;
  readonly ports?: readonly ContainerPort[];
  readonly volumeMounts?: readonly Mount[];
  readonly volumeDevices?: readonly (f.Named & { readonly devicePath?: string })[];
  readonly livenessProbe?: Probe;
  readonly readinessProbe?: Probe;
  readonly startupProbe?: Probe;
  readonly lifecycle?: { readonly preStop?: Hook; readonly postStart?: Hook };
  readonly restartPolicy?: string;
  readonly resizePolicy?: readonly { readonly resourceName?: string }[];
  readonly resources?: Resources;
  readonly securityContext?: Security;
}

interface Hook {
  readonly sleep?: { readonly seconds?: number };
}

const PROBE_HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc'];
const HOOK_HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'sleep'];
const ENV_SOURCES = ['fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef'];
const ENV_FIELDS = [
  ...['name', 'namespace', 'uid'].map((field) => `metadata.${field}`),
  ...['nodeName', 'serviceAccountName'].map((field) => `spec.${field}`),
  ...['hostIP', 'hostIPs', 'podIP', 'podIPs'].map((field) => `status.${field}`),
];
const NATIVE_RESOURCE = /^(cpu|memory|ephemeral-storage|hugepages-.*)$/;
/** Any printable name is allowed from this release on. */
const RELAXED_ENV_NAMES = 32;

const envName = f.format(
  'invalid-name',
  "printable ASCII with no '=' (before Kubernetes 1.32: letters, digits, '_', '-' and '.', with no digit first)",
  (name: string, release) => (release >= RELAXED_ENV_NAMES ? /^[ -<>-~]+$/ : /^[-._a-zA-Z][-.\w]*$/).test(name),
);
const resourceName = f.format(
  'invalid-name',
  "cpu, memory, ephemeral-storage, hugepages-<size>, or a name such as 'example.com/gpu'",
  (name: string) => f.isQualifiedName(name) && (NATIVE_RESOURCE.test(name) || /^(?!requests\.).*\//.test(name)),
);
export const userId = f.between(0, 2 ** 31 - 1);

function checkContainer(container: Container, report: Report): void {
  const { ports, volumeMounts, livenessProbe, startupProbe, readinessProbe } = container;
  report.unique('ports', ports, 'name', f.nameOf);
  report.unique('volumeMounts', volumeMounts, 'mountPath', ({ mountPath }) => mountPath);
  report.unique('volumeDevices', container.volumeDevices, 'name', f.nameOf);
  report.unique('resizePolicy', container.resizePolicy, 'resource', ({ resourceName }) => resourceName);
  volumeMounts?.forEach(({ mountPropagation }, index) => {
    if (mountPropagation !== 'Bidirectional' || container.securityContext?.privileged) return;
    report.forbidden(
      `volumeMounts[${index}].mountPropagation`,
      "to be 'Bidirectional' unless the container is privileged",
    );
  });
  checkThreshold('livenessProbe', livenessProbe, report);
  checkThreshold('startupProbe', startupProbe, report);
  if (readinessProbe?.terminationGracePeriodSeconds !== undefined) {
    report.forbidden('readinessProbe.terminationGracePeriodSeconds', 'on a readiness probe', 'invalid-probe');
  }
  checkResourceNames(container, report);
}

function checkThreshold(field: string, probe: Probe | undefined, report: Report): void {
  const threshold = probe?.successThreshold ?? 1;
  if (threshold > 1) report.invalid(`${field}.successThreshold`, threshold, '1', 'invalid-probe');
}

function checkMount(mount: Mount, report: Report): void {
  if (mount.subPath && mount.subPathExpr) report.forbidden('subPathExpr', 'together with subPath');
  if (mount.recursiveReadOnly !== 'Enabled' && mount.recursiveReadOnly !== 'IfPossible') return;
  if (!mount.readOnly) report.forbidden('recursiveReadOnly', 'unless readOnly is true');
  if ((mount.mountPropagation ?? 'None') !== 'None') report.forbidden('recursiveReadOnly', 'with mountPropagation');
}

/** The server rounds a resource up to thousandths. */
function thousandths(quantity: f.IntOrString | undefined): number {
  return Math.ceil(Number((amountOf(quantity) * 1000).toPrecision(15)));
}

function isExtended(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

function checkResources({ requests, limits }: Resources, report: Report): void {
  for (const name in requests) {
    const [request, limit] = [requests[name], limits?.[name]];
    const fixed = isExtended(name) || name.startsWith('hugepages-');
    if (amountOf(request) > amountOf(limit) && thousandths(request) > thousandths(limit)) {
      const cause = `is ${show(request)}, above the limit of ${show(limit)}`;
      report.add('request-over-limit', `requests.${name}`, cause, 'lower the request, or raise the limit');
    } else if (fixed && thousandths(request) !== thousandths(limit)) {
      const cause = `is ${show(request)}, but this resource cannot be overcommitted`;
      report.add('request-over-limit', `requests.${name}`, cause, 'give it a limit of the same amount');
    }
  }
  for (const name in limits) {
    if (isExtended(name) && thousandths(limits[name]) % 1000 > 0) {
      report.invalid(`limits[${show(name)}]`, limits[name], 'a whole number', 'invalid-quantity');
    } else if (name.startsWith('hugepages-')) {
      const given = { ...requests, ...limits };
      if (!('cpu' in given || 'memory' in given)) report.missing('limits.memory', 'huge pages need cpu or memory too');
    }
  }
}

/** Judges the names in a container's resources. Their type alone does not tell, since claims once shared it. */
function checkResourceNames({ resources }: Container, report: Report): void {
  for (const field of ['requests', 'limits'] as const) {
    for (const name in resources?.[field]) {
      if (name === 'cpu' || name === 'memory' || resourceName.accepts(name as never, report.release)) continue;
      report.add('invalid-name', `resources.${field}`, `has the key ${show(name)}`, `use ${resourceName.expected}`);
    }
  }
}

function checkSecurity({ allowPrivilegeEscalation, privileged, capabilities }: Security, report: Report): void {
  if (allowPrivilegeEscalation !== false) return;
  const when = 'while allowPrivilegeEscalation is false';
  if (privileged) report.forbidden('privileged', when);
  if (capabilities?.add?.includes('CAP_SYS_ADMIN'))
    report.forbidden('capabilities.add', `to hold CAP_SYS_ADMIN ${when}`);
}

function checkProfile(profile: { type?: string; localhostProfile?: string }, report: Report): void {
  const isLocal = profile.type === 'Localhost';
  if (isLocal && profile.localhostProfile === undefined) report.missing('localhostProfile', 'the type is Localhost');
  if (!isLocal && profile.localhostProfile !== undefined) report.forbidden('localhostProfile', 'with this type');
}

export function checkFieldPath(path: string | undefined, allowed: readonly string[], report: Report): void {
  if (!path || allowed.includes(path === 'spec.host' ? 'spec.nodeName' : path)) return;
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(path) ?? [];
  if (f.isQualifiedName(map === 'annotations' ? key.toLowerCase() : key)) return;
  report.notAmong(path, [...allowed, "metadata.labels['KEY']", "metadata.annotations['KEY']"], 'fieldRef.fieldPath');
}

function checkDivisor(
  { resource = '', divisor }: { resource?: string; divisor?: f.IntOrString },
  report: Report,
): void {
  const size = amountOf(divisor);
  if (!size) return;
  const units = resource.endsWith('.cpu') ? ['m', ''] : ['', ...'k M G T P E Ki Mi Gi Ti Pi Ei'.split(' ')];
  const choices = units.map((unit) => `1${unit}`);
  if (!choices.some((choice) => amountOf(choice) === size)) report.notAmong(divisor, choices, 'divisor');
}

const keySelector: f.TypeRules = { required: ['name'], formats: { name: f.subdomain, key: f.dataKey } };
// The server checks these as the start of a generated name, which may end in '-'.
const envSource: f.TypeRules = {
  required: ['name'],
  formats: {
    name: { ...f.subdomain, accepts: (name: string) => f.subdomain.accepts(name.replace(/.-$/, 'a') as never, 0) },
  },
};

export const CONTAINERS: f.GroupRules = {
  Container: {
    required: ['image'],
    discarded: ['restartPolicyRules'],
    formats: { name: f.dnsLabel },
    check: checkContainer,
  },
  ContainerPort: { formats: { name: f.portName, containerPort: f.port, hostPort: f.portOrZero } },
  ContainerResizePolicy: {
    formats: { resourceName: f.among('cpu', 'memory'), restartPolicy: f.among('NotRequired', 'RestartContainer') },
  },
  EnvVar: {
    formats: { name: envName },
    check: ({ value, valueFrom }: { value?: string; valueFrom?: object }, report) => {
      if (value && valueFrom) report.forbidden('valueFrom', 'together with value');
    },
  },
  EnvVarSource: {
    check: (source: { fieldRef?: { fieldPath?: string } }, report) => {
      report.oneOf(source, ENV_SOURCES);
      checkFieldPath(source.fieldRef?.fieldPath, ENV_FIELDS, report);
    },
  },
  EnvFromSource: {
    formats: { prefix: envName },
    check: (source: object, report) => report.oneOf(source, ['configMapRef', 'secretRef']),
  },
  ConfigMapEnvSource: envSource,
  SecretEnvSource: envSource,
  ConfigMapKeySelector: keySelector,
  SecretKeySelector: keySelector,
  ObjectFieldSelector: { formats: { apiVersion: f.among('v1') } },
  ResourceFieldSelector: {
    formats: {
      resource: f.format('invalid-choice', "a resource such as 'limits.cpu' or 'requests.memory'", (name: string) =>
        /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$/.test(name),
      ),
    },
    check: checkDivisor,
  },
  VolumeMount: {
    neverEmpty: ['mountPropagation', 'recursiveReadOnly'],
    formats: {
      subPath: f.innerPath,
      subPathExpr: f.innerPath,
      recursiveReadOnly: f.among('Disabled', 'IfPossible', 'Enabled'),
    },
    check: checkMount,
  },
  ResourceRequirements: { formats: { requests: f.amount, limits: f.amount }, check: checkResources },
  Probe: {
    formats: {
      initialDelaySeconds: f.notNegative,
      timeoutSeconds: f.notNegative,
      periodSeconds: f.notNegative,
      successThreshold: f.notNegative,
      failureThreshold: f.notNegative,
      terminationGracePeriodSeconds: f.positive,
    },
    check: (probe: object, report) => report.oneOf(probe, PROBE_HANDLERS, false, 'invalid-probe'),
  },
  Lifecycle: { discarded: ['stopSignal'] },
  LifecycleHandler: { check: (hook: object, report) => report.oneOf(hook, HOOK_HANDLERS) },
  SleepAction: { optional: ['seconds'], formats: { seconds: f.notNegative } },
  ExecAction: { required: ['command'] },
  HTTPGetAction: { formats: { port: f.portOrName } },
  HTTPHeader: {
    optional: ['value'],
    formats: {
      name: f.format('invalid-name', "letters, digits and '-'", (name: string) => /^[-A-Za-z0-9]+$/.test(name)),
    },
  },
  TCPSocketAction: { formats: { port: f.portOrName } },
  GRPCAction: { formats: { port: f.port } },
  SecurityContext: {
    neverEmpty: ['procMount'],
    formats: { runAsUser: userId, runAsGroup: userId },
    check: checkSecurity,
  },
  SeccompProfile: { formats: { localhostProfile: f.innerPath }, check: checkProfile },
  AppArmorProfile: { neverEmpty: ['localhostProfile'], formats: { localhostProfile: f.notEmpty }, check: checkProfile },
};
