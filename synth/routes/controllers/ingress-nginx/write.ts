// An Ingress for each path, since annotations hold for a whole Ingress.
import { fieldsAt } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import { report } from '../../../../tree/faults';
import { peek } from '../../../../tree/objects';
import { ensureState, stateKey } from '../../../../tree/state';
import {
  backendOf,
  emit,
  emitIngress,
  type IngressPath,
  ingressPath,
  nameOf,
  nginxSize,
  pathPart,
  rulePart,
} from '../../emit';
import { withinSplit } from '../../fit';
import { AUTH_REQUEST_HEADERS, NGINX_PREFIX } from '../../nginx-annotations';
import { asPrefix, patternOf } from '../../paths';
import { type Annotations, authUrl, cannot, isRoot, type Plan, type Rule, type Target, targetsOf } from '../../plan';

interface Shared {
  /** The plans whose paths are written as patterns, and their hosts. */
  readonly withPatterns: Set<Plan | string>;
  /** How many paths lead to each Service's port. */
  readonly uses: Map<string, number>;
}

const HEADERS_SETTING = 'auth-proxy-set-headers';
/** The controller would pass on a client's. authentik chooses the application by the host. */
const AUTH_REQUEST = { ...AUTH_REQUEST_HEADERS, 'X-Forwarded-Host': '$http_host' };
const SHARED = stateKey<Shared>('ingress-nginx');

function sharedBy({ context }: Plan): Shared {
  return ensureState(context.scope, SHARED, () => ({ withPatterns: new Set<Plan | string>(), uses: new Map() }));
}

function useKey({ controller }: Plan, { namespace, service, port }: Target): string {
  return `${controller.key} ${namespace}/${service}:${port}`;
}

export function prepareIngressNginx(plan: Plan): void {
  const { withPatterns, uses } = sharedBy(plan);
  for (const key of plan.rules.flatMap((rule) => targetsOf([rule]).map((target) => useKey(plan, target))))
    uses.set(key, (uses.get(key) ?? 0) + 1);
  const { claims } = plan.context;
  // The webhook refuses an exact path beside its prefix twin, unless they differ as patterns.
  const hasTwin = ({ path, exact }: Rule): boolean =>
    exact && plan.hosts.some((host) => claims.has(plan, host, { path: asPrefix(path), exact: false }));
  if (!plan.rules.some((rule) => needsPattern(rule) || hasTwin(rule))) return;
  // One pattern on a host makes open-ended patterns of all its paths, and an Ingress takes that to its other hosts.
  const due = new Set([plan]);
  for (const next of due) {
    withPatterns.add(next);
    for (const host of next.hosts.filter((each) => !withPatterns.has(`${plan.controller.key} ${each}`))) {
      withPatterns.add(`${plan.controller.key} ${host}`);
      for (const other of claims.sharing(next, host)) due.add(other);
    }
  }
}

export function writeIngressNginx(plan: Plan): void {
  const patterns = sharedBy(plan).withPatterns.has(plan);
  const authHeaders = writeAuthHeaders(plan);
  for (const rule of plan.rules) {
    const pattern = patterns && (!isRoot(rule) || rule.rewrite) ? patternOf(rule) : undefined;
    const write = (part: string, target: Target, settings: Annotations): void => {
      const backend = backendOf(target);
      const path: IngressPath = pattern
        ? { path: pattern, pathType: 'ImplementationSpecific', backend }
        : ingressPath(rule, backend);
      const all = { ...settings, 'use-regex': pattern && 'true' };
      const own = Object.fromEntries(Object.entries(all).map(([key, value]) => [NGINX_PREFIX + key, value]));
      emitIngress(plan, { name: nameOf(plan, rulePart(plan, rule), part), paths: [path], own });
    };
    const canary = canaryOf(plan, rule);
    const settings = { ...settingsOf(plan, rule), [HEADERS_SETTING]: rule.authenticated ? authHeaders : undefined };
    write('', canary ? ownService(plan, rule, rule.targets[0], 'main') : rule.targets[0], settings);
    if (canary) write('canary', ownService(plan, rule, canary.target, 'canary'), canary.settings);
  }
}

/** Returns `namespace/name` of the ConfigMap, which is the only form that the controller finds. */
function writeAuthHeaders(plan: Plan): string | undefined {
  const asks = plan.auth && plan.rules.some(({ authenticated }) => authenticated);
  if (!asks || plan.annotations[NGINX_PREFIX + HEADERS_SETTING]) return undefined;
  if (!plan.namespace) {
    report(plan.at, {
      rule: 'route-namespace',
      cause: 'it has no namespace, so its Ingress cannot name the ConfigMap with the headers for auth',
      fix: 'set namespace on the Chart or on the construct',
    });
  }
  return `${plan.namespace}/${emit(plan, 'v1', 'ConfigMap', nameOf(plan, 'auth-request'), { data: AUTH_REQUEST }).name}`;
}

/** A canary hangs on a Service's port, not on a path. So a split gets a twin of each Service that has other uses. */
function ownService(plan: Plan, rule: Rule, target: Target, part: string): Target {
  if (sharedBy(plan).uses.get(useKey(plan, target)) === 1) return target;
  const selector = target.object && fieldsAt(peek(target.object), 'spec', 'selector');
  if (!selector || !target.entry) {
    report(plan.at, {
      rule: 'route-conflict',
      cause: `ingress-nginx splits by Service, not by path, and ${rule.path} is not the only path that leads to ${target.service}`,
      fix: 'give the split Services that nothing else leads to, or put that Service in the program, with a selector',
    });
    return target;
  }
  const { name, port, protocol, targetPort } = target.entry;
  const spec = { selector, ports: [{ name, port, protocol, targetPort }] };
  const twin = emit(plan, 'v1', 'Service', shorten(`split-${nameOf(plan, pathPart(rule), part)}`), { spec });
  return { ...target, service: twin.name };
}

/** The controller's strict validation refuses a plain path with other characters. */
function needsPattern({ rewrite, path }: Rule): boolean {
  return rewrite !== undefined || /[^\w/-]/.test(path);
}

function rewriteTarget({ path, exact, rewrite }: Rule): string | undefined {
  if (!rewrite || exact) return rewrite;
  if (path === '/') return `${rewrite}/$1`;
  return rewrite === '/' ? '/$2' : `${rewrite}$1$2`;
}

function settingsOf(plan: Plan, rule: Rule): Annotations {
  const { tls, maxBodyBytes } = plan;
  const auth = rule.authenticated ? plan.auth : undefined;
  const ranges = plan.allowFrom?.join(',');
  // The controller parses the URL, and gives up on a variable in the place of the scheme.
  const here = `${tls ? 'https' : 'http'}://$http_host`;
  const seconds = plan.timeoutSeconds?.toString();
  return {
    'ssl-redirect': String(tls?.redirect ?? false),
    'backend-protocol': plan.protocol === 'grpc' ? 'GRPC' : undefined,
    'proxy-body-size': nginxSize(maxBodyBytes),
    // With no limit, buffering would fill the controller's disk.
    'proxy-request-buffering': maxBodyBytes === Infinity ? 'off' : undefined,
    'proxy-read-timeout': seconds,
    'proxy-send-timeout': seconds,
    'rewrite-target': rewriteTarget(rule),
    // Old releases know only the second name, and would let everyone in.
    'allowlist-source-range': ranges,
    'whitelist-source-range': ranges,
    'auth-url': auth && authUrl(auth, auth.paths.nginx),
    'auth-response-headers': auth?.responseHeaders.join(','),
    'auth-signin': auth?.signInPath && `${here}${auth.signInPath}?rd=${here}$escaped_request_uri`,
  };
}

/** A path has at most one canary, which is chosen by a header, by weight, or by both. */
function canaryOf(plan: Plan, rule: Rule): { target: Target; settings: Annotations } | undefined {
  const [main, share] = withinSplit(plan, rule, 2, `${NGINX_PREFIX}canary-weight`);
  const match = rule.byHeader.find(
    ({ headers, target }) =>
      headers.length === 1 && (!share || (target.service === share.service && target.port === share.port)),
  );
  if (rule.byHeader.length > (match ? 1 : 0)) {
    cannot(
      plan,
      'byHeader',
      `match all of byHeader on ${rule.path}, so ${match ? 'only one entry is' : 'none is'} used`,
      `keep one entry, with one header and the lighter Service of any split, for ${NGINX_PREFIX}canary-by-header`,
    );
  }
  const target = share ?? match?.target;
  if (!target) return undefined;
  const [header, value] = match?.headers[0] ?? [];
  const weight = share && String(Math.round((100 * share.weight) / (share.weight + main.weight)));
  return {
    target,
    settings: { canary: 'true', 'canary-weight': weight, 'canary-by-header': header, 'canary-by-header-value': value },
  };
}
