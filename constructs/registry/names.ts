import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { shorten } from '../../base/names';
import { Resource } from '../core/resource';
import type { Labels } from '../workloads/placement';
import type { RegistryProps } from './props';

/** The Registry, as its parts see it. */
export type Owner = Construct & { readonly name: string; readonly _id: string; readonly namespace: string | undefined };

/** Adds an object of the core API, in the registry's namespace. */
export function addObject(
  owner: Owner,
  id: string,
  kind: string,
  name: string,
  body: Fields,
  labels?: Labels,
): Resource {
  return new Resource(owner, id, {
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace: owner.namespace, labels },
    ...body,
  });
}

export interface Names {
  readonly statefulSet: string;
  readonly service: string;
  readonly metrics: string;
  readonly claim: string;
  readonly config: string;
  readonly retention: string;
  readonly connection: string;
  readonly authSecret: string;
  readonly pullSecret: string;
  readonly selector: Labels;
}

/** The label of a pod's revision adds eleven characters to it. */
const LONGEST_STATEFUL_SET = 52;

export function namesOf(id: string, { names = {}, existingSecrets: existing = {}, selector }: RegistryProps): Names {
  // The name of a Service starts with a letter.
  const service = /^\d/.test(id) ? `registry-${id}` : id;
  return {
    statefulSet: names.statefulSet ?? shorten(service, LONGEST_STATEFUL_SET),
    service: names.service ?? shorten(service),
    metrics: shorten(`${service}-metrics`),
    claim: names.claim ?? `${id}-data`,
    config: `${id}-server`,
    retention: `${id}-retention`,
    connection: names.connection ?? `${id}-connection`,
    authSecret: existing.auth ?? names.authSecret ?? `${id}-auth-secret`,
    pullSecret: existing.pull ?? names.pullSecret ?? `${id}-pull-secret`,
    selector: selector ?? { 'app.kubernetes.io/name': id },
  };
}
