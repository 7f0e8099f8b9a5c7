// The images that a change brings to a cluster, and the platforms on which they must run.
import { groupBy } from '../../base/collections';
import { type Fields, labelOf, listAt, type Manifest, textAt, valueAt } from '../../base/manifest';
import { podSpecOf } from '../../base/pods';
import type { Inventory } from '../../synth/images/inventory';
import type { Files } from '../diff/base';
import { pairsOf, Snapshot } from '../diff/snapshot';

export interface Introduced {
  readonly cluster: string;
  /** As the cluster pulls it. */
  readonly image: string;
  readonly mirrored: boolean;
  /** Such as `linux/amd64`. */
  readonly platforms: readonly string[];
  readonly objects: readonly string[];
}

const [ARCHITECTURE, SYSTEM] = ['kubernetes.io/arch', 'kubernetes.io/os'];

export function introducedIn(
  cluster: string,
  { images }: Inventory,
  architectures: readonly string[],
  before: Files,
  after: Files,
): Introduced[] {
  const pairs = pairsOf(new Snapshot(before, cluster), new Snapshot(after, cluster)).filter((pair) => pair.after);
  const changed = new Map(pairs.map((pair) => [labelOf(pair.after!.manifest), pair]));
  const needs = images.flatMap(({ image, mirrored, local, users }) =>
    (local ? [] : users).flatMap(({ object }) => {
      const pair = changed.get(object);
      if (!pair) return [];
      const old = pair.before?.manifest;
      const proven = old && JSON.stringify(old).includes(`"${image}"`) ? platformsOf(old, architectures) : [];
      const platforms = platformsOf(pair.after!.manifest, architectures);
      return platforms.every((platform) => proven.includes(platform)) ? [] : { image, mirrored, object, platforms };
    }),
  );
  return [...groupBy(needs, ({ image }) => image)].map(([image, group]) => ({
    cluster,
    image,
    mirrored: group[0]!.mirrored,
    platforms: [...new Set(group.flatMap(({ platforms }) => platforms))].sort(),
    objects: [...new Set(group.map(({ object }) => object))].sort(),
  }));
}

/** Those of the cluster's nodes that the pod may land on. A pod that asks for another knows of nodes that have it. */
function platformsOf(manifest: Manifest, architectures: readonly string[]): string[] {
  const spec = podSpecOf(manifest);
  const system = textAt(spec, 'os', 'name') ?? textAt(spec, 'nodeSelector', SYSTEM) ?? 'linux';
  const selected = textAt(spec, 'nodeSelector', ARCHITECTURE);
  const required = valueAt(spec, 'affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution');
  const terms = listAt(required, 'nodeSelectorTerms').map((term) =>
    listAt(term, 'matchExpressions').filter(({ key }) => key === ARCHITECTURE),
  );
  const valuesOf = ({ values }: { values?: unknown }): string[] => (Array.isArray(values) ? values.map(String) : []);
  const allows = (rule: Fields, architecture: string): boolean =>
    !/^(Not)?In$/.test(String(rule.operator)) || valuesOf(rule).includes(architecture) === (rule.operator === 'In');
  const admits = (architecture: string): boolean =>
    terms.length === 0 || terms.some((term) => term.every((rule) => allows(rule, architecture)));
  const candidates = selected
    ? [[selected]]
    : [architectures, terms.flat().flatMap(valuesOf)].map((list) => list.filter(admits));
  return (candidates.find((list) => list.length > 0) ?? architectures).map(
    (architecture) => `${system}/${architecture}`,
  );
}
