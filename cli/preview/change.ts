// Adds a preview to a draft, or removes it, with its secrets.
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ImageReference } from '../../base/image-reference';
import { labelOf } from '../../base/manifest';
import { closest } from '../../base/names';
import { SlipwayError, unlessRefused } from '../../base/problems';
import { INVENTORY as IMAGES } from '../../synth/images/inventory';
import { UNIT_COPIES } from '../../synth/previews/include';
import { type Preview, previewFile, previewNames, previewText, readPreview } from '../../synth/previews/record';
import type { Reply } from '../../synth/program/protocol';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { ALL_GROUPS, type FreshGroup } from '../../synth/secrets/groups';
import { INVENTORY as SECRETS, STORE_RULE } from '../../synth/secrets/inventory';
import { clusterOfValue, Store, valuePath } from '../../synth/secrets/store';
import { valuesOf } from '../../synth/secrets/template';
import { published, requireSuccess, runApp } from '../app';
import { Releases } from '../images/releasing';
import type { Draft } from '../release/draft';
import { saveFile } from '../save';
import { Keyring } from '../secrets/keys';
import { Program } from '../secrets/program';
import { syncStore } from '../secrets/sync';
import { usagePath } from '../secrets/usage';
import { PreviewCopy, retagged } from './copy';

export interface PreviewRequest {
  readonly cluster: string;
  readonly name: string;
  readonly units: readonly string[];
  readonly images: readonly ImageReference[];
}

/** What the program in the checkout, which may be a pull request's, makes of the units. */
export function readOriginals(): Reply {
  const topics = [UNIT_COPIES, IMAGES, SECRETS, ALL_GROUPS].map(({ name }) => name);
  return requireSuccess(runApp({ mode: 'inspect', topics }), (rule) => rule === STORE_RULE);
}

export async function addPreview(
  draft: Draft,
  reply: Reply,
  request: PreviewRequest,
): Promise<{ preview: Preview; notes: string[] }> {
  const { cluster, name } = request;
  const own = <T>(list: readonly { cluster: string; value: T }[]): T =>
    list.find((each) => each.cluster === cluster)!.value;
  const all = own(published(reply, UNIT_COPIES));
  const units = request.units.map((wanted) => {
    const known = all.map((unit) => unit.name).filter((each) => !each.startsWith('_'));
    if (known.includes(wanted)) return all.find((unit) => unit.name === wanted)!;
    const guess = closest(wanted, known);
    const fix = guess ? `did you mean ${guess}?` : "use a name from 'slipway graph'";
    throw new SlipwayError(`the cluster ${cluster} has no unit '${wanted}'`, fix);
  });
  const labels = new Set(units.flatMap(({ objects }) => objects.map(({ manifest }) => labelOf(manifest))));
  const recipes = own(published(reply, SECRETS)).recipes.filter(({ label }) => labels.has(label));
  const used = new Set(
    recipes.flatMap(({ entries }) => entries.flatMap(([, each]) => valuesOf(each).map(({ value }) => value))),
  );
  const specs = published(reply, SECRETS).flatMap(({ value }) => value.values.filter((spec) => used.has(spec.name)));
  if (recipes.some(({ formPath }) => !formPath)) {
    const cause = `${recipes[0]!.label} needs new values, and the secrets back end of ${cluster} cannot generate any`;
    throw new SlipwayError(cause, 'make previews in a cluster with another back end');
  }
  const valueName = (value: string): string =>
    `${cluster}/${name}-${clusterOfValue(value) === cluster ? basename(value) : value.replace('/', '-')}`;
  const groups = published(reply, ALL_GROUPS).flatMap(({ value }) =>
    used.has(value.name) ? { ...value, name: valueName(value.name) } : [],
  );

  const { slots } = new Releases(reply.settings.projectDir, cluster, own(published(reply, IMAGES)).images);
  const images = new Map(slots.map(({ object, use }) => [`${object} ${use.image}`, use.source]));
  const chosen = new Set<string>();
  for (const image of request.images) {
    const uses = [...new Set(slots.filter(({ unit }) => request.units.includes(unit)).map(({ use }) => use))];
    for (const { object, use, unit } of new Releases(draft.projectDir, cluster, uses).matching(image, {})) {
      if (!request.units.includes(unit)) continue;
      images.set(`${object} ${use.image}`, retagged(use.source, image));
      chosen.add(retagged(use.source, image));
    }
  }
  const namespaces = all
    .flatMap(({ objects }) => objects.map(({ manifest }) => manifest))
    .filter(({ kind }) => kind === 'Namespace');
  const earlier = previewNames(draft.projectDir, cluster).includes(name)
    ? readPreview(draft.projectDir, cluster, name)
    : undefined;
  const values = specs.map((spec) => freshSpec(spec, valueName(spec.name)));

  const write = async (): Promise<{ preview: Preview; copy: PreviewCopy }> => {
    const [originals, previews] = [new Store(reply.settings.projectDir), new Store(draft.projectDir)];
    const certificates = publicTexts(specs, groups, valueName, originals, previews);
    const replace = (text: string, label: string): string =>
      images.get(`${label} ${text}`) ??
      certificates.reduce((result, [old, fresh]) => result.replaceAll(old, fresh), text);
    const copy = new PreviewCopy({ name, units, namespaces, recipes, valueName, replace });
    const hosts = [...copy.hosts.values()];
    const preview = {
      at: new Date().toISOString(),
      hosts,
      images: [...chosen],
      values,
      units: copy.units([...chosen].join()),
    };
    refuseTakenNames(draft, request, preview, earlier);
    saveFile(draft.projectDir, previewFile(cluster, name), previewText(preview));
    await syncSecrets(draft, cluster, values, groups);
    return { preview, copy };
  };
  const notes = specs
    .filter(({ origin }) => origin === 'given')
    .map((spec) => `${valueName(spec.name)} is random, in place of the given ${spec.name}`);
  const dropped = earlier?.values.filter((old) => !values.some((value) => value.name === old.name));
  removeValues(draft, dropped ?? []);
  const { preview, copy } = await write().catch((error: unknown) => {
    if (!earlier?.values.length || !(error instanceof SlipwayError)) throw error;
    // A Secret that has changed would take a key to seal with the old values.
    removeValues(draft, values);
    notes.push(
      'its Secrets changed, so it has new credentials; if a database holds an old one, remove it and add it again',
    );
    return write();
  });
  const shared = units
    .flatMap(({ dependsOn }) => dependsOn)
    .filter((each) => !each.startsWith('_') && !request.units.includes(each));
  if (shared.length > 0) notes.push(`not copied, and shared with ${cluster}: ${[...new Set(shared)].join(', ')}`);
  if (copy.leftOut.length > 0) notes.push(`not copied, as they have no namespace: ${copy.leftOut.join(', ')}`);
  return { preview, notes };
}

function freshSpec({ origin, length, fields, publicFields }: ValueSpec, name: string): ValueSpec {
  return origin === 'chart' ? { name, origin, fields, publicFields } : { name, origin: 'generated', length };
}

/** A chart's certificates lie in its objects in the clear, and must fit the preview's own keys. */
function publicTexts(
  specs: readonly ValueSpec[],
  groups: readonly FreshGroup[],
  valueName: (name: string) => string,
  originals: Store,
  previews: Store,
): [string, string][] {
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  return specs.flatMap(({ name }) =>
    [...(originals.intactValue(name)?.publicFields ?? [])].flatMap(([field, old]): [string, string][] => {
      const made = groups.find((group) => group.name === valueName(name))?.fields?.[field] ?? '';
      const fresh =
        previews.intactValue(valueName(name))?.publicFields.get(field) ?? Buffer.from(made, 'base64').toString();
      if (old === '') return [];
      return [
        [old, fresh],
        [base64(old), base64(fresh)],
      ];
    }),
  );
}

/** Removing the preview would take along whatever else has one of its names. */
function refuseTakenNames(draft: Draft, { cluster, name }: PreviewRequest, preview: Preview, earlier?: Preview): void {
  const filesOf = ({ units, values }: Preview): string[] => [
    ...values.map((value) => join(draft.projectDir, valuePath(value.name))),
    ...units.flatMap((unit) => [
      join(draft.outdir, cluster, unit.name),
      join(draft.outdir, cluster, '_namespaces', `namespace-${unit.namespace}.yaml`),
    ]),
  ];
  const owned = new Set(earlier ? filesOf(earlier) : []);
  const taken = filesOf(preview).find((file) => !owned.has(file) && existsSync(file));
  if (taken) throw new SlipwayError(`the cluster has ${basename(taken)} already`, `choose another name than ${name}`);
}

/** The preview's values are new, so sealing them needs no key. */
async function syncSecrets(
  draft: Draft,
  cluster: string,
  values: readonly ValueSpec[],
  groups: readonly FreshGroup[] = [],
): Promise<void> {
  const { inventories } = draft.inside(() => Program.run('read'));
  const isNew = values.map(({ name }) => name);
  const program = new Program(draft.projectDir, inventories, groups);
  await syncStore(program, await Keyring.load(), { clusters: [cluster], isNew });
}

function removeValues({ projectDir }: Draft, values: readonly ValueSpec[]): void {
  for (const file of values.flatMap(({ name }) => [valuePath(name), usagePath(name)]))
    rmSync(join(projectDir, file), { force: true });
}

export async function removePreviews(draft: Draft, cluster: string, names: readonly string[]): Promise<void> {
  for (const name of names) {
    removeValues(draft, unlessRefused(() => readPreview(draft.projectDir, cluster, name))?.values ?? []);
    rmSync(join(draft.projectDir, previewFile(cluster, name)));
  }
  // It drops the sealed forms that nothing uses now.
  if (names.length > 0) await syncSecrets(draft, cluster, []);
}
