// From a Route's props to its plan.
import type { Construct, IConstruct } from 'constructs';
import { secondsOf } from '../../base/duration';
import { shorten } from '../../base/names';
import { inlineCode } from '../../base/text';
import { EXISTING } from '../../synth/check/settings';
import type { RouteContext } from '../../synth/routes/context';
import { asPrefix } from '../../synth/routes/paths';
import type { Auth, Plan, Rule, Target, Tls } from '../../synth/routes/plan';
import { asRange } from '../../synth/routes/ranges';
import { getState, stateKey } from '../../tree/state';
import { declare } from '../../tree/topics';
import { inheritedProp } from '../core/inherited';
import { refuseProp, refusing } from '../core/refuse';
import { chooseController } from './controller';
import {
  type Backend,
  bytesOf,
  type ExposeOptions,
  type ForwardAuth,
  type RoutePath,
  type TrafficOptions,
} from './options';
import { findBackend, findTarget, namespaceBeside } from './services';

export interface Request extends ExposeOptions, Backend {
  readonly at: Construct;
  readonly name: string;
  readonly namespace: string | undefined;
  /** The route goes where this construct's Service turns out to be. */
  readonly follows?: IConstruct;
  readonly hosts: readonly string[];
}

/** Set on a Route by the construct that owns it. A controller that cannot meet them causes no warning. */
export const TRAFFIC_DEFAULTS = stateKey<TrafficOptions>('route-traffic-defaults');

const STREAM_SECONDS = 3600;
const OUTPOST = '/outpost.goauthentik.io';
const PRESETS = {
  authentik: {
    port: 9000,
    paths: { traefik: `${OUTPOST}/auth/traefik`, nginx: `${OUTPOST}/auth/nginx` },
    callbackPath: OUTPOST,
    signInPath: `${OUTPOST}/start`,
    responseHeaders:
      'username groups entitlements email name uid jwt meta-jwks meta-outpost meta-provider meta-app meta-version'
        .split(' ')
        .map((name) => `X-authentik-${name}`),
  },
} as const;

/** Undefined after a fault, which is reported. */
export function resolve(context: RouteContext, given: Request): Plan | undefined {
  const request = { ...given, namespace: namespaceBeside(given.follows) ?? given.namespace };
  const { at, name, namespace, hosts, paths = ['/'], protocol = 'http' } = request;
  const defaults = getState(at, TRAFFIC_DEFAULTS) ?? {};
  const controller = chooseController(context, at);
  const rules = paths.map((path) => ruleOf(context, request, typeof path === 'string' ? { path } : path));
  const auth = request.auth && authOf(context, request, request.auth);
  if (!controller || !rules.every((rule) => rule !== undefined) || (request.auth && !auth)) return undefined;
  if (auth && !rules.some((rule) => rule.authenticated)) {
    return refuseProp(at, 'auth protects nothing, since every path is public', "add '/' to paths, or remove auth");
  }
  const size = request.maxBodySize ?? defaults.maxBodySize ?? (protocol === 'grpc' ? 'unlimited' : undefined);
  const timeout = request.timeout ?? defaults.timeout;
  return {
    context,
    at,
    name,
    namespace,
    controller,
    hosts,
    rules,
    protocol,
    tls: tlsOf(request),
    maxBodyBytes: size === undefined ? undefined : bytesOf(size),
    timeoutSeconds: timeout ? secondsOf(timeout) : protocol === 'http' ? undefined : STREAM_SECONDS,
    explicit: { maxBodySize: request.maxBodySize !== undefined, timeout: request.timeout !== undefined },
    allowFrom: request.allowFrom?.map(asRange),
    auth,
    annotations: { ...inheritedProp(at, 'routeAnnotations'), ...request.annotations },
  };
}

function ruleOf(context: RouteContext, request: Request, given: RoutePath): Rule | undefined {
  const { at, namespace } = request;
  const { exact = false, split = [{ weight: 100 }], byHeader = [] } = given;
  const fail = refusing(at);
  const find = (backend: Backend): Target | undefined => {
    // A port belongs to the Service that it is named with, or to the next one outwards.
    const levels = [backend, given, request];
    const owner = levels.findIndex((level) => level.service !== undefined);
    const service = levels[owner]?.service;
    if (!service) return fail(`the path ${given.path} has no service`, 'set service on the route, or on the path');
    const port = levels.slice(0, owner + 1).find((level) => level.port !== undefined)?.port;
    return findBackend(context, at, { service, port, namespace });
  };
  const total = split.reduce((sum, { weight }) => sum + weight, 0);
  if (total !== 100) return fail(`the weights of ${given.path} add up to ${total}`, 'make them add up to 100');
  const weighted = split.flatMap((backend) => {
    const target = find(backend);
    return target ? [{ ...target, weight: backend.weight }] : [];
  });
  const matches = byHeader.flatMap((backend) => {
    const target = find(backend);
    return target ? [{ target, headers: Object.entries(backend.headers) }] : [];
  });
  if (weighted.length < split.length || matches.length < byHeader.length) return undefined;
  if (new Set(weighted.map(({ service, port }) => `${service}:${port}`)).size < weighted.length) {
    return fail(`the split of ${given.path} names one Service twice`, 'set service on each share');
  }
  const [heaviest, ...others] = weighted.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
  const tidy = exact ? (path: string) => path : asPrefix;
  const path = tidy(given.path.replace(/%../g, (escape) => escape.toUpperCase()));
  const rewrite = tidy(given.stripPrefix ? '/' : (given.rewrite ?? path));
  return {
    path,
    exact,
    rewrite: rewrite === path ? undefined : rewrite,
    targets: [heaviest!, ...others],
    byHeader: matches.sort((a, b) => b.headers.length - a.headers.length),
    authenticated: request.auth !== undefined && !given.public,
  };
}

export function tlsOf({ at, name }: Pick<Request, 'at' | 'name'>): Tls | undefined {
  const tls = inheritedProp(at, 'tls') ?? true;
  if (typeof tls === 'boolean') return tls ? { redirect: true } : undefined;
  const { redirect = true, certificate } = tls;
  const issuer = typeof tls.issuer === 'object' ? tls.issuer.name : tls.issuer;
  return { redirect, certificate, issuer, secret: issuer ? shorten(`${name}-tls`) : tls.secret };
}

function authOf(context: RouteContext, { at, namespace: own }: Request, given: ForwardAuth): Auth | undefined {
  const fail = refusing(at);
  const preset = given.preset && PRESETS[given.preset];
  const { service, port, path, namespace = own, signInPath = preset?.signInPath } = given;
  const callbackPath = given.callbackPath ? asPrefix(given.callbackPath) : preset?.callbackPath;
  if (callbackPath === '/')
    return fail("auth.callbackPath is '/'", "set it to the server's own prefix, such as '/oauth2'");
  if (signInPath && !(callbackPath && `${signInPath}/`.startsWith(`${callbackPath}/`))) {
    return fail(
      'auth.signInPath is not below auth.callbackPath, so it needs a sign-in itself',
      'set callbackPath to its prefix',
    );
  }
  const target = findTarget(context, at, { service, port, namespace, usualPort: preset?.port });
  if (!target) return undefined;
  if (!target.namespace) return fail('the namespace of auth.service is unknown', 'set auth.namespace');
  if (!target.object) {
    // authentik makes the Services of its outposts itself.
    declare(at, EXISTING, { kind: 'Service', name: target.service, namespace: target.namespace });
    context.assume(
      'Authentication server',
      `The Service ${inlineCode(`${target.namespace}/${target.service}`)} answers on port ${target.port}. ` +
        'Until it does, the routes behind it let nobody in.',
    );
  }
  return {
    target,
    paths: preset && !path ? preset.paths : { traefik: path ?? '/', nginx: path ?? '/' },
    responseHeaders: [...new Set([...(preset?.responseHeaders ?? []), ...(given.responseHeaders ?? [])])],
    callbackPath,
    signInPath,
    redirects: preset !== undefined,
  };
}

/** The way to an authentication server's sign-in pages. It lies in that server's namespace, as its back end must. */
export function callbackOf(plan: Plan): Plan | undefined {
  const { context, at, controller, hosts, tls, allowFrom, auth } = plan;
  if (!auth?.callbackPath) return undefined;
  const { target, callbackPath: path } = auth;
  const stem = target.namespace === plan.namespace || !plan.namespace ? plan.name : `${plan.namespace}-${plan.name}`;
  return {
    context,
    at,
    controller,
    hosts,
    allowFrom,
    name: shorten(`${stem}-callback`),
    namespace: target.namespace,
    rules: [{ path, exact: false, targets: [{ ...target, weight: 100 }], byHeader: [], authenticated: false }],
    protocol: 'http',
    tls: tls && { redirect: tls.redirect },
    explicit: { maxBodySize: false, timeout: false },
    annotations: {},
    isCallback: true,
  };
}
