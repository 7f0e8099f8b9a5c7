// Ingresses that others wrote, made to mean on Traefik what their paths say.
import { addTo } from '../../../../base/collections';
import { type Fields, fieldsAt, listAt, textAt, valueAt } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import type { ClusterModel, Item } from '../../../model';
import { partFor } from '../../emit';
import { annotationOf } from '../../entries';
import type { FinalRoutes } from '../../final';
import { asPrefix, type PathMatch } from '../../paths';
import { type Annotations, isWildcard } from '../../plan';
import { TRAEFIK_PREFIX } from './read';
import { priorityOf } from './write';

export const PRIORITY = `${TRAEFIK_PREFIX}router.priority`;
/** Only one Ingress may ask cert-manager for a Secret. */
const ASKS_FOR_CERTIFICATE = /(^|\.)cert-manager\.io\/|^kubernetes\.io\/tls-acme$/;

/** What becomes of one path. */
export interface Reshaped {
  readonly paths: readonly Fields[];
  readonly match: PathMatch;
  readonly annotations?: Annotations;
}

/** Annotations hold for a whole Ingress, so each path gets one. The first keeps the name. */
export function splitByPath(
  routes: FinalRoutes,
  item: Item,
  reshape: (fields: Fields, name: string) => Reshaped,
): void {
  const original = structuredClone(item.manifest);
  const spec = fieldsAt(original, 'spec') ?? {};
  const groups = new Map<string, { host: string | undefined; fields: Fields }[]>();
  for (const rule of listAt(spec, 'rules')) {
    const host = textAt(rule, 'host') || undefined;
    for (const fields of listAt(rule, 'http', 'paths')) {
      const reach = !host ? 'any' : isWildcard(host) ? 'wildcard' : '';
      const key = [textAt(fields, 'path') ?? '/', fields.pathType === 'Exact' && 'exact', reach]
        .filter(Boolean)
        .join(' ');
      addTo(groups, key, { host, fields });
    }
  }
  [...groups].forEach(([key, members], index) => {
    const name = index === 0 ? original.metadata.name : shorten(`${original.metadata.name}-${partFor(key)}`);
    const { paths, match, annotations: more } = reshape(members[0]!.fields, name);
    const rules = members.map(({ host, fields: { backend } }) => ({
      ...(host && { host }),
      http: { paths: paths.map((path) => ({ ...path, backend: structuredClone(backend) })) },
    }));
    const hosts = members.flatMap(({ host }) => host ?? []);
    const priority = priorityFor(routes.cluster, match, hosts, key.length);
    const all = Object.entries({ [PRIORITY]: priority?.toString(), ...original.metadata.annotations, ...more });
    const kept = all.filter(([own, value]) => value !== undefined && (index === 0 || !ASKS_FOR_CERTIFICATE.test(own)));
    const metadata = {
      ...structuredClone(original.metadata),
      name,
      annotations: Object.fromEntries(kept) as Record<string, string>,
    };
    const { defaultBackend, ...shared } = structuredClone(spec);
    const ownSpec = { ...shared, ...(index === 0 && defaultBackend ? { defaultBackend } : {}), rules };
    if (index > 0) routes.add(item, original.apiVersion, original.kind, metadata, ownSpec);
    else Object.assign(item.manifest, { metadata, spec: ownSpec });
  });
  routes.changed();
}

/** Gives each path its place among the host's others, and a prefix its boundary. False if it has a priority already. */
export function rankPaths(routes: FinalRoutes, item: Item): boolean {
  const { manifest } = item;
  const isRanked = annotationOf(manifest, PRIORITY) || annotationOf(manifest, `${TRAEFIK_PREFIX}router.pathmatcher`);
  if (manifest.kind !== 'Ingress' || routes.isOurs(item) || isRanked) return false;
  splitByPath(routes, item, ({ path: given, pathType }) => {
    const text = typeof given === 'string' && given ? given : '/';
    const path = asPrefix(text);
    if (pathType !== 'Prefix' || path === '/') {
      return {
        paths: [{ path: text, pathType }],
        match: { path: text, exact: pathType === 'Exact', loose: pathType !== 'Exact' && text !== '/' },
      };
    }
    return {
      paths: [
        { path, pathType: 'Exact' },
        { path: `${path}/`, pathType },
      ],
      match: { path },
    };
  });
  return true;
}

/** On the scale of the host's other routes: that of HTTPRoutes if it has any, or else ours. */
function priorityFor(cluster: ClusterModel, match: PathMatch, hosts: string[], length: number): number | undefined {
  const [first] = hosts;
  if (!first) return undefined;
  const isRoot = match.path === '/' && !match.exact && !match.partial;
  const isVague = !isRoot && (match.loose || match.partial);
  if (hosts.some((host) => cluster.once(gatewayHosts).has(host))) {
    return first.length + (isRoot ? 1 : match.exact ? 100_000 : 10_000 + 100 * match.path.length - (isVague ? 50 : 0));
  }
  if (isWildcard(first)) return priorityOf(match, true);
  if (isRoot) return 26 + first.length;
  // Below a whole prefix of its depth; among themselves, the longest wins, as on ingress-nginx.
  return (priorityOf(match, false) ?? 1000) + (isVague ? Math.min(length, 399) - 400 : 0);
}

function gatewayHosts({ items }: ClusterModel): Set<unknown> {
  return new Set(
    items.flatMap(({ manifest }) => (manifest.kind === 'HTTPRoute' ? valueAt(manifest, 'spec', 'hostnames') : [])),
  );
}
