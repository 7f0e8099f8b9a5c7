// What F5 NGINX needs once a host's objects are final.
import { addTo } from '../../../../base/collections';
import { labelOf, listAt, textAt } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import type { Item } from '../../../model';
import type { Driver, Translation } from '../../driver';
import { nginxSize } from '../../emit';
import { annotationOf, asking } from '../../entries';
import type { FinalRoutes } from '../../final';
import { isAtLeast } from '../../routing';
import { externalAuth, signedInSnippet } from './snippets';
import { HAS_POLICIES, NGINX_API, SETTINGS } from './write';

export function translate(translation: Translation): void {
  const { routes, item, settings, paths, meets } = translation;
  const set = (name: string, value: string | undefined): void => translation.set(`nginx.org/${name}`, value);
  const { maxBodyBytes, timeoutSeconds, connectSeconds, httpsRedirect, protocol, patterns, appRoot } = settings;
  const services = [...new Set(paths.flatMap((path) => textAt(path, 'backend', 'service', 'name') ?? []))].join(',');
  set('client-max-body-size', nginxSize(maxBodyBytes));
  for (const name of ['read', 'send']) set(`proxy-${name}-timeout`, timeoutSeconds ? `${timeoutSeconds}s` : undefined);
  set('proxy-connect-timeout', connectSeconds ? `${connectSeconds}s` : undefined);
  if (listAt(item.manifest, 'spec', 'tls').length > 0) set('ssl-redirect', String(Boolean(httpsRedirect)));
  else if (httpsRedirect) set('redirect-to-https', 'true');
  if (protocol?.endsWith('S')) set('ssl-services', services);
  if (protocol?.startsWith('GRPC')) set('grpc-services', services);
  meets('maxBodyBytes', 'timeoutSeconds', 'connectSeconds', 'httpsRedirect', 'protocol');
  const version = routes.versionOf(item);
  if (!(patterns ?? appRoot ?? settings.allowFrom ?? settings.auth) || (version && !isAtLeast(version, HAS_POLICIES)))
    return;
  if (!version)
    routes.assume(
      SETTINGS,
      `It is release ${HAS_POLICIES} or later, for the annotations of a chart's Ingress. For an older one, set \`ingressVersion\`.`,
    );
  set('app-root', appRoot);
  meets('appRoot');
  // The controller writes a pattern into its rewrite with no quotes.
  const needsQuotes = paths.some((path) => /[{}";\s]/.test(textAt(path, 'path') ?? ''));
  if (patterns && !needsQuotes && (patterns.target ?? '/').startsWith('/')) {
    set('path-regex', 'case_insensitive');
    set('rewrite-target', patterns.target);
    for (const path of paths) path.pathType = 'ImplementationSpecific';
    meets('patterns');
  }
  // An older release ignores Policies on an Ingress. Two allow-lists would add up, and a second snippet has no place.
  if (version && ['policies', 'location-snippets'].every((name) => !annotationOf(item.manifest, `nginx.org/${name}`)))
    translateGuards(translation);
}

function translateGuards({ routes, item, settings, meets, set }: Translation): void {
  const { allowFrom, auth, signIn, protocol } = settings;
  const ingressClassName = routes.servingOf(item)!.ingressClass;
  const names: string[] = [];
  const add = (part: string, spec: object): void => {
    const name = shorten(`${item.manifest.metadata.name}-nginx-${part}`);
    routes.add(item, NGINX_API, 'Policy', { name }, { ingressClassName, ...spec });
    names.push(name);
  };
  if (allowFrom) add('allow', { accessControl: { allow: allowFrom } });
  meets('allowFrom');
  const server = asking(auth?.url)[0]?.server;
  const authURI = auth?.url.replace(/^http:\/\/[^/]+/, '') || '/';
  if (auth && server && /^[\w./~?=&,:-]+$/.test(authURI)) {
    add('auth', externalAuth(server, authURI));
    // Of ingress-nginx's own variables, NGINX has none.
    const url = signIn
      ?.replace(/\$escaped_request_uri/g, '$request_uri')
      .replace(/\$pass_access_scheme/g, '$scheme')
      .replace(/\$best_http_host/g, '$http_host');
    const isKnown =
      url && /^(https?|\$scheme):\/\/([\w./~?=&,:%-]|\$(scheme|host|http_host|request_uri)\b)+$/.test(url);
    set(
      'nginx.org/location-snippets',
      signedInSnippet(auth.responseHeaders, Boolean(protocol?.startsWith('GRPC')), isKnown ? url : undefined),
    );
    meets('auth', ...(isKnown ? (['signIn'] as const) : []));
    routes.assume(
      SETTINGS,
      "It runs with `-enable-snippets`, for a chart's forward authentication. Otherwise it refuses that Ingress.",
    );
  }
  if (names.length > 0) set('nginx.org/policies', names.join(','));
}

/** The controller gives a host to one VirtualServer or Ingress, the oldest, and refuses the others. */
export function complete(routes: FinalRoutes, driver: Driver): void {
  const owners = new Map<string, Item[]>();
  for (const item of routes.servedBy(driver)) {
    const { kind, spec } = item.manifest;
    const isOwner =
      kind === 'VirtualServer' ||
      (kind === 'Ingress' && annotationOf(item.manifest, 'nginx.org/mergeable-ingress-type') !== 'minion');
    const hosts = isOwner ? [spec, ...listAt(spec, 'rules')].flatMap((each) => textAt(each, 'host') ?? []) : [];
    for (const host of new Set(hosts)) addTo(owners, `${host} ${routes.servingOf(item)!.ingressClass}`, item);
  }
  for (const [key, [first, second]] of owners) {
    if (!first || !second) continue;
    const matters = [first, second].some(
      (item) => routes.isOurs(item) || routes.entriesOf(item).some(({ guards }) => guards.length > 0),
    );
    routes.report(second, {
      rule: 'route-conflict',
      severity: matters ? 'error' : 'warning',
      cause: `f5-nginx serves ${key.split(' ')[0]} from one object, but ${labelOf(first.manifest)} and ${labelOf(second.manifest)} both name it`,
      fix: 'turn the Ingress off and add a Route for its paths, or give one of the two another host',
    });
  }
}
