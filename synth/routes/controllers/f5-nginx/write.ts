// A VirtualServer for each host. Other routes on that host hang from it as VirtualServerRoutes.
import type { ApiObject } from 'cdk8s';
import type { Fields } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import { ensureState, stateKey } from '../../../../tree/state';
import { declare } from '../../../../tree/topics';
import { READINESS } from '../../../readiness/rule';
import { emit, emitRoute, hostPart, nameOf, nginxSize, partFor } from '../../emit';
import { quoted } from '../../paths';
import { cannot, isRoot, type Plan, type Rule, type Target, targetsOf } from '../../plan';
import { isAtLeast } from '../../routing';
import { anonymousSnippet, externalAuth, signedInSnippet } from './snippets';

export const NGINX_API = 'k8s.nginx.org/v1';
/** The first release that has externalAuth, and takes Policies on an Ingress. */
export const HAS_POLICIES = '5.5';
export const SETTINGS = 'Settings of F5 NGINX';
const DEFAULT_BODY_BYTES = 2 ** 20;

/** A VirtualServer and its VirtualServerRoute are each `Warning` until the other exists. */
const READY_ALONE = {
  readiness: {
    ready: { field: 'status.state', equals: ['Valid', 'Warning'] },
    failed: { field: 'status.state', equals: 'Invalid' },
  },
};

type Location = Fields & { readonly path: string };

interface Server {
  /** The VirtualServer's `routes`, which stay open until synthesis. */
  readonly routes: Location[];
  readonly authUris: Set<string>;
  object?: ApiObject;
  waitsForNone?: boolean;
}

const SERVERS = stateKey<Map<string, Server>>('virtual-servers');

export function writeF5(plan: Plan): void {
  const { context, controller, tls, namespace, allowFrom } = plan;
  const { ingressClass: ingressClassName } = controller;
  stateNeeds(plan);
  const allow = allowFrom && writePolicy(plan, ['allow'], { accessControl: { allow: allowFrom } });
  const servers = ensureState(context.scope, SERVERS, () => new Map<string, Server>());
  const authPolicies = new Map<string, string>();
  for (const host of plan.hosts) {
    const key = `${controller.key} ${host}`;
    const server = servers.get(key) ?? { routes: [], authUris: new Set<string>() };
    servers.set(key, server);
    const policiesOf = (rule: Rule, path: string): Fields[] =>
      [allow, rule.authenticated && plan.auth && authPolicy(plan, server, path, authPolicies)].flatMap((name) =>
        name ? { name } : [],
      );
    const locations = plan.rules.flatMap((rule) =>
      locationsOf(plan, host, rule, policiesOf).map((route) => ({ rule, route })),
    );
    const parent = server.object;
    // The controller puts a VirtualServer's own locations before all delegated ones, and the first pattern wins.
    const delegatesPatterns = context.claims
      .sharing(plan, host)
      .some((other) => other !== plan && other.rules.some(needsPattern));
    for (const { rule, route } of locations) {
      if (!parent && !(delegatesPatterns && needsPattern(rule))) {
        addLocation(server, route);
        continue;
      }
      const name = nameOf(plan, hostPart(plan, host), partFor(route.path));
      const spec = { ingressClassName, host, upstreams: upstreamsOf(plan, [rule]), subroutes: [route] };
      const child = emitRoute(plan, { apiVersion: NGINX_API, kind: 'VirtualServerRoute', name, spec });
      addLocation(server, { path: route.path, route: namespace ? `${namespace}/${name}` : name });
      if (!parent || child.chart === parent.chart) continue;
      declare(child, READINESS, READY_ALONE);
      if (!server.waitsForNone) declare(parent, READINESS, READY_ALONE);
      server.waitsForNone = true;
    }
    if (parent) continue;
    const spec = {
      ingressClassName,
      host,
      tls: tls && { secret: tls.secret, redirect: { enable: tls.redirect, code: 308 } },
      'server-snippets': bodyLimitOf(plan, host),
      upstreams: upstreamsOf(plan, plan.rules),
      routes: server.routes,
    };
    const name = nameOf(plan, hostPart(plan, host));
    server.object = emitRoute(plan, { apiVersion: NGINX_API, kind: 'VirtualServer', name, spec });
  }
}

/** NGINX takes the first pattern that matches, so each goes before those that it lies in. */
function addLocation({ routes }: Server, location: Location): void {
  const narrowness = ({ path }: Location): number => (path.endsWith('$') ? Infinity : path.length);
  const isWider = (other: Location): boolean => other.path.startsWith('~') && narrowness(other) < narrowness(location);
  const place = location.path.startsWith('~') ? routes.findIndex(isWider) : -1;
  routes.splice(place < 0 ? routes.length : place, 0, location);
}

function isIndirect({ targets, byHeader }: Rule): boolean {
  return targets.length > 1 || byHeader.length > 0;
}

/** A split or a match passes through an outer location, which has only the server's limit. */
function bodyLimitOf(plan: Plan, host: string): string | undefined {
  const limits = plan.context.claims
    .sharing(plan, host)
    .flatMap(({ rules, maxBodyBytes = 0 }) => (rules.some(isIndirect) ? maxBodyBytes : []));
  const largest = Math.max(...limits);
  if (largest <= DEFAULT_BODY_BYTES) return undefined;
  plan.context.assume(
    SETTINGS,
    'It runs with `-enable-snippets`, for a body limit behind a split. Otherwise it refuses that host.',
  );
  return `client_max_body_size ${nginxSize(largest)};`;
}

function stateNeeds(plan: Plan): void {
  const { context, auth, tls, protocol } = plan;
  if (tls?.issuer)
    context.assume(SETTINGS, 'It runs with `-enable-cert-manager`, or HTTP-01 challenges are not answered.');
  if (auth) {
    const version = context.versionOf(plan.controller);
    if (version && !isAtLeast(version, HAS_POLICIES))
      cannot(plan, 'auth', `enforce auth in release ${version}`, `upgrade it to ${HAS_POLICIES}`);
    context.assume(
      SETTINGS,
      'Its Policy has `externalAuth`, and it runs with `-enable-snippets`, which passes the headers of forward ' +
        'authentication. Otherwise it refuses those routes.',
    );
  }
  if (protocol !== 'grpc') return;
  if (tls) context.assume(SETTINGS, 'Its ConfigMap has `http2: "true"`, for gRPC.');
  else cannot(plan, 'grpc', 'serve gRPC without TLS', "remove tls: false, since http2 needs the VirtualServer's tls");
}

function writePolicy(plan: Plan, parts: readonly string[], spec: Fields): string {
  return emit(plan, NGINX_API, 'Policy', nameOf(plan, ...parts), {
    spec: { ingressClassName: plan.controller.ingressClass, ...spec },
  }).name;
}

/**
 * The controller keeps one auth location for each URI of a host, whichever server it is for, and a second use of it
 * leaves the host in `Warning`. So each further location asks with a query of its own.
 */
function authPolicy(plan: Plan, { authUris }: Server, location: string, written: Map<string, string>): string {
  const { target, paths } = plan.auth!;
  const part = authUris.has(paths.nginx) ? partFor(location) : '';
  const authURI = part ? `${paths.nginx}?location=${part}` : paths.nginx;
  authUris.add(authURI);
  if (!written.has(authURI)) written.set(authURI, writePolicy(plan, ['auth', part], externalAuth(target, authURI)));
  return written.get(authURI)!;
}

function upstreamName({ service, port }: Target): string {
  return shorten(`${service}-${port}`);
}

function upstreamsOf(plan: Plan, rules: readonly Rule[]): Fields[] {
  const timeout = plan.timeoutSeconds && `${plan.timeoutSeconds}s`;
  return targetsOf(rules).map((target) => ({
    name: upstreamName(target),
    service: target.service,
    port: target.port,
    type: plan.protocol === 'grpc' ? 'grpc' : undefined,
    'client-max-body-size': nginxSize(plan.maxBodyBytes),
    'read-timeout': timeout,
    'send-timeout': timeout,
  }));
}

/** A location takes no space, and the controller builds rewrites from its text, with any `+` or `=` in it. */
function needsPattern({ path }: Rule): boolean {
  return /[%+]/.test(path);
}

/** A location sees the decoded path, and a rewrite behind a split sees the one that was sent. */
function eitherSpelling(path: string): string {
  return quoted(path).replace(/%([\dA-F]{2})/g, '(?:\\x$1|%$1)');
}

/** NGINX reads a prefix by characters, so `/api` is two locations: itself, and all below `/api/`. */
function locationsOf(
  plan: Plan,
  host: string,
  rule: Rule,
  policiesOf: (rule: Rule, path: string) => Fields[],
): Location[] {
  const { path, rewrite, targets, byHeader } = rule;
  const location = (at: string, rewritePath: string | undefined): Location => {
    const action = (target: Target): Fields =>
      rewritePath ? { proxy: { upstream: upstreamName(target), rewritePath } } : { pass: upstreamName(target) };
    const matches = byHeader.map(({ headers, target }) => ({
      conditions: headers.map(([header, value]) => ({ header, value })),
      action: action(target),
    }));
    const policies = policiesOf(rule, at);
    return {
      path: at,
      policies: policies.length > 0 ? policies : undefined,
      'location-snippets': snippetOf(plan, rule),
      matches: matches.length > 0 ? matches : undefined,
      ...(targets.length > 1
        ? { splits: targets.map((target) => ({ weight: target.weight, action: action(target) })) }
        : { action: action(targets[0]) }),
    };
  };
  const isPattern = needsPattern(rule);
  const itself = (): Location =>
    location(isPattern || (rewrite && isIndirect(rule)) ? `~ ^${eitherSpelling(path)}$` : `=${path}`, rewrite);
  if (rule.exact) return [itself()];
  const taken = isRoot(rule) || plan.context.claims.has(plan, host, { path, exact: true });
  const first = taken ? [] : [itself()];
  const start = rewrite && rewrite.replace(/\/?$/, '/');
  if (isPattern) return [...first, location(`~ ^${eitherSpelling(path)}/(.*)`, start && `${start}$1`)];
  return [...first, location(isRoot(rule) ? '/' : `${path}/`, start)];
}

function snippetOf({ auth, protocol }: Plan, { authenticated }: Rule): string | undefined {
  if (!auth) return undefined;
  if (!authenticated) return anonymousSnippet(auth.responseHeaders, protocol === 'grpc');
  const here = '$scheme://$http_host';
  const signInUrl = auth.signInPath && `${here}${auth.signInPath}?rd=${here}$request_uri`;
  return signedInSnippet(auth.responseHeaders, protocol === 'grpc', signInUrl);
}
