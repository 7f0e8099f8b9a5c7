import type { IConstruct } from 'constructs';
import { declare, topic } from '../ledger';
import * as is from '../props';

export const DEFAULT_KUBE_VERSION = '1.34';

/** Props of the Cluster. */
export interface CheckSettings {
  /** Files or folders with CRDs that the cluster already has. */
  readonly crds?: readonly string[];
}

export const CHECK_SETTINGS: is.Shape<CheckSettings> = { crds: is.listOf(is.text) };

/** Props of the Cluster, of a Unit and of each construct. */
export interface SilenceProps {
  /** Rules to silence for this construct and all in it, each with the reason. */
  readonly silence?: Readonly<Record<string, string>>;
}

export const SILENCE_PROPS: is.Shape<SilenceProps> = { silence: is.mapOf(is.text) };

export const SILENCED = topic<Readonly<Record<string, string>>>('silenced');

export function applySilenceProps(construct: IConstruct, { silence }: SilenceProps): void {
  if (silence) declare(construct, SILENCED, silence);
}
