// `helm template` always renders revision 1. This finds the pods that Helm would make anew for each revision.
import { isUtf8 } from 'node:buffer';
import { groupBy } from '../../base/collections';
import { runsOnce } from '../../base/hooks';
import { podTemplateOf } from '../../base/pods';
import { unlessRefused } from '../../base/problems';
import type { SourcedObject } from '../manifests/objects';
import { cached } from './cache';
import { allFilesOf, type Chart, onDisk } from './chart';
import { eachField, mapStrings, stringsIn } from './fields';
import { releaseField } from './functions';
import { isIdleHook } from './hooks';
import { findHelm } from './program';
import type { Release } from './template';
import { renderRollout } from './upgrade';

const FIELD = 'Release.Revision';
const REVISION = releaseField('Revision');

/** Indexes in the chart's plan. */
export function objectsPerRevision(chart: Chart, release: Release): number[] {
  return cached(['revision', findHelm().version, chart.digest, release], () => compareRevisions(chart, release));
}

function compareRevisions(chart: Chart, release: Release): number[] {
  const files = allFilesOf(chart);
  const readers = [...files].filter(
    ([path, text]) => text.includes(FIELD) && isUtf8(text) && !/(\.md|NOTES\.txt)$/.test(path),
  );
  if (readers.length === 0 && !stringsIn(release.values).some((text) => text.includes(FIELD))) return [];
  const revise = (text: string): string => text.replace(REVISION, '2');
  const revised = new Map([
    ...files,
    ...readers.map(([path, text]) => [path, Buffer.from(revise(text.toString()))] as const),
  ]);
  const render = (source: Pick<Chart, 'path' | 'files'>, values = release.values): SourcedObject[] =>
    onDisk(source, (path) => renderRollout(path, { ...release, values })).filter(
      ({ manifest }) => !isIdleHook(manifest),
    );
  const first = render(chart);
  const second = unlessRefused(() => render({ files: revised }, mapStrings(release.values, revise))) ?? [];
  // What also differs between two renders of one revision is random.
  const again = render(chart);
  const keyOf = ({ source, manifest }: SourcedObject): string => `${source} ${manifest.kind}`;
  const [firsts, seconds] = [groupBy(first, keyOf), groupBy(second, keyOf)];
  return first.flatMap((object, index) => {
    const [peers, others] = [firsts.get(keyOf(object))!, seconds.get(keyOf(object))];
    if (others?.length !== peers.length || !podTemplateOf(object.manifest)) return [];
    const versions = [object, again[index] ?? object, others[peers.indexOf(object)]!].map(({ manifest }) => {
      const pods = podTemplateOf(manifest);
      return { name: runsOnce(manifest) && manifest.metadata.name, pods: pods === manifest ? manifest.spec : pods };
    });
    let follows = false;
    eachField(versions, (_, fields) => {
      const [one, same, next] = fields.map((field) => JSON.stringify(field));
      follows ||= one === same && one !== next;
    });
    return follows ? index : [];
  });
}
