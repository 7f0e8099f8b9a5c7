// Renews a chart's certificates in two commits, since a cluster takes a bundle and a certificate at different moments.
// The first makes every bundle trust the next authority too. The second changes the certificates and the keys.
import { spawnSync } from 'node:child_process';
import { traitsOf } from '../../readers/helm/linked-values';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { valuePath } from '../../synth/secrets/store';
import { isDue, isRenewing, NEXT, remainderOf, storedValidity, type Validity, validityOf } from './expiry';
import type { Update } from './update';
import type { Content } from './values';

/** Between the steps: time for the GitOps tool to apply the first, and for pods to read it. */
const PAUSE_MS = 3_600_000;
/** With this share of its life left, a certificate no longer waits for the first step to be merged. */
const URGENT = 0.1;

export async function renewCertificates(update: Update, specs: readonly ValueSpec[]): Promise<void> {
  const { vault, notes } = update;
  for (const spec of specs.filter(({ days }) => days !== undefined)) {
    const { name } = spec;
    const stored = update.program.store.value(name);
    // One that this command has just generated is new.
    if (!stored || update.isFresh(name)) continue;
    if (!vault.keyring.opens(stored.recipients)) {
      if (isDue(storedValidity(stored, spec))) notes.push(`warning: ${name} is due for renewal, which needs a key.`);
      continue;
    }
    const content = await vault.open(name);
    const validity = validityOf(content);
    if (!isDue(validity)) {
      // So that `check` and `status` can tell without a key.
      if (validity && !vault.stored(name)!.validity) await vault.put(name, content, stored.revisions);
    } else if (!isRenewing(stored)) {
      await begin(update, spec, content, validity);
    } else if (remainderOf(validity) <= 0 || isFirstStepLive(update, name, validity)) {
      await finish(update, spec, content, new Map(spec.fields!.map((field) => [field, content.get(NEXT + field)!])));
    } else {
      notes.push(nextStep(name));
    }
  }
}

async function begin(update: Update, spec: ValueSpec, content: Content, validity: Validity): Promise<void> {
  const next = update.vault.fromChart(spec);
  const authorities = [...next.keys()].filter((field) => isAuthority(content.get(field)!));
  // No bundle changes if the authority is the user's own. And what has expired is trusted by nobody.
  if (authorities.length === 0 || remainderOf(validity) <= 0) return finish(update, spec, content, next);
  const staged = new Map([...content, ...[...next].map(([field, value]) => [NEXT + field, value] as const)]);
  const revisions = new Map(update.vault.stored(spec.name)!.revisions);
  for (const field of authorities) {
    staged.set(field, bundle(content.get(field)!, next.get(field)!));
    revisions.delete(field);
  }
  await update.vault.put(spec.name, staged, revisions);
  update.made(spec.name, 'began to renew');
  update.notes.push(nextStep(spec.name));
}

/** The old authority stays trusted, for the pods that have not restarted yet. The next renewal drops it. */
async function finish(update: Update, spec: ValueSpec, content: Content, next: Content): Promise<void> {
  const renewed = spec.fields!.map((field) => {
    const [old, fresh] = [content.get(field)!, next.get(field)!];
    return [field, isAuthority(old) ? bundle(fresh, old) : fresh] as const;
  });
  await update.replace(spec.name, new Map(renewed), 'renewed');
}

function nextStep(name: string): string {
  return `${name} now trusts its next certificates. Merge that, then run 'slipway secrets sync' again, an hour or more after this step, to put them to use.`;
}

function isAuthority(value: Buffer): boolean {
  const { certificate } = traitsOf(value);
  return certificate?.verify(certificate.publicKey) ?? false;
}

/** The first certificate of each. A key goes with the one that comes first. */
function bundle(...values: readonly Buffer[]): Buffer {
  const blocks = values.map((value) => /^[^]*?-----END CERTIFICATE-----/.exec(String(value))![0]);
  // The text may be indented, or lie inside a JSON string.
  const lineBreak = /^-----BEGIN CERTIFICATE-----((?:\s|\\[rn])*)/.exec(blocks[0]!)![1];
  return Buffer.from(blocks.join(lineBreak));
}

function isFirstStepLive({ program }: Update, name: string, validity: Validity): boolean {
  if (Date.now() - program.store.value(name)!.modified < PAUSE_MS) return false;
  if (remainderOf(validity) < URGENT) return true;
  const { branch } = program.inventoryOf(name)!;
  for (const ref of [`origin/${branch}`, 'origin/HEAD', `refs/heads/${branch}`]) {
    const shown = spawnSync('git', ['show', `${ref}:./${valuePath(name)}`], { cwd: program.store.projectDir });
    if (shown.status === 0) return shown.stdout.includes(NEXT);
  }
  // Git has never had it, so only the clock can tell.
  return true;
}
