import type { Duration } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { secondsOf } from '../../base/duration';
import type { Fields } from '../../base/manifest';
import * as is from '../../tree/props';
import { refusing } from '../core/refuse';
import { URL_PATH } from './companions';
import { escapeExpansion } from './env';
import { isPlusPart, type PlusPart, plusPart, renderPlus } from './objects';
import { isTcp, type NamedPort, PORT_NAME } from './ports';

/** With none of `path`, `command` and `grpc`, the probe opens a TCP connection. */
export interface ProbeOptions {
  /** Ask for this path over HTTP. */
  readonly path?: string;
  /** Headers of that request. */
  readonly headers?: Readonly<Record<string, string>>;
  /** @default 'HTTP' */
  readonly scheme?: 'HTTP' | 'HTTPS';
  readonly command?: readonly string[];
  /** Ask the gRPC health service. */
  readonly grpc?: boolean;
  /** @default - the container's first TCP port */
  readonly port?: number | string;
  /** @default - none */
  readonly delay?: Duration;
  /** @default - 10 seconds */
  readonly period?: Duration;
  /** @default - 1 second */
  readonly timeout?: Duration;
  /** @default 3 */
  readonly failures?: number;
  /** @default 1 */
  readonly successes?: number;
}

/** An HTTP path, options, a cdk8s-plus `Probe`, or `false` for none. */
export type Probe = string | ProbeOptions | PlusPart | false;

export interface ProbeProps {
  /** @default - a TCP connection to the first port, if there is one */
  readonly readiness?: Probe;
  /** @default - a TCP connection to the first port, if there is one */
  readonly liveness?: Probe;
  /** @default - the liveness probe, allowed to fail for 5 minutes */
  readonly startup?: Probe;
}

export const FALSE = is.satisfying('false', (value) => value === false);

const PROBE = is.either(
  URL_PATH,
  FALSE,
  plusPart('Probe', (part) => 'probeOptions' in part),
  is.objectOf<ProbeOptions>({
    path: URL_PATH,
    headers: is.mapOf(is.anyText),
    scheme: is.oneOf(['HTTP', 'HTTPS']),
    successes: is.integer(1),
    command: is.listOf(is.anyText),
    grpc: is.flag,
    port: is.either(is.port, PORT_NAME),
    delay: is.duration,
    period: is.duration,
    timeout: is.duration,
    failures: is.integer(1),
  }),
);

export const PROBE_PROPS: is.Shape<ProbeProps> = { readiness: PROBE, liveness: PROBE, startup: PROBE };

const PATIENT = { initialDelaySeconds: undefined, periodSeconds: 2, failureThreshold: 150 };

/** Fields of a container. An image need not speak HTTP, so the defaults only connect. */
export function probesOf(scope: IConstruct, props: ProbeProps, ports: readonly NamedPort[], isBare = false): Fields {
  const fallback = !isBare && ports.some(isTcp) && {};
  const render = (name: keyof ProbeProps, probe: Probe): Fields | undefined =>
    probe === false ? undefined : probeOf(scope, name, probe, ports, isBare);
  const livenessProbe = render('liveness', props.liveness ?? fallback);
  return {
    readinessProbe: render('readiness', props.readiness ?? fallback),
    livenessProbe,
    startupProbe:
      props.startup === undefined && !isBare
        ? livenessProbe && { ...livenessProbe, ...PATIENT }
        : render('startup', props.startup ?? false),
  };
}

function probeOf(
  scope: IConstruct,
  name: string,
  probe: Exclude<Probe, false>,
  ports: readonly NamedPort[],
  isBare: boolean,
): Fields | undefined {
  const first = ports.find(isTcp)?.port;
  if (isPlusPart(probe)) return renderPlus('Probe', probe, { portNumber: first });
  const options: ProbeOptions = typeof probe === 'string' ? { path: probe } : probe;
  const { path, command, grpc, headers, scheme, port: wanted } = options;
  const port = typeof wanted === 'string' ? ports.find((known) => known.name === wanted)?.port : (wanted ?? first);
  const complain = refusing(scope);
  if ([path, command, grpc].filter(Boolean).length > 1) {
    return complain(`${name} has more than one of path, command and grpc`, 'keep one of them');
  }
  if (!command && port === undefined) {
    const cause = wanted ? `names the port '${wanted}', which the container lacks` : 'has no port to ask';
    return complain(`${name} ${cause}`, `set ${name}.port to a number, or add the port to ports`);
  }
  if (!path && (headers ?? scheme)) return complain(`${name} has headers or a scheme, but no path`, 'set its path');
  const asked = isBare ? (wanted ?? port) : port;
  const httpHeaders = headers && Object.entries(headers).map(([header, value]) => ({ name: header, value }));
  return {
    exec: command && { command: command.map((word) => escapeExpansion(word)) },
    httpGet: path && { path, port: asked, scheme, httpHeaders },
    grpc: grpc ? { port } : undefined,
    tcpSocket: command || path || grpc ? undefined : { port: asked },
    initialDelaySeconds: secondsOf(options.delay),
    periodSeconds: secondsOf(options.period),
    timeoutSeconds: secondsOf(options.timeout),
    failureThreshold: options.failures,
    successThreshold: options.successes,
  };
}
