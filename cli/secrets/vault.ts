// The stored values, with the changes of one command laid over them.
import { ensure } from '../../base/collections';
import { SlipwayError } from '../../base/problems';
import type { ValueSpec } from '../../synth/secrets/declarations';
import type { Revisions } from '../../synth/secrets/forms';
import { clusterOfValue, parseValue, type StoredValue, valuePath, WHOLE } from '../../synth/secrets/store';
import { hasReference, type ValuePart } from '../../synth/secrets/template';
import type { Edits } from './edits';
import type { Source } from './fill';
import { abbreviated, type Keyring } from './keys';
import type { Program } from './program';
import type { NewKey } from './trust';
import { type Content, openValue, valueText } from './values';

export class Vault implements Source {
  /** By name. They need the user's approval before anything is written. */
  readonly newKeys = new Map<string, NewKey & { values: Set<string> }>();
  private readonly commonRecipients = new Map<string, readonly string[]>();
  private readonly contents = new Map<string, Content>();
  private readonly changed = new Map<string, StoredValue>();

  /** `command` is what someone with a key must run, if there is none here. */
  constructor(
    private readonly program: Program,
    readonly keyring: Keyring,
    private readonly edits: Edits,
    private readonly command: string,
  ) {}

  stored(name: string): StoredValue | undefined {
    return this.changed.get(name) ?? this.program.store.value(name);
  }

  isOpen(name: string): boolean {
    return this.contents.has(name);
  }

  readonly revisions: Revisions = ({ value, field = WHOLE }) => this.stored(value)?.revisions.get(field);

  readonly read = async ({ value, field = WHOLE }: ValuePart): Promise<Buffer> => {
    const bytes = (await this.open(value)).get(field);
    if (bytes) return bytes;
    throw new SlipwayError(`${value} lacks a field that the program uses`, 'restore it from Git', valuePath(value));
  };

  async open(name: string): Promise<Content> {
    const known = this.contents.get(name);
    if (known) return known;
    const stored = this.stored(name);
    if (!stored) {
      const command = this.program.specs.get(name)?.origin === 'given' ? `set ${name}` : 'sync';
      throw new Blocked(`the store has no value for ${name}`, `run 'slipway secrets ${command}'`);
    }
    if (!this.keyring.opens(stored.recipients)) {
      const { reason, fix } = this.keyring.missing(`${name} must be decrypted`, stored.recipients, this.command);
      throw new Blocked(reason, fix);
    }
    const content = await openValue(name, stored, this.keyring);
    this.contents.set(name, content);
    return content;
  }

  /** Throws if the value's file is damaged. Some damage shows only to those who have a key. */
  async verify(name: string): Promise<void> {
    const stored = this.stored(name);
    if (stored && this.keyring.opens(stored.recipients)) await this.open(name);
  }

  /** Stores the content for the cluster's present recipients. Fields without an entry in `revisions` get new ones. */
  async put(name: string, content: Content, revisions?: ReadonlyMap<string, string>): Promise<void> {
    const recipients = this.program.inventoryOf(name)?.recipients ?? [];
    if (recipients.length === 0) {
      throw new SlipwayError(`${name} must be encrypted, but no recipients are named`, "set the Platform's recipients");
    }
    for (const recipient of recipients) this.share(name, recipient);
    const publicFields = this.program.specs.get(name)?.publicFields ?? [
      ...(this.stored(name)?.publicFields.keys() ?? []),
    ];
    const text = await valueText({ content, recipients, publicFields, revisions });
    this.contents.set(name, content);
    this.changed.set(name, parseValue(text, valuePath(name)));
    this.edits.write(valuePath(name), text);
  }

  /** Notes that a value is encrypted for a key. One who holds no key can give nothing away, and is not asked. */
  share(value: string, name: string, description = `the recipient ${abbreviated(name)}`): void {
    const holders = this.program.store.intactValue(value)?.recipients ?? this.recipientsIn(clusterOfValue(value));
    if (holders.includes(name) || this.keyring.opens([name]) || !this.keyring.opens(holders)) return;
    ensure(this.newKeys, name, () => ({ name, description, values: new Set<string>() })).values.add(value);
  }

  /** Those who could open all the cluster's values before this command; nobody if it had none. */
  recipientsIn(cluster: string): readonly string[] {
    return ensure(this.commonRecipients, cluster, () => {
      const { store, specs } = this.program;
      const names = [...specs.keys()].filter((name) => clusterOfValue(name) === cluster);
      const [first, ...others] = names.flatMap((name) => store.intactValue(name) ?? []);
      return first?.recipients.filter((each) => others.every(({ recipients }) => recipients.includes(each))) ?? [];
    });
  }

  /** The fields that the program has just generated for a group. */
  fromChart(spec: ValueSpec): Content {
    const { name, fields = [] } = spec;
    const fresh = this.program.freshGroup(spec);
    if (fresh?.failure)
      throw new SlipwayError(`${name} cannot be generated: ${fresh.failure.cause}`, fresh.failure.fix);
    const bytesOf = (field: string): Buffer => {
      const encoded = fresh?.fields?.[field];
      if (encoded === undefined)
        throw new SlipwayError(`generating ${name} gave no ${field}`, 'set that field yourself');
      const bytes = Buffer.from(encoded, 'base64');
      if (!hasReference(bytes.toString('latin1'))) return bytes;
      throw new SlipwayError(`${field} of ${name} mixes random text with a Credential`, 'set all its parts yourself');
    };
    return new Map(fields.map((field) => [field, bytesOf(field)]));
  }
}

/** Nothing is wrong, but the work needs a key or a value that is not here. */
export class Blocked extends SlipwayError {}
