// ingress-nginx's annotations, as Middlewares and as settings of the back end's Service.
import { annotate, type Fields, fieldsAt, listAt, textAt } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import type { ClusterModel, Item } from '../../../model';
import type { Translation } from '../../driver';
import { annotationOf, asking, wordsOf } from '../../entries';
import { HOST_VARIABLE, NGINX_PREFIX, withHost } from '../../nginx-annotations';
import { readPattern } from '../../paths';
import { entriesOf } from '../../read';
import { isAtLeast } from '../../routing';
import { splitByPath } from './ingresses';
import {
  allowListsOf,
  ENTRY_POINTS,
  HAS_SIGN_IN_URL,
  HAS_STATUS_REWRITES,
  readTimeoutStep,
  signInPage,
  TO_HTTPS,
  TRAEFIK_API,
  WITHOUT_ORIGINAL,
} from './middlewares';
import { middlewareKey, PATTERN_START, TRAEFIK_PREFIX } from './read';

const MIDDLEWARES = `${TRAEFIK_PREFIX}router.middlewares`;
/** Servers with one endpoint for NGINX, which reads X-Original-URL, and another for Traefik. */
const ENDPOINTS = [
  ['/outpost.goauthentik.io/auth/nginx', '/outpost.goauthentik.io/auth/traefik'],
  ['/api/authz/auth-request', '/api/authz/forward-auth'],
] as const;
/** Look-arounds, back-references and possessive groups, which Go lacks; and what would end Traefik's quotes. */
const NOT_IN_GO = /\(\?[=!<>]|\\[1-9]|[*+?}]\+|`/;
const REQUEST_URI = /\$(escaped_)?request_uri/g;

type AddMiddleware = (part: string, spec: Fields, namespace?: string) => string;

export function translate(translation: Translation): void {
  const { routes, item, routing, settings, paths, meets } = translation;
  const { manifest } = item;
  const { name, namespace = '' } = manifest.metadata;
  const add: AddMiddleware = (part, spec, home = namespace) => {
    const own = shorten(`${home === namespace ? '' : `${namespace}-`}${name}-nginx-${part}`);
    routes.add(item, TRAEFIK_API, 'Middleware', { name: own, namespace: home }, spec);
    return middlewareKey(home, own);
  };
  const { allowFrom, basicAuth, redirect, appRoot, maxBodyBytes = Infinity, protocol, patterns } = settings;
  const chain = settings.httpsRedirect ? [add('https', { redirectRegex: TO_HTTPS })] : [];
  if (allowFrom) chain.push(...allowListsOf(routing, allowFrom).map(([part, spec]) => add(part, spec)));
  if (basicAuth)
    chain.push(
      add('users', {
        basicAuth: { secret: basicAuth.secret, ...(basicAuth.realm && { realm: basicAuth.realm }), removeHeader: true },
      }),
    );
  chain.push(...translateAuth(translation, add), ...wordsOf(annotationOf(manifest, MIDDLEWARES)));
  if (redirect) {
    const replacement = redirect.url.replace(REQUEST_URI, '$$1');
    chain.push(
      add('redirect', { redirectRegex: { regex: '^https?://[^/]+(.*)$', replacement, permanent: redirect.permanent } }),
    );
  }
  if (appRoot)
    chain.push(add('root', { redirectRegex: { regex: '^(https?://[^/]+)/(\\?.*)?$', replacement: `$1${appRoot}` } }));
  // Traefik can only limit a body by holding all of it.
  const streams =
    protocol?.startsWith('GRPC') || annotationOf(manifest, `${NGINX_PREFIX}proxy-request-buffering`) === 'off';
  if (maxBodyBytes !== Infinity && !streams)
    chain.push(add('body', { buffering: { maxRequestBodyBytes: maxBodyBytes } }));
  if (maxBodyBytes === Infinity || !streams) meets('maxBodyBytes');
  meets('httpsRedirect', 'allowFrom', 'basicAuth', 'auth', 'redirect', 'appRoot');
  translateTransport(translation);
  if (chain.length > 0) annotate(manifest, MIDDLEWARES, chain.join(','));
  if (!patterns || paths.some((fields) => NOT_IN_GO.test(textAt(fields, 'path') ?? ''))) return;
  meets('patterns');
  splitByPath(routes, item, (fields, own) => {
    const path = textAt(fields, 'path') || '/';
    const { target = path } = patterns;
    const replacePathRegex = { regex: `(?i)^(?:${path}).*`, replacement: target.replace(/\$(\d)(?=\w)/g, '$${$1}') };
    const rewrite =
      target === path ? [] : [add(`${own.slice(name.length + 1) || 'path'}-rewrite`, { replacePathRegex })];
    return {
      paths: [{ path: PATTERN_START + path, pathType: 'ImplementationSpecific' }],
      match: readPattern(path),
      annotations: {
        [`${TRAEFIK_PREFIX}router.pathmatcher`]: 'PathRegexp',
        [MIDDLEWARES]: [...chain, ...rewrite].join(',') || undefined,
      },
    };
  });
}

function translateAuth({ routes, item, settings: { auth, signIn }, meets }: Translation, add: AddMiddleware): string[] {
  if (!auth) return [];
  const address = ENDPOINTS.reduce((url, [nginx, traefik]) => url.replace(nginx, traefik), auth.url);
  const forwardAuth: Fields = { address, trustForwardHeader: true };
  if (auth.responseHeaders.length > 0) forwardAuth.authResponseHeaders = auth.responseHeaders;
  const chain = [add('original', WITHOUT_ORIGINAL)];
  const version = routes.versionOf(item);
  const { server } = asking(address)[0]!;
  const onAnyHost = new RegExp(`https?://${HOST_VARIABLE.source}`, 'g');
  const url = withHost(item.manifest, signIn ?? '').replace(onAnyHost, '');
  if (signIn && (!version || isAtLeast(version, HAS_SIGN_IN_URL))) {
    const fixed = url.replace(REQUEST_URI, '/');
    if (!fixed.includes('$')) forwardAuth.authSigninURL = fixed;
    if (!fixed.includes('$')) meets('signIn');
    if (!version)
      routes.assume(
        "Traefik's release",
        `It is ${HAS_SIGN_IN_URL} or later, for a chart's sign-in page. For an older one, set \`ingressVersion\`.`,
      );
  } else if (signIn && server && isAtLeast(version!, HAS_STATUS_REWRITES)) {
    const hosts = listAt(item.manifest, 'spec', 'rules').map((rule) => textAt(rule, 'host'));
    const [, host, path] = /^(?:https?:\/\/([^/]+))?(\/.*)$/.exec(url) ?? [];
    const query = path?.replace(/=[^&]*\$(escaped_)?request_uri/, '={url}');
    if (query && !query.includes('$') && (!host || hosts.includes(host))) {
      chain.push(add('sign-in', signInPage(server.service, server.port, query), server.namespace));
      meets('signIn');
    }
  }
  return [...chain, add('auth', { forwardAuth })];
}

const SCHEMES = { HTTP: undefined, HTTPS: 'https', GRPC: 'h2c', GRPCS: 'https' };

/** Traefik reads these from the Service. One that has other ports or other routes is left alone, and gets a twin. */
function translateTransport({ routes, item, routing, settings, paths, meets }: Translation): void {
  const { protocol = 'HTTP', timeoutSeconds, connectSeconds } = settings;
  const { name, namespace = '' } = item.manifest.metadata;
  const scheme = SCHEMES[protocol];
  if (!scheme && !timeoutSeconds && !connectSeconds) return;
  const backends = [...paths.map(({ backend }) => backend), fieldsAt(item.manifest, 'spec', 'defaultBackend')];
  const references = backends.map((backend) => fieldsAt(backend, 'service')).filter((to) => to !== undefined);
  const services = references.map((to) => routes.service(namespace, textAt(to, 'name')));
  if (!services.every((service): service is Item => Boolean(fieldsAt(service?.manifest.spec, 'selector')))) return;
  const forwardingTimeouts = {
    ...(timeoutSeconds && { responseHeaderTimeout: `${timeoutSeconds}s` }),
    ...(connectSeconds && { dialTimeout: `${connectSeconds}s` }),
  };
  // NGINX checks a back end's certificate only when told to.
  const trustsAny = scheme === 'https' && annotationOf(item.manifest, `${NGINX_PREFIX}proxy-ssl-verify`) !== 'on';
  const spec = {
    ...((timeoutSeconds ?? connectSeconds) && { forwardingTimeouts }),
    ...(trustsAny && { insecureSkipVerify: true }),
  };
  const transport = Object.keys(spec).length > 0 ? shorten(`${name}-nginx`) : undefined;
  if (transport) routes.add(item, TRAEFIK_API, 'ServersTransport', { name: transport }, spec);
  for (const service of new Set(services)) {
    const own = isExclusive(routes.cluster, service) ? service : twinOf(routes, item, service);
    if (scheme) annotate(own.manifest, `${TRAEFIK_PREFIX}service.serversscheme`, scheme);
    if (transport)
      annotate(own.manifest, `${TRAEFIK_PREFIX}service.serverstransport`, middlewareKey(namespace, transport));
    for (const to of references) if (to.name === service.manifest.metadata.name) to.name = own.manifest.metadata.name;
  }
  meets('protocol', 'timeoutSeconds', 'connectSeconds');
  const step = readTimeoutStep(timeoutSeconds ?? 0, (routing.listeners ?? ENTRY_POINTS).https);
  if (step) routes.step(step);
}

function isExclusive(cluster: ClusterModel, { manifest: { metadata, spec } }: Item): boolean {
  const isSet = Object.keys(metadata.annotations ?? {}).some((key) =>
    key.startsWith(`${TRAEFIK_PREFIX}service.servers`),
  );
  return (
    !isSet &&
    listAt(spec, 'ports').length === 1 &&
    cluster.once(routesByService).get(`${metadata.namespace}/${metadata.name}`) === 1
  );
}

function routesByService({ items }: ClusterModel): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { manifest } of items) {
    const keys = entriesOf(manifest).flatMap(({ backends }) =>
      backends.map(({ namespace, service }) => `${namespace}/${service}`),
    );
    for (const key of new Set(keys)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

function twinOf(routes: Translation['routes'], ingress: Item, { manifest: { metadata, spec } }: Item): Item {
  const ports = listAt(spec, 'ports').map((port) =>
    Object.fromEntries(Object.entries(port).filter(([key]) => key !== 'nodePort')),
  );
  const kept = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(TRAEFIK_PREFIX));
  const own = {
    name: shorten(`${metadata.name}-for-${ingress.manifest.metadata.name.replaceAll('.', '-')}`),
    annotations: Object.fromEntries(kept),
  };
  return routes.add(ingress, 'v1', 'Service', own, structuredClone({ selector: fieldsAt(spec, 'selector'), ports }));
}
