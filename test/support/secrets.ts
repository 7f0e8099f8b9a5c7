import * as age from 'age-encryption';
import type { Platform } from 'cdk8s-slipway';
import { setValue } from '#lib/cli/secrets/change';
import { Keyring } from '#lib/cli/secrets/keys';
import { Program } from '#lib/cli/secrets/program';
import { syncStore } from '#lib/cli/secrets/sync';
import { runPipeline } from '#lib/synth/pipeline';
import { errorsIn, SynthError } from '#lib/synth/problems';
import { DRAWS } from '#lib/synth/secrets/drawn';
import { INVENTORY, STORE_RULE } from '#lib/synth/secrets/inventory';
import { type Project, ROOT } from './project';
import { newCluster } from './render';

/** A throw-away age key. */
export async function newKey() {
  const identity = await age.generateX25519Identity();
  return { identity, recipient: await age.identityToRecipient(identity) };
}

/** The key of this test file. */
export const { identity: IDENTITY, recipient: RECIPIENT } = await newKey();

/** Lets a project's commands find the key of `RECIPIENT`, and returns that. */
export function giveKey(project: Project) {
  project.env.SOPS_AGE_KEY = IDENTITY;
  return RECIPIENT;
}

/** These keys, and none of the user's own. */
export function keyringOf(...identities: string[]) {
  return Keyring.load({ SOPS_AGE_KEY: identities.join('\n'), XDG_CONFIG_HOME: `${ROOT}/test/no-such-folder` });
}

/** As `newCluster`, with `RECIPIENT` and, unless told otherwise, the plain back end. */
export function newSecretCluster(clusterProps: any = {}, platformProps: any = {}) {
  return newCluster({ secrets: { backend: 'plain' }, ...clusterProps }, { recipients: [RECIPIENT], ...platformProps });
}

/** What a `slipway secrets` command would learn by running the program. */
export function programOf(platform: Platform, draws = DRAWS) {
  const { platform: model, problems } = runPipeline(platform, platform._settings, { mode: 'inspect' });
  const errors = errorsIn(problems).filter(({ rule }) => rule !== STORE_RULE);
  if (errors.length > 0) throw new SynthError(errors);
  const valuesOf = (topic: any) =>
    JSON.parse(JSON.stringify(model.clusters.flatMap((cluster) => cluster.declared(topic).map(({ value }) => value))));
  return new Program(platform._settings.projectDir, valuesOf(INVENTORY), valuesOf(draws));
}

/** `slipway secrets set` for each given value, then `slipway secrets sync`, in this process. */
export async function syncSecrets(platform: Platform, given: Record<string, string | Uint8Array> = {}) {
  const keyring = await keyringOf(IDENTITY);
  for (const [name, value] of Object.entries(given))
    await setValue(programOf(platform), keyring, name, Buffer.from(value));
  return syncStore(programOf(platform), keyring);
}

export async function renderSynced(platform: Platform, given: Record<string, string | Uint8Array> = {}) {
  await syncSecrets(platform, given);
  return platform.render();
}

/** The text of each key of a Secret that is in the clear. */
export function secretData(secret: any): Record<string, string> {
  const decoded = Object.entries<string>(secret.data ?? {}).map(([key, text]) => [
    key,
    Buffer.from(text, 'base64').toString(),
  ]);
  return { ...Object.fromEntries(decoded), ...secret.stringData };
}
