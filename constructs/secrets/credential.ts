import { Construct } from 'constructs';
import { brand } from '../../base/brand';
import { type RemoteKey, VALUES } from '../../synth/secrets/declarations';
import { toReference } from '../../synth/secrets/template';
import { recordCallSite, report } from '../../tree/faults';
import { uniqueName } from '../../tree/instances';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { clusterOf } from '../core/cluster';
import { freeId, nameFromId } from '../core/ids';
import { refuseProp } from '../core/refuse';

export interface CredentialProps {
  /**
   * Someone supplies the value, with `slipway secrets set`.
   * @default false - `slipway secrets sync` generates it
   */
  readonly given?: boolean;
  /**
   * Whatever uses the value reads it only once, as a database does its first password. `rotate` then refuses it.
   * @default false
   */
  readonly setOnce?: boolean;
  /**
   * How many letters and digits are generated. A stored value keeps its length until it is rotated.
   * @default 32
   */
  readonly length?: number;
  /**
   * Where the `external` back end finds the value.
   * @default - under the credential's name, `<cluster>/<id>`
   */
  readonly remoteKey?: string | RemoteKey;
}

export const CREDENTIAL = is.satisfying('a Credential', (value) => value instanceof Credential);

/** For a prop whose wrong value may be a password or a key, which the usual message would quote. */
export function unshown(expectation: is.Expectation, flaw = 'is not valid', fix?: string): is.Expectation {
  return {
    expected: expectation.expected,
    accepts: () => true,
    inspect: (value, name, complain) => {
      if (expectation.accepts(value)) expectation.inspect?.(value, name, complain);
      else complain(`${name} ${flaw}`, fix ?? `set it to ${expectation.expected}`);
    },
  };
}

export const CREDENTIAL_PROPS: is.Shape<CredentialProps> = {
  given: is.flag,
  setOnce: is.flag,
  length: is.integer(8, 4096),
  remoteKey: is.either(is.text, is.objectOf<RemoteKey>({ key: is.required(is.text), property: is.text })),
};

/**
 * A named secret value, kept encrypted in `secrets/<cluster>/<id>.sops.yaml`.
 * @example
 * const password = new Credential(cluster, 'db-password', { setOnce: true });
 * new kplus.Secret(unit, 'db', { stringData: { url: `postgres://shop:${password.value}@db/shop` } });
 */
export class Credential extends Construct {
  /** `<cluster>/<id>`, as the command line names it. */
  readonly name: string;
  /** A reference: it stands for the value in any Secret of any cluster, and is an error anywhere else. */
  readonly value: string;

  constructor(scope: Construct, id: string, props: CredentialProps = {}) {
    super(scope, freeId(scope, id));
    recordCallSite(this);
    const cluster = clusterOf(this);
    this.name = `${cluster?.name ?? 'none'}/${uniqueName(this, nameFromId(this, id))}`;
    this.value = toReference([{ value: this.name }]);
    const { given, setOnce, length, remoteKey } = is.readProps(this, props, CREDENTIAL_PROPS);
    const remote = typeof remoteKey === 'string' ? { key: remoteKey } : remoteKey;
    declare(this, VALUES, { name: this.name, origin: given ? 'given' : 'generated', setOnce, length, remote });
    if (given && length !== undefined) {
      refuseProp(this, 'length is set, but the value is given', 'remove one of them');
    }
    if (!cluster) {
      report(this, {
        rule: 'unresolved-reference',
        cause: 'a Credential outside a Cluster has no store, so its reference would stay unresolved',
        fix: "put it under a Platform's Cluster, or use the name of an existing Secret instead",
      });
    }
  }

  /** The reference, so that a Credential in a template string does not become its public path. */
  override toString(): string {
    return this.value;
  }
}

brand(Credential, 'Credential');
