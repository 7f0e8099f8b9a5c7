// What the secrets step tells `slipway secrets` about a cluster. All of it is JSON.
import { labelOf } from '../../base/manifest';
import { type Fault, orRefusal, SlipwayError } from '../../base/problems';
import { topic } from '../../tree/topics';
import type { ClusterModel, Item } from '../model';
import type { RemoteKey, ValueSpec } from './declarations';
import type { Ring } from './rings';
import type { SecretsBackend } from './settings';
import type { Template } from './template';

/** A Secret with references in place of values. */
export interface Recipe {
  /** `Secret/namespace/name` */
  readonly label: string;
  readonly name: string;
  /** What a sealed form is tied to besides its data: the label of a SealedSecret's encryption, or nothing. */
  readonly binding: string;
  /** Where its sealed form lies, if the back end has such forms. */
  readonly formPath?: string;
  /** The keys that some pod reads as an environment variable. */
  readonly variables?: readonly string[];
  /** Sorted by key. */
  readonly entries: readonly (readonly [key: string, template: Template])[];
}

/** Something that the external store must hold. */
export interface RemoteEntry extends RemoteKey {
  /** What `slipway secrets get` calls it. */
  readonly name: string;
  readonly template: Template;
}

export interface Inventory {
  readonly cluster: string;
  readonly backend: SecretsBackend;
  readonly recipients: readonly string[];
  /** The branch that the cluster follows. */
  readonly branch: string;
  readonly values: readonly ValueSpec[];
  /** Empty while a cluster waits for its first certificate. */
  readonly recipes: readonly Recipe[];
  readonly remote: readonly RemoteEntry[];
  readonly rings?: readonly Ring[];
}

export const INVENTORY = topic<() => Inventory>('secret-inventory');

/** The rule of the errors that `slipway secrets` exists to mend, or that it finds again by itself. */
export const STORE_RULE = 'secrets-out-of-date';
export const RUN_SYNC = "run 'slipway secrets sync', and commit secrets/";
export const NO_RECIPIENTS = {
  rule: 'no-recipients',
  cause: 'secrets must be encrypted, but no recipients are named',
  fix: "run 'slipway secrets keygen', and put the public key that it prints in the Platform's recipients",
} as const satisfies Fault;

/** The work's result. A SlipwayError becomes a finding on the Secret. */
export function forSecret<T>(cluster: ClusterModel, item: Item, rule: string, work: () => T): T | undefined {
  const outcome = orRefusal(work);
  if (!(outcome instanceof SlipwayError)) return outcome;
  const cause = [labelOf(item.manifest), outcome.source ?? [], outcome.reason].flat().join(': ');
  cluster.reportOn(item, { rule, cause, fix: outcome.fix });
  return undefined;
}
