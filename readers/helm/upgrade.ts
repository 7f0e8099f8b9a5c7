// Git does not know an install from an upgrade, so a rollout is an install that an upgrade to the same version follows.
// `helm template --is-upgrade` cannot show that upgrade, since many charts then ask the cluster for their passwords.
// A copy of the chart does, in which only the templates that need no cluster take it for an upgrade.
import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { groupBy } from '../../base/collections';
import { runsOnce } from '../../base/hooks';
import { annotate, identityOf, labelOf, listAt, type Manifest } from '../../base/manifest';
import { shorten } from '../../base/names';
import { podSpecOf } from '../../base/pods';
import { orRefusal, SlipwayError } from '../../base/problems';
import type { Files } from '../archive';
import type { SourcedObject } from '../manifests/objects';
import { allFilesOf, onDisk, openChart } from './chart';
import { isSecret, mapStrings, stringsIn } from './fields';
import { isTemplate, releaseField } from './functions';
import { eventsOf, HOOK } from './hooks';
import { askInstall, Lookups } from './lookups';
import { actionsOf } from './reads/actions';
import { type Release, type Render, template } from './template';

const OCCASION = releaseField('Is(?:Install|Upgrade)');
const MAKES_JOB = /^kind: *["']?(Job|Pod)\b/m;

/** A template that tells an install from an upgrade, or a helper that calls `lookup`. Each helper counts on its own. */
interface Reader {
  readonly path: string;
  readonly text: string;
}

/** As `template`, followed by the objects that the chart makes only in an upgrade. */
export function renderRollout(path: string, release: Release, timeZone?: string): SourcedObject[] {
  const installed = template(path, release, timeZone);
  const files = allFilesOf(openChart(path, release.name));
  const readers = readersIn(files);
  const online = readers.filter(needsCluster);
  const offline = readers.filter((reader) => !online.includes(reader));
  const texts = offline.map(({ text }) => text);
  if (![...texts, ...stringsIn(release.values)].some(readsOccasion)) return installed;
  const lookups = new Lookups(installed, release, texts.filter(looksUp).join());
  const values = mapStrings(release.values, inUpgrade);
  const upgrade = (chosen: readonly Reader[]): Render | SlipwayError => {
    const copy = new Map(files).set('templates/_slipway-lookup.tpl', Buffer.from(lookups.helper));
    for (const { path, text } of chosen)
      copy.set(path, Buffer.from(String(copy.get(path)).replaceAll(text, () => askInstall(inUpgrade(text)))));
    return orRefusal(() => onDisk({ files: copy }, (folder) => template(folder, { ...release, values }, timeZone)));
  };
  const { kept, added } = compare(installed, lookups.restore(fullestUpgrade(offline, upgrade)));
  requireWhole(added, online, installed);
  return [...kept, ...added];
}

/** Any file may be a template: charts pass them to `tpl`. */
function readersIn(files: Files): Reader[] {
  return [...files].flatMap(([path, content]) => {
    const isRead = content.includes('.Release.Is') || content.includes('lookup');
    if (!isRead || /(\.md|NOTES\.txt)$/.test(path) || !isUtf8(content)) return [];
    const texts = holdsHelpers(path) ? String(content).split(/(?=\{\{-?\s*define\b)/) : [String(content)];
    return texts
      .filter((text) => readsOccasion(text) || (holdsHelpers(path) && looksUp(text)))
      .map((text) => ({ path, text }));
  });
}

function holdsHelpers(path: string): boolean {
  return isTemplate(path) && basename(path).startsWith('_');
}

function wordsOf(text: string): string[] {
  return [...actionsOf(text)].flat();
}

function readsOccasion(text: string): boolean {
  return wordsOf(text).some((word) => word.includes('.Release.Is'));
}

function looksUp(text: string): boolean {
  return wordsOf(text).includes('lookup');
}

function needsCluster({ path, text }: Reader): boolean {
  if (!readsOccasion(text) || MAKES_JOB.test(text) || text.includes(HOOK)) return false;
  const signs = holdsHelpers(path) ? ['fail'] : ['lookup', 'fail', 'required'];
  return wordsOf(text).some((word) => signs.includes(word));
}

function inUpgrade(text: string): string {
  return text.replace(OCCASION, (field) => String(field.endsWith('Upgrade')));
}

/** Only a template that cannot be rendered as an upgrade goes on seeing an install, and none that makes a job. */
function fullestUpgrade(
  readers: readonly Reader[],
  upgrade: (chosen: readonly Reader[]) => Render | SlipwayError,
): Render {
  const whole = upgrade(readers);
  if (!(whole instanceof SlipwayError)) return whole;
  const chosen = readers.filter(({ text }) => MAKES_JOB.test(text));
  let render = upgrade(chosen);
  if (render instanceof SlipwayError)
    throw new SlipwayError(
      `for its jobs of an upgrade, ${render.reason}`,
      `${render.fix}; or use a HelmRelease under Flux`,
    );
  for (const reader of readers.filter((one) => !chosen.includes(one))) {
    const wider = upgrade([...chosen, reader]);
    if (wider instanceof SlipwayError) continue;
    chosen.push(reader);
    render = wider;
  }
  return render;
}

/** Leaves each hook with the events at which the chart makes it. */
function compare(installed: Render, upgraded: Render): { kept: Render; added: Render } {
  const notInUpgrade = lacking(installed, upgraded);
  const notInInstall = lacking(upgraded, installed);
  const keyOf = (object: SourcedObject): string => roleOf(object) + identityOf(object.manifest);
  // A Secret stays that of the install, whose other Secrets may share a generated value with it.
  const ownForms = upgraded.filter(({ manifest }) => isUpgradeHook(manifest) && !isSecret(manifest));
  const forms = new Map(ownForms.map((object) => [keyOf(object), object]));
  const kept = installed
    .map((object) => (isUpgradeHook(object.manifest) && forms.get(keyOf(object))) || object)
    .filter((object) => !notInUpgrade.has(object) || keepEvents(object.manifest, (event) => !isForUpgrade(event)));
  const taken = new Set(kept.map(({ manifest }) => identityOf(manifest)));
  const added = [...notInInstall].filter(({ manifest }) => {
    if (!keepEvents(manifest, isForUpgrade)) return false;
    if (!taken.has(identityOf(manifest))) return true;
    if (runsOnce(manifest)) manifest.metadata.name = shorten(`${manifest.metadata.name}-upgrade`);
    return runsOnce(manifest);
  });
  return { kept, added };
}

/** A workload that waits for an upgrade does so for what the chart then finds in the cluster, such as a node port. */
function requireWhole(added: Render, online: readonly Reader[], installed: Render): void {
  const workload = added.find(({ manifest }) => podSpecOf(manifest) && !runsOnce(manifest));
  const inChart = (path: string): string => path.slice(path.lastIndexOf('templates/'));
  const rendered = new Set(installed.map(({ source }) => inChart(source)));
  const missing = online.find(({ path, text }) => /^kind:/m.test(text) && !rendered.has(inChart(path)));
  if (!workload || !missing) return;
  throw new SlipwayError(
    `the chart makes ${labelOf(workload.manifest)} only in an upgrade, for which ${inChart(missing.path)} needs the cluster`,
    'set the values that it would look up, or install the chart with a HelmRelease under Flux',
  );
}

/** Names may be random, so they count only where `others` has fewer objects of a role. */
function lacking(objects: Render, others: Render): Set<SourcedObject> {
  const [own, theirs] = [groupBy(objects, roleOf), groupBy(others, roleOf)];
  return new Set(
    [...own].flatMap(([role, group]) => {
      const names = (theirs.get(role) ?? []).map(({ manifest }) => manifest.metadata.name);
      return group.length > names.length ? group.filter(({ manifest }) => !names.includes(manifest.metadata.name)) : [];
    }),
  );
}

/** A job with another command is another job. */
function roleOf({ source, manifest }: SourcedObject): string {
  const containers = runsOnce(manifest) ? listAt(podSpecOf(manifest), 'containers') : [];
  const commands = containers.map(({ command, args }) => [command, args]);
  return JSON.stringify([source, manifest.kind, eventsOf(manifest).filter(isForUpgrade), commands]);
}

function isForUpgrade(event: string): boolean {
  return event.endsWith('-upgrade');
}

function isUpgradeHook(manifest: Manifest): boolean {
  const events = eventsOf(manifest);
  return events.some(isForUpgrade) && !events.some((event) => event.endsWith('-install'));
}

/** False for a hook that is left with none. */
function keepEvents(manifest: Manifest, isKept: (event: string) => boolean): boolean {
  const events = eventsOf(manifest);
  if (events.length > 0) annotate(manifest, HOOK, events.filter(isKept).join(','));
  return events.length === 0 || events.some(isKept);
}
