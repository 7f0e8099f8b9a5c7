import { type Fields, listAt, type Manifest, textAt, valueAt } from '../../../../base/manifest';
import { asking, type Entry, guardsBehind, type Reading, referenced } from '../../entries';
import { asPrefix, type PathMatch, readPattern } from '../../paths';
import { traefik } from '../traefik';
import { ENTRY_POINTS } from '../traefik/middlewares';
import { middlewareKey } from '../traefik/read';

export function readGateway(manifest: Manifest, namespace: string, reading: Reading): Entry[] {
  const named = valueAt(manifest, 'spec', 'hostnames');
  const any = manifest.kind === 'TCPRoute' || manifest.kind === 'UDPRoute' ? [] : ['*'];
  const hosts = Array.isArray(named) && named.length > 0 ? named.map(String) : any;
  const parents = listAt(manifest, 'spec', 'parentRefs');
  const ingressClass = reading.servingOf(manifest)?.ingressClass;
  const onTraefik = ingressClass === traefik.defaultClass;
  // The listeners that routes add for their certificates share the port of `https`.
  const sections = parents.map((to) => textAt(to, 'sectionName')?.replace(/^https-.+-[\da-f]{4}$/, 'https'));
  // On Traefik, they compete with the Ingresses of the entry point that has their port.
  const listeners = sections.every((name) => name !== undefined)
    ? sections.map((name) => (onTraefik && (name === 'http' || name === 'https') ? ENTRY_POINTS[name] : name))
    : [];
  const server = onTraefik
    ? `${traefik.title}/${ingressClass}`
    : parents.map((to) => `${textAt(to, 'namespace') ?? namespace}/${textAt(to, 'name')}`)[0];
  const longestHost = Math.max(0, ...hosts.map((host) => (host === '*' ? 0 : host.length)));
  const rules = listAt(manifest, 'spec', 'rules');
  return rules.flatMap((rule, index) => {
    if (listAt(rule, 'backendRefs').length === 0) return [];
    const filters = listAt(rule, 'filters');
    const middlewares = filters.flatMap(({ extensionRef: to }) =>
      textAt(to, 'kind') === 'Middleware' ? middlewareKey(namespace, textAt(to, 'name') ?? '') : [],
    );
    const external = filters.flatMap(({ type, externalAuth }) =>
      type === 'ExternalAuth' ? asking(JSON.stringify(externalAuth ?? {})) : [],
    );
    const entry = {
      hosts,
      listeners,
      server,
      backends: referenced(namespace, listAt(rule, 'backendRefs')),
      guards: [...guardsBehind(reading, middlewares), ...external],
    };
    const matches = listAt(rule, 'matches');
    return (matches.length > 0 ? matches : [{}]).map((match) => {
      const path = pathOf(match);
      const partial = path.partial || manifest.kind !== 'HTTPRoute' || Object.keys(match).some((key) => key !== 'path');
      const precedence = onTraefik ? [-(traefikPriority(match) + longestHost + rules.length - index)] : undefined;
      return { ...entry, match: { ...path, partial }, precedence };
    });
  });
}

function pathOf(match: Fields): PathMatch {
  const [type, path = '/'] = ['type', 'value'].map((field) => textAt(match, 'path', field));
  if (type === 'RegularExpression') return path.startsWith('^') ? readPattern(path) : { path: '/', partial: true };
  return type === 'Exact' ? { path, exact: true } : { path: asPrefix(path) };
}

/** Traefik adds these up, so enough headers outweigh a longer path, and any path outweighs a nearer host. */
function traefikPriority(match: Fields): number {
  const [type, path = '/'] = ['type', 'value'].map((field) => textAt(match, 'path', field));
  const isRoot = path === '/' && type !== 'RegularExpression';
  const ofPath = type === 'Exact' ? 100_000 : isRoot ? 1 : 10_000 + 100 * Buffer.byteLength(path);
  const ofMethod = match.method ? 1000 : 0;
  return ofPath + ofMethod + 100 * listAt(match, 'headers').length + 10 * listAt(match, 'queryParams').length;
}
