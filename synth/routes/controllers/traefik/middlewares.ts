// Traefik's Middlewares, which serve its Ingress, its IngressRoute and its HTTPRoute alike.
import type { Fields } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import type { ManualStep } from '../../../model';
import { emit, nameOf, rulePart } from '../../emit';
import { decoded, quoted } from '../../paths';
import { type Auth, authUrl, cannot, limitsBody, type Plan, type PlanBase, type Rule } from '../../plan';
import { allBut, EVERYONE, liesIn, overlaps } from '../../ranges';
import { isAtLeast, type Routing } from '../../routing';

export const TRAEFIK_API = 'traefik.io/v1alpha1';
export const ENTRY_POINTS = { http: 'web', https: 'websecure' };
/** redirectScheme would also redirect HTTPS on any port but 443, to an address without that port. */
export const TO_HTTPS = { regex: '^http://([^/:]+)(?::\\d+)?(.*)$', replacement: 'https://$1$2', permanent: true };
/** The first releases with forwardAuth.authSigninURL, and with errors.statusRewrites. */
export const HAS_SIGN_IN_URL = '3.7';
export const HAS_STATUS_REWRITES = '3.4';

export interface MiddlewareName {
  readonly name: string;
  readonly namespace: string | undefined;
}

export function middleware(plan: PlanBase, parts: readonly string[], spec: Fields): MiddlewareName {
  const { name } = emit(plan, TRAEFIK_API, 'Middleware', nameOf(plan, ...parts), { spec });
  return { name, namespace: plan.namespace };
}

/**
 * The specs that enforce an allow-list, by the ends of their names. Where a load balancer may make any client appear
 * in a range that the list covers, a second one keeps that range out.
 */
export function allowListsOf({ flavor, seesClients }: Routing, ranges: readonly string[]): [string, Fields][] {
  const masked = seesClients || ranges.includes(EVERYONE) ? undefined : flavor.maskedRange;
  const lists: [string, Fields][] = [['allow', { ipAllowList: { sourceRange: ranges } }]];
  // A range inside it is meant for those addresses; that is refused with the finished objects.
  if (!masked || !overlaps(ranges, masked) || ranges.some((range) => liesIn(range, masked))) return lists;
  return [...lists, ['unmasked', { ipAllowList: { sourceRange: allBut(masked) } }]];
}

/** An empty value removes a header. */
export function withoutHeaders(names: readonly string[]): Fields {
  return { headers: { customRequestHeaders: Object.fromEntries(names.map((name) => [name, ''])) } };
}

/** An authentication server may believe these, since NGINX sets them itself. Traefik would pass on the client's. */
export const WITHOUT_ORIGINAL = withoutHeaders(['X-Original-Method', 'X-Original-URI', 'X-Original-URL']);

/** Answers a 401 with what the server says at `query`, which is its redirect to a sign-in. */
export function signInPage(service: string, port: unknown, query: string): Fields {
  return { errors: { status: ['401'], statusRewrites: { 401: 302 }, service: { name: service, port }, query } };
}

/** Writes the Middlewares that guard a route, and gives them for each rule, in the order that they run. */
export function guardsOf(plan: Plan): (rule: Rule) => MiddlewareName[] {
  const { allowFrom, auth, maxBodyBytes } = plan;
  const allow = allowFrom
    ? allowListsOf(plan.controller, allowFrom).map(([part, spec]) => middleware(plan, [part], spec))
    : [];
  const signedIn = auth ? [middleware(plan, ['original'], WITHOUT_ORIGINAL), ...writeAuth(plan, auth)] : [];
  // The app trusts these headers, so a client must not bring its own by a public path.
  const forgeable = auth && plan.rules.some(({ authenticated }) => !authenticated) ? auth.responseHeaders : [];
  const anonymous = forgeable.length > 0 ? [middleware(plan, ['anonymous'], withoutHeaders(forgeable))] : [];
  const streams = plan.protocol === 'grpc';
  if (limitsBody(plan) && streams && plan.explicit.maxBodySize) {
    const what = 'limit a gRPC body, since its buffering Middleware would stall streams';
    cannot(plan, 'maxBodySize', what, 'limit the size of messages in the app');
  }
  const limit =
    limitsBody(plan) && !streams
      ? [middleware(plan, ['body'], { buffering: { maxRequestBodyBytes: maxBodyBytes } })]
      : [];
  return (rule) => [...allow, ...(rule.authenticated ? signedIn : anonymous), ...limit];
}

function writeAuth(plan: Plan, auth: Auth): MiddlewareName[] {
  const signInPath = auth.redirects ? undefined : auth.signInPath;
  const version = signInPath && plan.context.versionOf(plan.controller);
  const isBuiltIn = version && isAtLeast(version, HAS_SIGN_IN_URL);
  const forwardAuth = {
    address: authUrl(auth, auth.paths.traefik),
    authResponseHeaders: auth.responseHeaders.length > 0 ? auth.responseHeaders : undefined,
    authSigninURL: isBuiltIn ? signInPath : undefined,
    trustForwardHeader: true,
  };
  const asks = middleware(plan, ['auth'], { forwardAuth });
  if (!signInPath || isBuiltIn) return [asks];
  if (version && !isAtLeast(version, HAS_STATUS_REWRITES)) {
    cannot(
      plan,
      'auth',
      `send anyone to auth.signInPath in release ${version}`,
      `upgrade it to ${HAS_STATUS_REWRITES}, or remove signInPath`,
    );
  }
  if (!version)
    plan.context.assume(
      "Traefik's release",
      `It is ${HAS_STATUS_REWRITES} or later, for the redirect to a sign-in page.`,
    );
  // It must lie beside the Service that it asks.
  const { service, namespace, port } = auth.target;
  const name = namespace === plan.namespace || !plan.namespace ? plan.name : shorten(`${plan.namespace}-${plan.name}`);
  return [
    middleware({ ...plan, name, namespace }, ['sign-in'], signInPage(service, port, `${signInPath}?rd={url}`)),
    asks,
  ];
}

/** For Traefik's own kinds and HTTPRoutes, which reach only the Middlewares of their namespace. */
export function localNames(plan: Plan, middlewares: readonly MiddlewareName[]): string[] {
  const far = middlewares.find(({ namespace }) => namespace !== plan.namespace);
  if (far) {
    const what = `send this route to a sign-in page in the namespace ${far.namespace} before release ${HAS_SIGN_IN_URL}`;
    cannot(
      plan,
      'auth',
      what,
      `set ingressVersion to your Traefik's if it is that new, or run the server in the route's namespace`,
    );
  }
  return middlewares.map(({ name }) => name);
}

export function rewriterOf(plan: Plan, rule: Rule): MiddlewareName[] {
  const { path, rewrite, exact } = rule;
  if (!rewrite) return [];
  const write = (spec: Fields): MiddlewareName[] => [middleware(plan, [rulePart(plan, rule), 'rewrite'], spec)];
  if (exact) return write({ replacePath: { path: rewrite } });
  if (path === '/') return write({ addPrefix: { prefix: rewrite } });
  // The first sees the decoded path, and the second the one that was sent.
  if (rewrite === '/') return write({ stripPrefix: { prefixes: [decoded(path)] } });
  return write({ replacePathRegex: { regex: `^${quoted(path)}(.*)$`, replacement: `${rewrite}$1` } });
}

const READ_TIMEOUT_SECONDS = 60;

/** The entry point's time-out covers a request's whole body, and no route can lift it. */
export function readTimeoutStep(seconds: number, entryPoint: string): ManualStep | undefined {
  if (seconds <= READ_TIMEOUT_SECONDS) return undefined;
  const setting = 'transport.respondingTimeouts.readTimeout';
  return {
    when: 'before',
    title: 'Let uploads through Traefik take over 60 seconds',
    text:
      `Traefik cuts a request whose body takes over 60 seconds, and no route setting helps. Start Traefik with ` +
      `\`--entryPoints.${entryPoint}.${setting}=${seconds}s\`. In its Helm chart, and in the HelmChartConfig ` +
      `\`kube-system/traefik\` of k3s, that is the value \`ports.${entryPoint}.${setting}\`.`,
  };
}

export function adviseReadTimeout(
  { context, timeoutSeconds = 0, protocol, tls }: Plan,
  { http, https } = ENTRY_POINTS,
): void {
  const step = protocol !== 'websocket' && readTimeoutStep(timeoutSeconds, tls ? https : http);
  if (step) context.step(step);
}
