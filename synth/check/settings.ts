import type { IConstruct } from 'constructs';
import type { Fields, Manifest } from '../../base/manifest';
import * as is from '../../tree/props';
import { declare, topic } from '../../tree/topics';

export const DEFAULT_KUBE_VERSION = '1.34';

/** An object that the cluster has, or will get, from outside the platform. */
export interface ExistingObject {
  /** Such as `Secret`, `ConfigMap`, `Service`, `ServiceAccount` or `PersistentVolumeClaim`. */
  readonly kind: string;
  /** `*` stands for any name. */
  readonly name: string;
  /** @default - every namespace */
  readonly namespace?: string;
}

export const EXISTING_OBJECT = is.objectOf<ExistingObject>({
  kind: is.required(is.textThat("a kind such as 'Secret'", (kind) => /^[A-Z][A-Za-z0-9]*$/.test(kind))),
  name: is.required(is.text),
  namespace: is.dnsLabel,
});

/** Holds for the whole cluster of the construct that declares it. */
export const EXISTING = topic<ExistingObject>('existing');

/** A CRD that an operator will install, so that it is not among the cluster's objects. */
export const BROUGHT_CRDS = topic<Manifest>('brought-crds');

/** What `slipway diff` needs to judge an update, beside the output. */
export interface UpdateContext {
  readonly release: number;
  readonly crds: readonly Fields[];
}

export const UPDATE_CONTEXT = topic<() => UpdateContext>('update-context');

/** Props of the Cluster. */
export interface CheckSettings {
  /**
   * Files or folders with CRDs that the cluster already has. Objects are checked against them; they are not written.
   * @default - only the CRDs in the cluster, and the schemas that come with Slipway
   */
  readonly crds?: readonly string[];
  /**
   * Objects that come from outside the platform, so that a reference to one is no error.
   * @default - none
   */
  readonly existing?: readonly ExistingObject[];
  /**
   * The Pod Security level that the cluster enforces where a Namespace has no label of its own, `kube-system` apart.
   * Pod templates are checked against it. It adds no label.
   * @default 'privileged'
   */
  readonly podSecurity?: 'privileged' | 'baseline' | 'restricted';
}

export const CHECK_SETTINGS: is.Shape<CheckSettings> = {
  crds: is.listOf(is.text),
  existing: is.listOf(EXISTING_OBJECT),
  podSecurity: is.oneOf(['privileged', 'baseline', 'restricted'] as const),
};

/** Props of the Cluster, of a Unit and of each construct. */
export interface SilenceProps {
  /**
   * Rules to silence for this construct and all in it, each with the reason.
   * @default - none
   */
  readonly silence?: Readonly<Record<string, string>>;
}

export const RULE_NAME = is.textThat("a rule's name, such as 'missing-secret'", (name) =>
  /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(name),
);
export const REASON = is.textThat('the reason why the rule does not apply, in words', (text) => text.trim() !== '');

export const SILENCE_PROPS: is.Shape<SilenceProps> = { silence: is.mapOf(is.required(REASON), RULE_NAME) };

export const SILENCED = topic<Readonly<Record<string, string>>>('silenced');

export function applySilenceProps(construct: IConstruct, { silence }: SilenceProps): void {
  if (silence) declare(construct, SILENCED, silence);
}
