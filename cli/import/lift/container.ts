// A container as props. Whatever is missed here ends up in a patch.
import { isDeepStrictEqual } from 'node:util';
import { Duration } from 'cdk8s';
import { type Fields, fieldsAt, isFields, listAt, textAt, valueAt } from '../../../base/manifest';
import { escapeExpansion } from '../../../constructs/workloads/env';
import * as is from '../../../tree/props';
import { Code, evaluated } from '../code/literal';

export function seconds(count: unknown): Code | undefined {
  if (!Number.isSafeInteger(count) || Number(count) < 0) return undefined;
  return new Code(`seconds(${Number(count)})`, Duration.seconds(Number(count)));
}

/** Undefined for an empty list or map. */
export function filled<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((each) => each !== undefined) ? value : undefined;
}

export function hasOnly(fields: Fields, ...keys: readonly string[]): boolean {
  return Object.keys(fields).every((key) => keys.includes(key));
}

/** The props that the construct will take. */
export function accepted(props: Fields, shape: Readonly<Record<string, is.Expectation>>): Fields {
  const isGood = ([key, value]: [string, unknown]): boolean =>
    key in shape && is.verify(shape[key]!, evaluated(value), key, () => undefined);
  return Object.fromEntries(Object.entries(props).filter(isGood));
}

export function containerProps(container: Fields): Fields {
  const ports = listAt(container, 'ports');
  const firstPort = ports.find(({ protocol = 'TCP' }) => protocol === 'TCP')?.containerPort;
  const words = (key: string): unknown => {
    const list = container[key];
    return Array.isArray(list) ? list.map(podText) : undefined;
  };
  const preStop = fieldsAt(container, 'lifecycle', 'preStop');
  return {
    image: container.image,
    imagePullPolicy: container.imagePullPolicy,
    command: words('command'),
    args: words('args'),
    workingDir: container.workingDir,
    ports: filled(portsOf(ports)),
    env: filled(Object.fromEntries(listAt(container, 'env').map((each) => [each.name, envValue(each)]))),
    envFrom: filled(listAt(container, 'envFrom').map(envSource)),
    resources: container.resources,
    readiness: probe(fieldsAt(container, 'readinessProbe'), firstPort),
    liveness: probe(fieldsAt(container, 'livenessProbe'), firstPort),
    startup: probe(fieldsAt(container, 'startupProbe'), firstPort),
    preStop: valueAt(preStop, 'exec', 'command') ?? seconds(valueAt(preStop, 'sleep', 'seconds')),
    ...security(fieldsAt(container, 'securityContext')),
    mounts: mountsOf(listAt(container, 'volumeMounts')),
  };
}

function podText(text: unknown): unknown {
  return typeof text === 'string' && escapeExpansion(text) !== text ? { expand: text } : text;
}

function portsOf(ports: readonly Fields[]): object {
  const options = ports.map(({ name, containerPort: port, protocol, hostPort }) => ({
    name,
    short: (protocol ?? hostPort) ? { port, protocol, hostPort } : port,
    long: { name, port, protocol, hostPort },
  }));
  if (options.every(({ name }) => name)) return Object.fromEntries(options.map(({ name, short }) => [name, short]));
  return options.map(({ name, short, long }) => (name ? long : short));
}

function envValue({ value, valueFrom }: Fields): unknown {
  if (!isFields(valueFrom)) return podText(value ?? '');
  const { secretKeyRef: secret, configMapKeyRef: configMap, fieldRef } = valueFrom;
  if (isFields(secret)) return { secret: secret.name, key: secret.key, optional: secret.optional };
  if (isFields(configMap)) return { configMap: configMap.name, key: configMap.key, optional: configMap.optional };
  return isFields(fieldRef) && hasOnly(fieldRef, 'fieldPath') ? { field: fieldRef.fieldPath } : { valueFrom };
}

function envSource({ secretRef, configMapRef, prefix }: Fields): Fields {
  const ref = secretRef ?? configMapRef;
  return { [secretRef ? 'secret' : 'configMap']: textAt(ref, 'name'), prefix, optional: valueAt(ref, 'optional') };
}

function probe(given: Fields | undefined, firstPort: unknown): unknown {
  if (!given) return undefined;
  const { httpGet, tcpSocket, grpc } = given;
  const port = valueAt(httpGet ?? tcpSocket ?? grpc, 'port');
  const headers = listAt(httpGet, 'httpHeaders').map(({ name, value }) => [name, value]);
  const path = textAt(httpGet, 'path') ?? '/';
  const options = {
    path: httpGet ? path.replace(/^(?!\/)/, '/') : undefined,
    command: valueAt(given, 'exec', 'command'),
    grpc: grpc ? true : undefined,
    port: port === firstPort ? undefined : port,
    scheme: textAt(httpGet, 'scheme'),
    headers: filled(Object.fromEntries(headers)),
    delay: seconds(given.initialDelaySeconds),
    period: seconds(given.periodSeconds),
    timeout: seconds(given.timeoutSeconds),
    failures: given.failureThreshold,
    successes: given.successThreshold,
  };
  return options.path && !filled({ ...options, path: undefined }) ? options.path : options;
}

function security(context: Fields | undefined): Fields {
  const { readOnlyRootFilesystem: readOnlyRoot, privileged, capabilities, ...rest } = context ?? {};
  const added = valueAt(capabilities, 'add');
  const fitsProps = !filled(rest) && (!capabilities || isDeepStrictEqual(capabilities, { add: added }));
  return fitsProps && filled(context)
    ? { readOnlyRoot, privileged, capabilities: added }
    : { securityContext: context };
}

function mountsOf(mounts: readonly Fields[]): object | undefined {
  const isSimple = mounts.every(
    (mount) => hasOnly(mount, 'name', 'mountPath') && /^(\/[^/.][^/]*)+$/.test(String(mount.mountPath)),
  );
  const byName = Object.fromEntries(mounts.map(({ name, mountPath }) => [name, mountPath]));
  const keepsOrder = isDeepStrictEqual(
    Object.keys(byName),
    mounts.map(({ name }) => name),
  );
  return filled(isSimple && keepsOrder ? byName : mounts);
}
