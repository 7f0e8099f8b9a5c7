import { Duration } from 'cdk8s';
import { secondsOf } from '../../base/duration';
import * as is from '../../tree/props';
import { ENV, ENV_SOURCES, type EnvSource, type EnvValue, POD_TEXT, type PodText } from './env';
import { type PlusPart, plusPart } from './objects';
import { type Ports, PORTS } from './ports';
import { PROBE_PROPS, type ProbeProps } from './probes';
import { COMPUTE_RESOURCES, type ComputeResources, PLUS_RESOURCES, type PlusResources } from './resources';
import { CONTAINER_SECURITY_PROPS, type ContainerSecurityProps } from './security';
import { ABSOLUTE_PATH, type Mounts, MOUNTS } from './volumes';

/** What every container takes. */
export interface ProcessProps extends ContainerSecurityProps {
  /** @default - the image's entry point */
  readonly command?: readonly PodText[];
  /** @default - the image's */
  readonly args?: readonly PodText[];
  /** @default - the image's */
  readonly workingDir?: string;
  /**
   * A value that holds a credential goes into a Secret.
   * @default - none
   */
  readonly env?: Readonly<Record<string, EnvValue | undefined>>;
  /** @default - none */
  readonly envFrom?: readonly EnvSource[];
  /**
   * Content by absolute path. A file that holds a credential goes into a Secret.
   * @default - none
   */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** @default - requests of 10m CPU and 64Mi of memory, and a limit of 1Gi of memory */
  readonly resources?: ComputeResources | PlusResources;
  /** @default - `Always` for the tag `latest`, or else `IfNotPresent` */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * Paths for the workload's volumes by their names, or `volumeMounts` as Kubernetes spells them.
   * @default - a container with the main image sees each volume at its `path`
   */
  readonly mounts?: Mounts;
}

/** What a container takes that keeps running. */
export interface ListenerProps extends ProbeProps {
  /**
   * Ports by name, or a list of ports that need none. Each is also a port of the Service.
   * @default - none
   */
  readonly ports?: Ports;
  /**
   * A command to run, or a time to wait (Kubernetes 1.30 or later), before the container is told to stop.
   * @default - 5 seconds for a WebApp that rolls, so that traffic has left it; otherwise none
   */
  readonly preStop?: readonly string[] | Duration;
}

/** An init container, a sidecar, or a job that goes with a deploy. */
export interface HelperProps extends ProcessProps {
  /** @default - the main container's image, and with it that one's env, files and volumes */
  readonly image?: string;
}

export interface SidecarProps extends HelperProps, ListenerProps {}

/** Containers by name. A cdk8s-plus `Container` will do too. */
export type Containers<P> = Readonly<Record<string, P | PlusPart | undefined>>;

const BYTES = is.satisfying('a Buffer', (value) => value instanceof Uint8Array);

export const PROCESS_PROPS: is.Shape<ProcessProps> = {
  ...CONTAINER_SECURITY_PROPS,
  command: is.listOf(POD_TEXT),
  args: is.listOf(POD_TEXT),
  workingDir: is.text,
  env: ENV,
  envFrom: ENV_SOURCES,
  files: is.mapOf(is.required(is.either(is.anyText, BYTES)), ABSOLUTE_PATH),
  resources: is.either(PLUS_RESOURCES, COMPUTE_RESOURCES),
  imagePullPolicy: is.oneOf(['Always', 'IfNotPresent', 'Never']),
  mounts: MOUNTS,
};

export const LISTENER_PROPS: is.Shape<ListenerProps> = {
  ...PROBE_PROPS,
  ports: PORTS,
  preStop: is.either(is.listOf(is.anyText), is.duration),
};

export const HELPER_PROPS: is.Shape<HelperProps> = {
  ...PROCESS_PROPS,
  image: is.image,
};

export function containers<P>(shape: is.Shape<P>): is.Expectation {
  const plus = plusPart('Container', (part) => 'image' in part);
  return is.mapOf(is.either(plus, is.objectOf(shape)), is.dnsLabel);
}

export function lifecycleOf({ preStop }: ListenerProps): Record<string, unknown> | undefined {
  if (!preStop) return undefined;
  if (!(preStop instanceof Duration)) return { preStop: { exec: { command: preStop } } };
  const seconds = secondsOf(preStop);
  // Before Kubernetes 1.33, a sleep of 0 is refused.
  return seconds ? { preStop: { sleep: { seconds } } } : undefined;
}
