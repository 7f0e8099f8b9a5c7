// Git does not know an install from an upgrade, so a rollout is an install that an upgrade to the same version follows.
// `helm template --is-upgrade` cannot show that upgrade, since many charts then ask the cluster for their passwords.
// A copy of the chart does, in which only the templates that need no cluster take it for an upgrade.
import { groupBy } from '../../base/collections';
import { runsOnce } from '../../base/hooks';
import { annotate, identityOf, labelOf, listAt, type Manifest } from '../../base/manifest';
import { shorten } from '../../base/names';
import { podSpecOf } from '../../base/pods';
import { orRefusal, SlipwayError, unlessRefused } from '../../base/problems';
import type { Files } from '../archive';
import type { SourcedObject } from '../manifests/objects';
import { allFilesOf, onDisk, openChart } from './chart';
import { isTemplate, releaseField } from './functions';
import { eventsOf, HOOK } from './hooks';
import { type Release, type Render, template } from './template';

const OCCASION = releaseField('Is(?:Install|Upgrade)');
const MAKES_JOB = /^kind: *["']?(Job|Pod)\b/m;
const NEEDS_CLUSTER = /\b(lookup|fail|required)\b/;

/** A template that tells an install from an upgrade. */
interface Reader {
  readonly path: string;
  readonly text: string;
}

/** As `template`, followed by the objects that the chart makes only in an upgrade. */
export function renderRollout(path: string, release: Release, timeZone?: string): SourcedObject[] {
  const installed = template(path, release, timeZone);
  const files = allFilesOf(openChart(path, release.name));
  const readers = [...files]
    .filter(([name, content]) => isTemplate(name) && !name.endsWith('NOTES.txt') && content.includes('.Release.Is'))
    .map(([name, content]): Reader => ({ path: name, text: content.toString() }));
  const jobs = readers.filter(({ text }) => MAKES_JOB.test(text));
  const offline = readers.filter((reader) => jobs.includes(reader) || !NEEDS_CLUSTER.test(reader.text));
  if (offline.length === 0) return installed;
  const upgrade = (chosen: readonly Reader[]): SourcedObject[] =>
    onDisk({ files: asUpgrade(files, chosen) }, (copy) => template(copy, release, timeZone));
  const upgraded = unlessRefused(() => upgrade(offline)) ?? orRefusal(() => upgrade(jobs));
  if (upgraded instanceof SlipwayError)
    throw new SlipwayError(
      `for its jobs of an upgrade, ${upgraded.reason}`,
      `${upgraded.fix}; or use a HelmRelease under Flux`,
    );
  const { kept, added } = compare(installed, upgraded);
  const online = readers.filter((reader) => !offline.includes(reader));
  requireWhole(added, online, installed);
  return [...kept, ...added];
}

function asUpgrade(files: Files, readers: readonly Reader[]): Files {
  const copy = new Map(files);
  for (const { path, text } of readers)
    copy.set(path, Buffer.from(text.replace(OCCASION, (field) => String(field.endsWith('Upgrade')))));
  return copy;
}

/** Leaves each hook with the events at which the chart makes it. */
function compare(installed: Render, upgraded: Render): { kept: Render; added: Render } {
  const notInUpgrade = lacking(installed, upgraded);
  const notInInstall = lacking(upgraded, installed);
  const kept = installed.filter(
    (object) => !notInUpgrade.has(object) || keepEvents(object.manifest, (event) => !isForUpgrade(event)),
  );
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

/** False for a hook that is left with none. */
function keepEvents(manifest: Manifest, isKept: (event: string) => boolean): boolean {
  const events = eventsOf(manifest);
  if (events.length > 0) annotate(manifest, HOOK, events.filter(isKept).join(','));
  return events.length === 0 || events.some(isKept);
}
