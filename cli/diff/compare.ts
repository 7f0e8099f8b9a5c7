// From two sets of files to a report. It reads nothing else.
import { labelOf } from '../../base/manifest';
import { compareText } from '../../base/names';
import type { UpdateContext } from '../../synth/check/settings';
import { KUSTOMIZATION_FILE } from '../../synth/output/serialize';
import type { Base, Files } from './base';
import { Comparison } from './comparison';
import { compareObjects } from './fields';
import { dataHazards } from './hazards/data';
import { hostHazards } from './hazards/hosts';
import { moveHazards } from './hazards/moves';
import { refusals } from './hazards/refused';
import { releaseHazards } from './hazards/releases';
import { replicaHazards } from './hazards/replicas';
import { secretHazards } from './hazards/secrets';
import {
  type FileChange,
  type Finding,
  type Hazard,
  HAZARD_RULES,
  type ObjectChange,
  type Report,
  REPORT_VERSION,
} from './report';
import { restartsIn } from './restarts';
import { folderOf, isObjectFile, Snapshot } from './snapshot';

const RULES: readonly ((comparison: Comparison, context?: UpdateContext) => Finding[])[] = [
  dataHazards,
  releaseHazards,
  refusals,
  moveHazards,
  replicaHazards,
  secretHazards,
  hostHazards,
];
const RULE_ORDER = Object.keys(HAZARD_RULES);

export interface CompareOptions {
  /** How messages call the base. */
  readonly name: string;
  /** @default - those of both sides */
  readonly clusters?: readonly string[];
  /** Ids of hazards. */
  readonly acknowledged?: ReadonlySet<string>;
  /** By cluster. Without one, custom kinds are judged by the rules that come with Slipway. */
  readonly contexts?: ReadonlyMap<string, UpdateContext>;
  /** Hazards that the output does not show, each with its cluster. */
  readonly further?: readonly (readonly [string, Finding])[];
}

export function compare(
  base: Base,
  files: Files,
  { name, clusters, acknowledged, contexts, further = [] }: CompareOptions,
): Report {
  const names = new Set(clusters ?? [...base.files.keys(), ...files.keys()].map(folderOf));
  const compared = [...names].sort().map((cluster) => ({
    cluster,
    comparison: new Comparison(new Snapshot(base.files, cluster, `${name}:`), new Snapshot(files, cluster)),
  }));
  const hazards = compared.flatMap(({ cluster, comparison }) =>
    RULES.flatMap((rule) => rule(comparison, contexts?.get(cluster))).map((finding) =>
      hazardOf(cluster, finding, acknowledged),
    ),
  );
  hazards.push(...further.map(([cluster, finding]) => hazardOf(cluster, finding, acknowledged)));
  return {
    version: REPORT_VERSION,
    base: name,
    commit: base.commit,
    emptyBase: base.files.size === 0,
    hazards: hazards.sort((a, b) => RULE_ORDER.indexOf(a.rule) - RULE_ORDER.indexOf(b.rule) || compareText(a.id, b.id)),
    restarts: compared.flatMap(({ cluster, comparison }) =>
      restartsIn(comparison).map((restart) => ({ cluster, ...restart })),
    ),
    changes: compared.flatMap(({ cluster, comparison }) => changesIn(cluster, comparison)),
    files: compared.flatMap(({ cluster, comparison }) => otherFilesIn(cluster, comparison)),
  };
}

function hazardOf(cluster: string, { detail, ...finding }: Finding, acknowledged?: ReadonlySet<string>): Hazard {
  // An id needs no quotes in a shell or in YAML.
  const id = [cluster, finding.rule, finding.subject, ...(detail ? [detail] : [])]
    .join('/')
    .replace(/[^\w./@-]/gu, (character) => `%${Buffer.from(character).toString('hex')}`);
  return {
    id,
    cluster,
    ...finding,
    blocking: HAZARD_RULES[finding.rule],
    acknowledged: acknowledged?.has(id) ?? false,
  };
}

function changesIn(cluster: string, { pairs }: Comparison): ObjectChange[] {
  const changes = pairs.flatMap(({ before, after }): ObjectChange[] => {
    const { manifest, folder: unit } = (after ?? before)!;
    const head = { cluster, unit, object: labelOf(manifest) };
    const fields = compareObjects(before?.manifest, after?.manifest);
    if (!before || !after) return [{ ...head, change: after ? 'added' : 'removed', fields }];
    if (before.folder !== unit) return [{ ...head, change: 'moved', fromUnit: before.folder, fields }];
    return fields.length > 0 ? [{ ...head, change: 'changed', fields }] : [];
  });
  return changes.sort((a, b) => compareText(a.unit, b.unit) || compareText(a.object, b.object));
}

function otherFilesIn(cluster: string, { before, after }: Comparison): FileChange[] {
  return [...new Set([...before.files.keys(), ...after.files.keys()])]
    .filter((path) => !isObjectFile(path) && !path.endsWith(`/${KUSTOMIZATION_FILE}`))
    .filter((path) => before.files.get(path) !== after.files.get(path))
    .sort()
    .map((path) => ({
      path: `${cluster}/${path}`,
      change: !before.files.has(path) ? 'added' : after.files.has(path) ? 'changed' : 'removed',
    }));
}
