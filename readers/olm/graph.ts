// The upgrade graph of one channel.

export interface Entry {
  readonly name: string;
  readonly replaces?: string;
  readonly skips?: readonly string[];
  readonly skipRange?: string;
}

/** The entries that no entry replaces or skips. A sound channel has exactly one. */
export function headsOf(entries: readonly Entry[]): Entry[] {
  const superseded = new Set(entries.flatMap(({ replaces, skips = [] }) => [replaces, ...skips]));
  return entries.filter(({ name }) => !superseded.has(name));
}

/** What opm has against a graph, as a cause and a fix. */
export function graphFault(entries: readonly Entry[]): [cause: string, fix: string] | undefined {
  if (entries.length === 0) return ['is empty', 'give it an entry, or remove it'];
  const names = (some: readonly Entry[]): string => some.map(({ name }) => name).join(', ');
  const [head, ...rivals] = headsOf(entries);
  if (!head) {
    return [
      `has no head: each of ${names(entries)} is replaced or skipped, so they form a cycle`,
      'remove the replaces or skips that points at the newest bundle',
    ];
  }
  if (rivals.length > 0) {
    return [
      `has several heads: ${names([head, ...rivals])}`,
      'make each newer bundle replace or skip the one before it',
    ];
  }
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const skipped = new Set(entries.flatMap(({ skips = [] }) => skips));
  const chain = new Set([head.name]);
  // As in opm, the chain ends at a skipped bundle, and may end at one that the catalog lacks.
  for (let next = head.replaces; next && !skipped.has(next); next = byName.get(next)?.replaces) {
    if (chain.has(next)) {
      return [`has a replaces cycle: ${[...chain, next].join(' -> ')}`, 'make each bundle replace an older one'];
    }
    chain.add(next);
  }
  const stranded = entries.filter(({ name }) => !chain.has(name) && !skipped.has(name));
  if (stranded.length === 0) return undefined;
  return [
    `has stranded bundles, with no upgrade path to ${head.name}: ${names(stranded)}`,
    'replace or skip them from a bundle on that path, or remove them',
  ];
}

/** The entries of `starts`, and all that `edges` leads to from them. */
export function reachable(
  all: readonly Entry[],
  starts: readonly string[],
  edges: (entry: Entry) => readonly (string | undefined)[],
): Entry[] {
  const byName = new Map(all.map((entry) => [entry.name, entry]));
  const found = new Set(starts);
  for (const name of found) {
    const entry = byName.get(name);
    for (const next of entry ? edges(entry) : []) if (next) found.add(next);
  }
  return all.filter(({ name }) => found.has(name));
}
