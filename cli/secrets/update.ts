// One command's changes to the store: all are worked out first, so a failure writes nothing.
import { ensure } from '../../base/collections';
import { SlipwayError, unlessRefused } from '../../base/problems';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { driverOf } from '../../synth/secrets/drivers';
import { formStem, PLAIN_FOLDER } from '../../synth/secrets/forms';
import type { Inventory } from '../../synth/secrets/inventory';
import {
  backendPath,
  clusterOfValue,
  isComplete,
  sameRecipients,
  STORE_FOLDER,
  STORE_FORMAT,
} from '../../synth/secrets/store';
import { Edits } from './edits';
import { fill } from './fill';
import { abbreviated, type Keyring } from './keys';
import type { Program, Wanted } from './program';
import { backendRecord, Sealer } from './sealer';
import { requireApproval } from './trust';
import { recordUse, refuseLostOrRenamed } from './usage';
import { type Content, generate } from './values';
import { Blocked, Vault } from './vault';

export interface Report {
  /** What was done. */
  readonly lines: string[];
  /** What the user should know or do. */
  readonly notes: string[];
}

export class Update {
  readonly lines: string[] = [];
  readonly notes: string[] = [];
  readonly edits: Edits;
  readonly vault: Vault;
  private readonly sealers = new Map<Inventory, Sealer>();
  /** The clusters whose Secrets this update has gone through. */
  private readonly delivered = new Set<Inventory>();
  /** Values whose content this update makes. */
  private readonly fresh = new Set<string>();

  constructor(
    readonly program: Program,
    keyring: Keyring,
    command: string,
  ) {
    this.edits = new Edits(program.store);
    this.vault = new Vault(program, keyring, this.edits, command);
  }

  /** Gives a value new content, and so a new revision. */
  async replace(name: string, content: Content, verb: string): Promise<void> {
    // A damaged file may be all that is left of the value.
    await this.vault.verify(name);
    await this.vault.put(name, content);
    this.made(name, verb);
  }

  /** Also generates the groups that fit only this one, as a digest does its password. */
  async generate(spec: ValueSpec, verb = 'generated'): Promise<void> {
    for (const one of [spec, ...(spec.linkedTo ?? []).map((name) => this.program.requireSpec(name))]) {
      if (this.fresh.has(one.name)) continue;
      const done = one !== spec && this.vault.stored(one.name) ? 'regenerated' : verb;
      await this.replace(one.name, one.fields ? this.vault.fromChart(one) : generate(one.length), done);
    }
  }

  /** Makes the store hold these values. `isNew` names those that are known to be neither lost nor renamed. */
  async provide(specs: readonly ValueSpec[], isNew: readonly string[] = []): Promise<void> {
    const absent = specs.filter((spec) => !this.vault.stored(spec.name) && !this.isRemoteOnly(spec));
    refuseLostOrRenamed(
      this.program,
      absent.map(({ name }) => name).filter((name) => !isNew.includes(name)),
    );
    const given = absent.filter(({ origin }) => origin === 'given').map(({ name }) => name);
    if (given.length > 0) {
      const commands = given.map((name) => `'slipway secrets set ${name}'`).join(' and ');
      throw new Blocked(`no value has been given for ${given.join(', ')}`, `run ${commands}`);
    }
    const lacksContent = ({ name, fields = [] }: ValueSpec): boolean =>
      fields.some((field) => !this.vault.stored(name)?.revisions.has(field));
    // Before anything is generated, so that only values of earlier commands count.
    for (const { name, linkedTo = [] } of specs.filter((spec) => lacksContent(spec) && !isNew.includes(spec.name))) {
      const kept = linkedTo.find((other) => !lacksContent(this.program.requireSpec(other)));
      if (kept === undefined) continue;
      throw new SlipwayError(
        `${name} is new or changed, and must fit ${kept} as a digest does its password; the chart can only make both anew`,
        `if whatever uses ${kept} can take a new value, run 'slipway secrets rotate ${kept}'; otherwise pass the chart both as Credentials. If they need not fit, run 'slipway secrets sync --new ${name}'`,
      );
    }
    for (const spec of specs) {
      const stored = this.vault.stored(spec.name);
      const wanted = isNew.includes(spec.name)
        ? { ...spec, linkedTo: spec.linkedTo?.filter((name) => isNew.includes(name)) }
        : spec;
      if (!stored && !this.isRemoteOnly(spec)) await this.generate(wanted);
      else if (stored && !isComplete(stored, spec)) await this.extend(wanted);
    }
  }

  /** Encrypts the values again whose recipients have changed. Returns what each former recipient could read. */
  async readdress(names: readonly string[]): Promise<Map<string, Set<string>>> {
    const exposed = new Map<string, Set<string>>();
    for (const name of names) {
      const stored = this.vault.stored(name);
      const recipients = this.program.inventoryOf(name)?.recipients;
      if (!stored || !recipients || sameRecipients(stored.recipients, recipients)) continue;
      await this.vault.put(name, await this.vault.open(name), stored.revisions);
      const added = recipients.filter((recipient) => !stored.recipients.includes(recipient)).map(abbreviated);
      this.lines.push(`re-encrypted ${name}${added.length > 0 ? `, now also for ${added.join(', ')}` : ''}`);
      for (const gone of stored.recipients.filter((recipient) => !recipients.includes(recipient))) {
        exposed.set(gone, (exposed.get(gone) ?? new Set<string>()).add(name));
      }
    }
    return exposed;
  }

  async seal(wanted: readonly Wanted[]): Promise<void> {
    for (const { inventory, recipe, inputs } of wanted) {
      if (recipe.formPath) {
        if (await this.sealerOf(inventory).seal(recipe, recipe.formPath, inputs))
          this.lines.push(`sealed ${recipe.label} for ${inventory.cluster}`);
      } else if (inputs.some((name) => this.fresh.has(name)) && inputs.every((name) => this.vault.isOpen(name))) {
        // The operator would put the text of an error where bcrypt refuses a value.
        for (const [, template] of recipe.entries) await fill(template, this.vault);
      }
    }
    for (const { inventory } of wanted) this.delivered.add(inventory);
  }

  /** Seals what is made from the given values, and from those that had to be generated for that. */
  async sealUsersOf(names: readonly string[]): Promise<void> {
    const wanted = new Set<Wanted>();
    const reached = new Set([...names, ...this.fresh]);
    // The loop also sees the names that it adds.
    for (const name of reached) {
      for (const user of this.program.usersOf(name)) {
        wanted.add(user);
        await this.provide(user.inputs.map((input) => this.program.requireSpec(input)));
        for (const input of user.inputs) if (this.fresh.has(input)) reached.add(input);
      }
    }
    await this.seal([...wanted]);
    const stems = new Set([...wanted].map(({ recipe }) => formStem(recipe.formPath ?? '')));
    for (const inventory of this.sealers.keys()) this.dropUnclaimed(inventory, (path) => stems.has(formStem(path)));
  }

  /** Removes the forms that no recipe has any more. They hold nothing that cannot be made again. */
  dropUnclaimed(inventory: Inventory, filter: (path: string) => boolean = () => true): void {
    const sealer = this.sealerOf(inventory);
    const claimed = new Set(inventory.recipes.map(({ formPath }) => formPath));
    for (const path of sealer.found.keys()) {
      if (claimed.has(path) || !filter(path)) continue;
      this.edits.remove(path);
      this.lines.push(`removed ${path}`);
    }
    const wasPlain = !driverOf(inventory.backend).sealing?.inClear && [...sealer.found.keys()].every(filter);
    if (wasPlain) this.edits.remove(`${STORE_FOLDER}/${inventory.cluster}/${PLAIN_FOLDER}/.gitignore`);
  }

  isFresh(name: string): boolean {
    return this.fresh.has(name);
  }

  sealerOf(inventory: Inventory): Sealer {
    return ensure(this.sealers, inventory, () => new Sealer(inventory, this.program.store, this.vault, this.edits));
  }

  async commit(): Promise<Report> {
    await requireApproval([...this.vault.newKeys.values()], this.vault.keyring.approves);
    for (const inventory of this.program.inventories) this.recordBackend(inventory);
    this.edits.apply();
    return { lines: this.lines, notes: this.notes };
  }

  private isRemoteOnly({ name, origin }: ValueSpec): boolean {
    const users = [this.program.inventoryOf(name), ...this.program.usersOf(name).map(({ inventory }) => inventory)];
    return origin === 'given' && users.every((inventory) => !driverOf(inventory?.backend).sealing);
  }

  /** A chart's group has gained a field, or one of its fields is now needed outside a Secret. */
  private async extend(spec: ValueSpec): Promise<void> {
    const { name, fields } = spec;
    const { revisions } = this.vault.stored(name)!;
    if (!fields) throw new SlipwayError(`${name} holds a chart's fields, not one value`, 'move it back');
    if (!fields.every((field) => revisions.has(field))) return this.generate(spec, 'regenerated');
    await this.vault.put(name, await this.vault.open(name), revisions);
    this.made(name, 'extended');
  }

  made(name: string, verb: string): void {
    this.fresh.add(name);
    recordUse(this.edits, name);
    this.lines.push(`${verb} ${name}`);
    for (const { cluster, remote } of this.program.inventories) {
      const keys = remote.filter((entry) => entry.name === name || entry.name.startsWith(`${name}/`));
      for (const entry of keys) {
        this.notes.push(
          `Before you push, put the output of 'slipway secrets get ${entry.name}' under the key '${entry.key}' in the external store of ${cluster}.`,
        );
      }
    }
  }

  private recordBackend(inventory: Inventory): void {
    const { cluster, backend, recipients } = inventory;
    const { store } = this.program;
    const before = backendRecord(store, cluster);
    // The certificate that is there with a cluster's first value needs no confirmation, now or later.
    const gains = [...this.fresh].some((name) => clusterOfValue(name) === cluster);
    const isNew = gains && !before.backend && this.vault.recipientsIn(cluster).length === 0;
    if (!isNew && !this.delivered.has(inventory)) return;
    const target = unlessRefused(() => driverOf(backend).sealing?.target(backend, recipients, store.projectDir));
    const isConfirmed = target?.certificate && (isNew || this.vault.newKeys.has(target.certificate.fingerprint));
    if (!isConfirmed && !this.delivered.has(inventory)) return;
    const key = isConfirmed ? target.keys[0] : before.key;
    const text = `format: ${STORE_FORMAT}\nbackend: ${backend.backend}\n${key ? `key: ${key}\n` : ''}`;
    this.edits.write(backendPath(cluster), text);
    if (before.backend === undefined || before.backend === backend.backend) return;
    this.notes.push(
      `${cluster} goes from ${before.backend} to ${backend.backend}. Its live Secrets stay only if ${before.backend} was last deployed with handOver: true; 'slipway diff' blocks otherwise.`,
    );
  }
}
