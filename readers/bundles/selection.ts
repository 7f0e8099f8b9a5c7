// Which releases are installed, in what order, and which of them a name means.
import { closest } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import type { Contents, Release } from './model';

export interface Ordered {
  readonly release: Release;
  /** The enabled releases that must be ready first. */
  readonly after: readonly Release[];
  /** The length of the longest chain before it. */
  readonly depth: number;
}

/** A chart that is released in several namespaces means all its releases. `where` says who asks. */
export function releasesNamed(name: string, where: string, { releases, unreleased }: Contents): Release[] {
  const found = releases.filter(({ names }) => names.includes(name));
  if (found.length > 0) return found;
  if (unreleased.includes(name)) {
    const fix = "remove the name; a subchart's values go under its name in those of the chart that holds it";
    throw new SlipwayError(`${where} names '${name}', which is in no group of the manifest`, fix);
  }
  const guess = closest(
    name,
    releases.flatMap(({ names }) => names),
  );
  const known = [...new Set(releases.map(({ names }) => names[0]))].join(', ');
  throw new SlipwayError(
    `${where} names '${name}', which the bundle does not release`,
    guess ? `did you mean '${guess}'?` : `name one of ${known}`,
  );
}

/** The enabled releases, each after those that it waits for. The order through a disabled one holds. */
export function inOrder(releases: readonly Release[], disabled: ReadonlySet<Release>): Ordered[] {
  const byId = new Map(releases.map((release) => [release.id, release]));
  const done = new Map<Release, Ordered>();
  const visit = (release: Release, trail: readonly Release[]): Ordered => {
    const known = done.get(release);
    if (known) return known;
    if (trail.includes(release)) {
      const cycle = [...trail.slice(trail.indexOf(release)), release].map(({ id }) => id).join(' -> ');
      throw new SlipwayError(`releases wait for each other: ${cycle}`, 'remove one dependsOn', release.source);
    }
    const earlier = release.after.map((id) => visit(byId.get(id)!, [...trail, release]));
    const after = [...new Set(earlier.flatMap((one) => (disabled.has(one.release) ? one.after : [one.release])))];
    const ordered = { release, after, depth: Math.max(0, ...after.map((one) => done.get(one)!.depth + 1)) };
    done.set(release, ordered);
    return ordered;
  };
  for (const release of releases) visit(release, []);
  return [...done.values()].filter(({ release }) => !disabled.has(release));
}
