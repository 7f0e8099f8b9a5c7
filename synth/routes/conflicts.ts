// Faults of a host that only its finished objects show.
import { groupBy } from '../../base/collections';
import { labelOf, listAt, type Manifest } from '../../base/manifest';
import { pathOf } from '../../tree/paths';
import { findingOn, type Item } from '../model';
import { silenceable } from '../silenceable';
import { classOf, type Entry, guardLost } from './entries';
import type { FinalRoutes } from './final';
import { compareMeant, type Decision, type Row } from './hosts';
import { asPrefix } from './paths';

const NOUNS = { authentication: 'authentication', allowList: 'allow-list' };

function describe({ manifest, owner }: Item): string {
  return `${labelOf(manifest)} of ${pathOf(owner)}`;
}

/** Routes have checked their claims against each other, but not against what others wrote. */
export function checkClaims(routes: FinalRoutes): void {
  if (routes.items.every((item) => routes.isOurs(item))) return;
  const claims = new Map<string, { item: Item; entry: Entry }[]>();
  const reported = new Set<string>();
  for (const item of routes.items) {
    for (const entry of routes.entriesOf(item)) {
      const { match } = entry;
      if (!match || match.partial) continue;
      for (const host of entry.hosts.filter((name) => name !== '*')) {
        const place = host + (match.exact ? match.path : asPrefix(match.path));
        const key = `${place} ${Boolean(match.exact)}`;
        const earlier = claims.get(key) ?? [];
        const other = earlier.find(
          (each) =>
            each.item !== item &&
            !(routes.isOurs(each.item) && routes.isOurs(item)) &&
            meet(parentsOf(each.item.manifest), parentsOf(item.manifest)) &&
            meet(each.entry.listeners, entry.listeners),
        )?.item;
        claims.set(key, [...earlier, { item, entry }]);
        const cause = other && `${labelOf(item.manifest)} routes ${place}, as does ${describe(other)}`;
        if (!cause || reported.has(cause)) continue;
        reported.add(cause);
        const severity = item.traits.imported && other.traits.imported ? 'warning' : 'error';
        const fix = 'remove one of the two, or give it another host or path';
        routes.cluster.findings.push(silenceable(findingOn(item, { rule: 'route-conflict', severity, cause, fix })));
      }
    }
  }
}

/** An empty list stands for all names. */
export function meet(first: readonly string[] = [], second: readonly string[] = []): boolean {
  return first.length === 0 || second.length === 0 || first.some((name) => second.includes(name));
}

function parentsOf(manifest: Manifest): string[] {
  const named = classOf(manifest);
  return named ? [named] : listAt(manifest, 'spec', 'parentRefs').map(({ name }) => `Gateway/${String(name)}`);
}

export interface Detour extends Decision {
  readonly taker: Row;
}

/** The requests of a host that may go to another entry than the one that is meant, where that matters. */
export function detoursOf(routes: FinalRoutes, host: string): Detour[] {
  if (routes.hosts.rowsOf(host).length < 2) return [];
  return routes.hosts.decide(host).flatMap((decision) => {
    const { meant } = decision;
    const strays = (taker: Row): boolean => {
      const order = compareMeant(taker, meant);
      if (taker === meant || taker.balancer !== meant.balancer || (taker.match.partial && order < 0)) return false;
      const isOurs = [taker, meant].some(({ manifest }) => routes.isOurs(routes.itemOf(manifest)));
      // Among objects that others wrote, a narrow way round a guard is their design.
      if (!isOurs && (taker.match.partial || taker.manifest === meant.manifest)) return false;
      return guardLost(meant, taker) !== undefined || (isOurs && order !== 0);
    };
    return decision.takers.filter(strays).map((taker) => ({ ...decision, taker }));
  });
}

export function checkHosts(routes: FinalRoutes): void {
  for (const host of routes.hosts.names) {
    if (routes.hosts.rowsOf(host).length < 2) continue;
    checkBalancers(routes, host);
    const seen = new Set<string>();
    for (const { path, meant, taker } of detoursOf(routes, host)) {
      const [item, other] = [routes.itemOf(meant.manifest), routes.itemOf(taker.manifest)];
      const lost = guardLost(meant, taker);
      const pair = [describe(item), describe(other), lost?.kind].join();
      if (seen.has(pair)) continue;
      seen.add(pair);
      const finding = findingOn(item, {
        rule: lost ? 'route-protection' : 'route-conflict',
        severity: lost ? 'error' : 'warning',
        cause:
          `${host}${path} is meant for ${labelOf(meant.manifest)}, but the controller may give it to ` +
          `${taker.host}${taker.match.path} in ${describe(other)}${lost ? `, which lacks its ${NOUNS[lost.kind]}` : ''}`,
        fix: `give the two ${lost ? 'the same guards, or ' : ''}hosts or paths that do not overlap`,
      });
      // A pattern is not run, so the user may know that it never matches.
      routes.cluster.findings.push(taker.match.partial ? silenceable(finding) : finding);
    }
  }
}

/** DNS gives a host one address. Routes have checked that among themselves. */
function checkBalancers(routes: FinalRoutes, host: string): void {
  const rows = routes.hosts.rowsOf(host).filter((row) => row.balancer && row.host === host && host !== '*');
  for (const [first, ...rest] of groupBy(rows, ({ server }) => server).values()) {
    const second = rest.find(({ balancer }) => balancer !== first!.balancer);
    const pair = second && [first!, second].map(({ manifest }) => routes.itemOf(manifest));
    if (!pair || pair.every((item) => routes.isOurs(item))) continue;
    routes.report(pair[0]!, {
      rule: 'route-conflict',
      severity: pair.some((item) => routes.isOurs(item)) ? 'error' : 'warning',
      cause: `${host} has one load balancer for ${labelOf(first!.manifest)}, and another for ${describe(pair[1]!)}`,
      fix: 'put all its paths on one load balancer, or give one of the two another host',
    });
  }
}
