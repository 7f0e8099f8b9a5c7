// Brings one cluster's sealed forms up to date, and keeps every ciphertext that it can.
import { textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { driverOf } from '../../synth/secrets/drivers';
import type { SealingTarget } from '../../synth/secrets/drivers/driver';
import * as forms from '../../synth/secrets/forms';
import type { Inventory, Recipe } from '../../synth/secrets/inventory';
import { backendPath, recipientsOf, type Store, STORE_FOLDER } from '../../synth/secrets/store';
import type { Edits } from './edits';
import { fill } from './fill';
import { encryptText, newDataKey, openSops, sopsMetadata } from './sops';
import type { Vault } from './vault';

/** Kubernetes' limit for the data of a Secret. */
export const LARGEST_SECRET = 2 ** 20;

export function formPaths(store: Store, cluster: string): string[] {
  return [forms.SEALED_FOLDER, forms.PLAIN_FOLDER].flatMap((name) => {
    const folder = `${STORE_FOLDER}/${cluster}/${name}`;
    return store.list(folder).flatMap((file) => (file.endsWith('.yaml') ? `${folder}/${file}` : []));
  });
}

/** What the last sync saw: the back end, and the key of the certificate that was confirmed. */
export function backendRecord(store: Store, cluster: string): { backend?: string; key?: string } {
  const text = store.read(backendPath(cluster)) ?? '';
  return { backend: /^backend: (\w+)/m.exec(text)?.[1], key: /^key: (\w+)/m.exec(text)?.[1] };
}

export class Sealer {
  /** The forms as they were found, by path. Reading them all first means that a damaged one is never replaced. */
  readonly found: ReadonlyMap<string, forms.Form>;
  private readonly byStamp = new Map<string, forms.Form>();
  /** Where each key is sealed by itself: ciphertext by target and fingerprint. */
  private readonly pieces = new Map<string, string | undefined>();
  private readonly done = new Set<string>();
  private standing?: 'known' | 'changed' | 'first';
  /** Read on first use. */
  target?: SealingTarget;

  constructor(
    private readonly inventory: Inventory,
    private readonly store: Store,
    private readonly vault: Vault,
    private readonly edits: Edits,
  ) {
    this.found = new Map(formPaths(store, inventory.cluster).map((path) => [path, forms.readForm(store, path)!]));
    for (const form of this.found.values()) {
      this.byStamp.set(forms.stampText(form), form);
      for (const [key, fingerprint] of form.recipe.map((line) => line.split(' '))) {
        this.pieces.set(`${form.target} ${fingerprint}`, form.data[key!]);
      }
    }
  }

  /** Whether there was anything to do. */
  async seal(recipe: Recipe, path: string, inputs: readonly string[]): Promise<boolean> {
    const { backend, recipients, cluster } = this.inventory;
    if (this.done.has(path)) return false;
    this.done.add(path);
    const sealing = driverOf(backend).sealing!;
    const target = (this.target ??= sealing.target(backend, recipients, this.store.projectDir));
    const stamp = forms.stampOf(recipe, backend.backend, target.keys, this.vault.revisions);
    // This comes first, so that no plain value is ever there to be committed.
    if (sealing.inClear) this.edits.write(`${STORE_FOLDER}/${cluster}/${forms.PLAIN_FOLDER}/.gitignore`, '*\n');
    const present = this.found.get(path);
    if (present && forms.stampText(present) === forms.stampText(stamp)) return false;
    if (!this.byStamp.has(forms.stampText(stamp))) this.share(inputs, target);
    const form =
      this.byStamp.get(forms.stampText(stamp)) ??
      (target.sealValue ? await this.sealEachKey(recipe, stamp, target) : await this.encrypt(recipe, stamp, path));
    this.edits.write(path, forms.formText(form));
    return true;
  }

  private share(inputs: readonly string[], target: SealingTarget): void {
    this.standing ??= this.standingOf(target);
    if (this.standing === 'known') return;
    // A cluster's first Secrets have to be sealed for something.
    for (const value of inputs.filter((name) => this.standing === 'changed' || this.store.intactValue(name))) {
      if (target.certificate) this.vault.share(value, target.certificate.fingerprint, target.certificate.description);
      else for (const recipient of target.keys) this.vault.share(value, recipient);
    }
  }

  /** Whether the cluster's Secrets were sealed for these same keys before. */
  private standingOf({ keys, certificate }: SealingTarget): NonNullable<Sealer['standing']> {
    const { backend, recipes, cluster } = this.inventory;
    const matches = recipes.flatMap((recipe) => {
      const form = this.found.get(recipe.formPath ?? '');
      return form ? form.target === forms.stampOf(recipe, backend.backend, keys, this.vault.revisions).target : [];
    });
    const confirmed = certificate && backendRecord(this.store, cluster).key;
    if (confirmed) matches.push(confirmed === keys[0]);
    return matches.includes(false) ? 'changed' : matches.length > 0 ? 'known' : 'first';
  }

  private async sealEachKey(recipe: Recipe, stamp: forms.Stamp, target: SealingTarget): Promise<forms.Form> {
    const data: [string, string][] = [];
    for (const [key, template] of recipe.entries) {
      const kept = this.pieces.get(`${stamp.target} ${forms.fingerprintOf(template, this.vault.revisions)}`);
      const refusal = kept === undefined && target.refusal?.();
      if (refusal) throw refusal;
      data.push([key, kept ?? target.sealValue!(await fill(template, this.vault), recipe.binding)]);
    }
    const sealed = data.map(([, text]) => text);
    checkSize(recipe, sealed, target.overhead);
    return { ...stamp, data: Object.fromEntries(data) };
  }

  /** A SOPS file has one key and one MAC, so only someone who can open the earlier form can keep parts of it. */
  private async encrypt(recipe: Recipe, stamp: forms.Stamp, path: string): Promise<forms.Form> {
    const earlier = this.earlierForm(path, stamp);
    const { keyring } = this.vault;
    const canOpen = earlier && keyring.opens(recipientsOf(earlier));
    const opened = canOpen ? await openSops(forms.formText(earlier), path, keyring) : undefined;
    const sameKey = earlier?.target === stamp.target ? opened?.key : undefined;
    const key = sameKey ?? (await newDataKey(this.inventory.recipients));
    const plains: string[] = [];
    const data: [string, string][] = [];
    for (const [index, [name, template]] of recipe.entries.entries()) {
      const isUnchanged = earlier?.recipe.includes(stamp.recipe[index]!);
      const known = isUnchanged ? textAt(opened?.documents[0], 'data', name) : undefined;
      const plain = known ?? (await fill(template, this.vault)).toString('base64');
      const kept = sameKey && isUnchanged ? earlier?.data[name] : undefined;
      plains.push(plain);
      data.push([name, kept ?? encryptText(plain, key.bytes, `data:${name}:`)]);
    }
    checkSize(recipe, plains);
    return { ...stamp, data: Object.fromEntries(data), sops: sopsMetadata(plains, key, ['data', 'stringData']) };
  }

  /** The form at the path or, if the recipe's keys changed, the one that the Secret had before. */
  private earlierForm(path: string, { recipe }: forms.Stamp): forms.Form | undefined {
    const stem = forms.formStem(path);
    const sharesKey = ([other, form]: [string, forms.Form]): boolean =>
      forms.formStem(other) === stem && form.recipe.some((line) => recipe.includes(line));
    return this.found.get(path) ?? [...this.found].find(sharesKey)?.[1];
  }
}

/** `values` are in base64, and each holds `overhead` bytes besides its own. */
function checkSize({ label }: Recipe, values: readonly string[], overhead = 0): void {
  const size = values.reduce((sum, text) => sum + Buffer.byteLength(text, 'base64') - overhead, 0);
  if (size <= LARGEST_SECRET) return;
  throw new SlipwayError(
    `${label} would hold ${size} bytes, and Kubernetes allows 1 MiB`,
    'split it, or use smaller values',
  );
}
