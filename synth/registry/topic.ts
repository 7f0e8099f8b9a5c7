import type { Manifest } from '../../base/manifest';
import { topic } from '../../tree/topics';

/** The forms in which nodes are told about a registry. */
export type NodeSetup = 'kind' | 'k3s' | 'microk8s' | 'containerd';

/** How a container runtime gets to the host in an image's name. */
export interface NodeAccess {
  readonly host: string;
  /** `scheme://host[:port]` that is dialled for it. */
  readonly endpoint: string;
  /** Path, on the nodes, of the authority that signed the endpoint's certificate. */
  readonly caFile?: string;
}

export interface RegistryFacts {
  /** `host[:port]` in the names of its images. */
  readonly host: string;
  /** That, and each other address that its pull secret is good for. */
  readonly hosts: readonly string[];
  /** Those of `hosts` that are names of its Service, which only pods can resolve. */
  readonly serviceHosts: readonly string[];
  /** Only repositories under this path are its own. */
  readonly prefix?: string;
  /** Of an external one with no `prefix`: the repositories that its `image()` was asked for. */
  readonly repositories?: readonly string[];
  /** Someone else runs it. */
  readonly external: boolean;
  /** `host` means the same in other clusters. */
  readonly reachableOutside: boolean;
  /** Its name, and the reference that is its docker config. Without that, someone else makes the Secret. */
  readonly pullSecret: { readonly name: string; readonly dockerConfig?: string; readonly pullOnly: boolean };
  /** Where in S3 it keeps its images, and whether it collects garbage there. */
  readonly bucket?: { readonly address: string; readonly collected: boolean };
  /** Of a cache: the host whose images it serves. */
  readonly upstream?: string;
  /** It removes old images. */
  readonly retention: boolean;
  readonly nodePort?: number;
  /** That of its own flavor. */
  readonly nodeSetup?: NodeSetup;
  /** What the nodes of its own cluster must be told. */
  readonly localAccess: readonly NodeAccess[];
  /** What the nodes of other clusters must be told. */
  readonly remoteAccess: readonly NodeAccess[];
}

/** Declared by each Registry. The declaration's unit is the one that consumers wait for. */
export const REGISTRIES = topic<RegistryFacts>('registries');

export function pullSecretManifest(name: string, namespace: string | undefined, dockerConfig: string): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace },
    type: 'kubernetes.io/dockerconfigjson',
    stringData: { '.dockerconfigjson': dockerConfig },
  };
}
