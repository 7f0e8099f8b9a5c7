// A host as a whole: which entry is meant for a request, and which ones its controller may give it to.
import { addTo, groupBy } from '../../base/collections';
import type { Manifest } from '../../base/manifest';
import { compareText } from '../../base/names';
import type { Entry, Reading } from './entries';
import { asPrefix, type PathMatch, takes } from './paths';
import { entriesOf } from './read';

/** An entry, for one of its hosts. */
export interface Row extends Entry {
  readonly manifest: Manifest;
  readonly host: string;
  readonly match: PathMatch;
  readonly server: string;
}

export interface Decision {
  readonly path: string;
  /** The nearest host, then an exact path, then the longest. */
  readonly meant: Row;
  /** More than one where the controller's choice is open, or depends on more than the path. */
  readonly takers: readonly Row[];
}

type Order = readonly (number | string)[];

export class Hosts {
  private readonly byHost = new Map<string, Row[]>();
  private readonly hasWildcards: boolean;

  constructor(
    manifests: readonly Manifest[],
    reading: Reading,
    read = (manifest: Manifest): readonly Entry[] => entriesOf(manifest, reading),
  ) {
    for (const manifest of manifests) {
      for (const entry of read(manifest)) {
        const { match } = entry;
        if (!match) continue;
        const serving = reading.servingOf(manifest);
        const server = entry.server ?? `${serving?.driver.title}/${serving?.ingressClass}`;
        for (const host of entry.hosts)
          addTo(this.byHost, host, Object.assign({ manifest, host }, entry, { match, server }));
      }
    }
    this.hasWildcards = [...this.byHost.keys()].some((host) => host.startsWith('*'));
  }

  get names(): string[] {
    return [...this.byHost.keys()].sort();
  }

  /** The host's own rows, then those of the wildcards that cover it. */
  rowsOf(host: string): readonly Row[] {
    if (!this.hasWildcards) return this.byHost.get(host) ?? [];
    const labels = host.split('.');
    const names = [host, ...labels.map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))];
    return [...new Set(names)].flatMap((name) => this.byHost.get(name) ?? []);
  }

  /** One decision for each path, controller and entry point that has an answer. */
  decide(host: string, paths = samplePaths(this.rowsOf(host))): Decision[] {
    return [...groupBy(this.rowsOf(host), ({ server }) => server).values()].flatMap((rows) => {
      const named = new Set(rows.flatMap(({ listeners = [] }) => listeners));
      const groups = [...named].map((name) =>
        rows.filter(({ listeners }) => !listeners?.length || listeners.includes(name)),
      );
      return (groups.length > 0 ? groups : [rows]).flatMap((group) => decideAmong(group, paths));
    });
  }
}

/** Between them, these reach every region that the rows' paths mark out. */
export function samplePaths(rows: readonly Row[]): string[] {
  const around = (path: string): string[] => (path.endsWith('/') ? [`${path}x`] : [`${path}/x`, `${path}x`]);
  return [...new Set(rows.flatMap(({ match: { path } }) => [path, ...around(path)]))].sort();
}

function decideAmong(rows: readonly Row[], paths: readonly string[]): Decision[] {
  const byStem = groupBy(rows, ({ match }) => asPrefix(match.path).toLowerCase());
  return paths.flatMap((path) => {
    const folded = path.toLowerCase();
    const near = Array.from(folded, (_, end) => byStem.get(folded.slice(0, end + 1)) ?? []).flat();
    const [meant] = near
      .filter(({ match }) => !match.partial && takes(match, path))
      .sort((a, b) => compareMeant(a, b) || b.guards.length - a.guards.length);
    if (!meant) return [];
    const fitting = near
      .filter(({ match, actual = [match], ignoresCase }) =>
        actual.some((each) =>
          ignoresCase ? takes({ ...each, path: each.path.toLowerCase() }, folded) : takes(each, path),
        ),
      )
      .sort((a, b) => compare(actualOrder(a), actualOrder(b)));
    const sure = fitting.find(({ match }) => !match.partial);
    return { path, meant, takers: fitting.filter((row) => !sure || compare(actualOrder(row), actualOrder(sure)) <= 0) };
  });
}

/** Below zero if `a` is meant to come before `b`. */
export function compareMeant(a: Row, b: Row): number {
  return compare(meantOrder(a), meantOrder(b));
}

function meantOrder({ host, match }: Row): Order {
  return [host.startsWith('*') ? -host.length : -1000, match.exact ? 0 : 1, -match.path.length];
}

function actualOrder(row: Row): Order {
  return row.precedence ?? (row.patternLength ? [meantOrder(row)[0]!, 1, -row.patternLength] : meantOrder(row));
}

function compare(a: Order, b: Order): number {
  const index = a.findIndex((value, place) => value !== b[place]);
  const [first, second] = [a[index], b[index]];
  return typeof first === 'number' && typeof second === 'number'
    ? first - second
    : compareText(String(first), String(second));
}
