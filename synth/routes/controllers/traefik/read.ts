import { fieldsAt, listAt, type Manifest, textAt, valueAt } from '../../../../base/manifest';
import {
  allowing,
  asking,
  type Entry,
  type Filter,
  guardsBehind,
  type IngressReading,
  type Reading,
  referenced,
  type ServicePort,
  wordsOf,
} from '../../entries';
import { asPrefix, encoded, type PathMatch, readPattern } from '../../paths';

export const TRAEFIK_PREFIX = 'traefik.ingress.kubernetes.io/';
/** An Ingress's path must start with `/`, and a pattern with its anchor. This does both, for any letter case. */
export const PATTERN_START = '/{0}(?i)^';
/** Traefik's own service that answers 418, and leads nowhere. */
export const NOWHERE = 'noop@internal';

/** The name by which Traefik knows a custom resource. */
export function traefikName(namespace: string, name: string): string {
  return `${namespace}-${name}`.replace(/[^a-z\d]+/gi, '-');
}

/** The key of a Middleware that an Ingress names, and of one that it could name. */
export function middlewareKey(namespace: string, name: string): string {
  return name.includes('@') ? name : `${traefikName(namespace, name)}@kubernetescrd`;
}

function keysIn(holder: unknown, namespace: string): string[] {
  return listAt(holder, 'middlewares').map((to) =>
    middlewareKey(textAt(to, 'namespace') ?? namespace, textAt(to, 'name') ?? ''),
  );
}

export function readMiddleware({ kind, metadata: { namespace = '', name }, spec }: Manifest): [string, Filter][] {
  const list = fieldsAt(spec, 'ipAllowList') ?? fieldsAt(spec, 'ipWhiteList');
  const secret = textAt(spec, 'basicAuth', 'secret') ?? textAt(spec, 'digestAuth', 'secret');
  const guards = [
    // With a strategy, the address comes from a header.
    ...allowing(list?.sourceRange).map((guard) => (list?.ipStrategy ? { ...guard, ranges: undefined } : guard)),
    ...asking(textAt(spec, 'forwardAuth', 'address') ?? (secret && `${namespace}/${secret}`)),
  ];
  const filter = {
    guards,
    chain: keysIn(valueAt(spec, 'chain'), namespace),
    redirects: Boolean(valueAt(spec, 'redirectScheme')),
  };
  return [[(kind === 'Middleware' ? '' : 'tcp ') + middlewareKey(namespace, name), filter]];
}

export function readAnnotations(ingress: IngressReading): Partial<Entry> {
  const listed = (key: string): string[] => wordsOf(ingress.annotation(TRAEFIK_PREFIX + key));
  return { listeners: listed('router.entrypoints'), guards: guardsBehind(ingress, listed('router.middlewares')) };
}

/** Traefik reads a prefix by characters and, unless told otherwise, prefers the longest rule text. */
export function matchIngress({ annotation, host, fields, match, hasTwin }: IngressReading): Partial<Entry> {
  const text = textAt(fields, 'path') ?? '';
  const own = match.exact ? 'Path' : fields.pathType !== 'Prefix' && annotation(`${TRAEFIK_PREFIX}router.pathmatcher`);
  const matcher = own || 'PathPrefix';
  const rule = [host !== '*' && `Host("${host}")`, text && `${matcher}("${text}")`].filter(Boolean).join(' && ');
  const precedence = [-(Number(annotation(`${TRAEFIK_PREFIX}router.priority`)) || rule.length)];
  if (matcher === 'PathRegexp') {
    const anchored = text.startsWith(PATTERN_START) && readPattern(text.slice(PATTERN_START.length));
    return { precedence, ignoresCase: true, match: anchored || { path: '/', partial: true } };
  }
  if (matcher === 'Path')
    return { precedence, match: hasTwin(`${text}/`, 'Prefix') ? undefined : { path: match.path, exact: true } };
  const isWhole = text.endsWith('/') && hasTwin(text.slice(0, -1), 'Exact');
  return isWhole ? { precedence } : { precedence, actual: [{ path: encoded(text || '/'), loose: true }] };
}

const HOSTS = /(?<!!\s*)\bHost(Regexp)?\([`"]([^`"]+)[`"]\)/g;
const PATHS = /(?<!!\s*)\bPath(Prefix|Regexp)?\([`"]([^`"]+)[`"]\)/g;

export function readIngressRoute(manifest: Manifest, namespace: string, reading: Reading): Entry[] {
  const entryPoints = valueAt(manifest, 'spec', 'entryPoints');
  const listeners = Array.isArray(entryPoints) ? entryPoints.map(String) : [];
  return listAt(manifest, 'spec', 'routes').flatMap((route): Entry | Entry[] => {
    if (listAt(route, 'services').some(({ name }) => name === NOWHERE)) return [];
    const rule = textAt(route, 'match') ?? '';
    const named = [...rule.matchAll(HOSTS)].map(([, pattern, host = '']) =>
      pattern ? host.replace(/^\^\[[^\]]+\]\+/, '*').replace(/\\|\$$/g, '') : host,
    );
    const keys = keysIn(route, namespace);
    const entry = {
      hosts: named.length > 0 ? named : ['*'],
      backends: servicesOf(route, namespace),
      guards: guardsBehind(reading, keys),
      listeners,
      precedence: [-(Number(route.priority) || rule.length)],
    };
    const onlyRedirects = listeners.length === 1 && !valueAt(manifest, 'spec', 'tls') && entry.guards.length === 0;
    if (onlyRedirects && keys.some((key) => reading.filters.get(key)?.redirects)) return { ...entry, hosts: [] };
    const partial = /\w/.test(rule.replace(HOSTS, '').replace(PATHS, ''));
    return matchesIn(rule).map((match) => ({ ...entry, match: { ...match, partial: partial || match.partial } }));
  });
}

function matchesIn(rule: string): PathMatch[] {
  const all = [...rule.matchAll(PATHS)].map(([, kind, text = '']): PathMatch => {
    if (kind === 'Regexp') return text.startsWith('^') ? readPattern(text) : { path: '/', partial: true };
    return kind ? { path: encoded(text), loose: text !== '/' } : { path: encoded(text), exact: true };
  });
  const [first, second] = all;
  const isWhole = all.length === 2 && first!.exact && second!.loose && second!.path === `${first!.path}/`;
  return isWhole ? [{ path: asPrefix(second!.path) }] : all.length > 0 ? all : [{ path: '/' }];
}

export function readPorts(manifest: Manifest, namespace: string, reading: Reading): Entry[] {
  return listAt(manifest, 'spec', 'routes').map((route) => {
    const keys = keysIn(route, namespace).map((key) => `tcp ${key}`);
    return { hosts: [], backends: servicesOf(route, namespace), guards: guardsBehind(reading, keys) };
  });
}

/** A name with '@' is a service of another of Traefik's providers. */
function servicesOf(route: unknown, namespace: string): ServicePort[] {
  return referenced(namespace, listAt(route, 'services')).filter(({ service }) => !service.includes('@'));
}
