// An HTTPRoute on the Gateway's HTTPS listener, and one that redirects on its HTTP listener.
import { chunks } from '../../../../base/collections';
import { type Fields, listAt, textAt } from '../../../../base/manifest';
import { inlineCode } from '../../../../base/text';
import { report } from '../../../../tree/faults';
import { declare } from '../../../../tree/topics';
import { PROVIDED_APIS } from '../../../model';
import { insteadOf } from '../../driver';
import { amend, emit, emitRoute, nameOf, partFor } from '../../emit';
import { decoded, patternOf, quoted } from '../../paths';
import { cannot, type HeaderMatch, type Plan, type PortPlan, type Rule, targetsOf } from '../../plan';
import { isNew, refuseAllowList } from '../../ports';
import { adviseReadTimeout, guardsOf, localNames, rewriterOf, TRAEFIK_API } from '../traefik/middlewares';
import {
  addListener,
  admits,
  backendRef,
  FROM_ALL,
  GATEWAY_API,
  GATEWAY_BETA_API,
  GATEWAY_GROUP,
  httpsListener,
  httpsPortOf,
  listenerFor,
  listenersOf,
  parentRef,
} from './listeners';

const LISTENERS = { http: 'http', https: 'https' };
/** Rules, and also host names, that one HTTPRoute takes. */
const MOST = 16;
const H2C = 'kubernetes.io/h2c';

/** Certificates sit on the Gateway, so a route that has its own needs a listener for each host. */
export function addListeners(plan: Plan): void {
  const { tls, namespace, controller } = plan;
  const gateway = controller.gateway!;
  if (!tls?.secret) return;
  if (!gateway.object) {
    return cannot(
      plan,
      'tlsSecret',
      `put a certificate on the Gateway ${gateway.namespace}/${gateway.name}, which is not in the program`,
      "add a Gateway construct; or put the certificate in a listener's tls.certificateRefs, and set tls: true",
    );
  }
  const elsewhere = namespace !== gateway.namespace;
  const secret = elsewhere ? { name: tls.secret, namespace } : { name: tls.secret };
  for (const host of plan.hosts) {
    const existing = listenerFor(gateway.object, 'HTTPS', host);
    if (existing?.hostname === host) continue;
    const listener = httpsListener(`https-${partFor(host)}`, httpsPortOf(gateway.object), secret, host);
    addListener(plan, gateway.object, listener);
  }
  if (!elsewhere) return;
  const spec = {
    from: [{ group: GATEWAY_GROUP, kind: 'Gateway', namespace: gateway.namespace }],
    to: [{ group: '', kind: 'Secret', name: tls.secret }],
  };
  emit(plan, GATEWAY_BETA_API, 'ReferenceGrant', nameOf(plan, 'tls'), { spec });
}

export function writeOnTraefik(plan: Plan): void {
  declare(plan.at, PROVIDED_APIS, TRAEFIK_API);
  adviseReadTimeout(plan);
  if (plan.allowFrom ?? plan.auth ?? plan.explicit.maxBodySize) {
    plan.context.assume("Traefik's providers", '`kubernetesCRD` is on beside `kubernetesGateway`, for Middlewares.');
  }
  const guards = guardsOf(plan);
  // Traefik compares a value as it stands with the decoded path, and the API takes no space in one, but in a pattern.
  const isPattern = ({ path }: Rule): boolean => decoded(path) !== path;
  writeGateway(plan, {
    middlewares: (rule) => localNames(plan, [...guards(rule), ...(isPattern(rule) ? rewriterOf(plan, rule) : [])]),
    pattern: (rule) => (isPattern(rule) ? `^${patternOf(rule, (path) => quoted(decoded(path)))}` : undefined),
  });
}

/** What an implementation adds to the standard. A rule that has a pattern is rewritten by its Middlewares. */
interface Extensions {
  readonly middlewares?: (rule: Rule) => string[];
  readonly pattern?: (rule: Rule) => string | undefined;
}

export function writeGateway(plan: Plan, extensions: Extensions = {}): void {
  const { tls } = plan;
  if (plan.protocol === 'grpc') markAsHttp2(plan);
  const http = parentsOf(plan, 'http');
  const serving = [...(tls ? parentsOf(plan, 'https') : []), ...(tls?.redirect ? [] : http)];
  const rules = plan.rules.flatMap((rule) => rulesOf(plan, rule, extensions));
  writeRoutes(plan, '', serving, rules);
  if (!tls?.redirect) return;
  const filters = [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }];
  const redirects = plan.rules.map((rule) => ({ matches: [matchOf(rule, extensions)], filters }));
  writeRoutes(plan, 'redirect', http, redirects);
}

function parentsOf(plan: Plan, scheme: 'http' | 'https'): Fields[] {
  const { context, at, controller, namespace } = plan;
  const gateway = controller.gateway!;
  const { object } = gateway;
  if (!object) {
    const names = controller.listeners ?? LISTENERS;
    context.assume(
      'Gateway',
      `The Gateway ${inlineCode(`${gateway.namespace}/${gateway.name}`)} admits routes from all namespaces on its ` +
        `listeners ${inlineCode(names.http)} and ${inlineCode(names.https)}. For another, set \`gateway\` and ` +
        '`listeners`, or add a `Gateway` construct.',
    );
    return [parentRef(gateway, names[scheme])];
  }
  const protocol = scheme.toUpperCase();
  const names = plan.hosts.flatMap((host) => {
    const listener = listenerFor(object, protocol, host);
    if (controller.listeners && listener?.hostname !== host) return controller.listeners[scheme];
    if (listener && admits(listener, gateway, namespace)) return textAt(listener, 'name') ?? [];
    const lack = listener ? `does not admit the namespace ${namespace} on its` : 'has no';
    const remedy =
      scheme === 'https' ? "set the Gateway's defaultSecret, or tls.issuer or tls.secret" : 'add one to it';
    report(at, {
      rule: 'route-parent',
      cause: `the Gateway ${gateway.name} ${lack} ${protocol} listener for ${host}`,
      fix: listener ? "set that listener's allowedRoutes.namespaces.from to All" : remedy,
    });
    return [];
  });
  return [...new Set(names)].map((name) => parentRef(gateway, name));
}

function writeRoutes(plan: Plan, part: string, parentRefs: readonly Fields[], all: readonly Fields[]): void {
  const specs = chunks(plan.hosts, MOST).flatMap((hostnames) =>
    chunks(all, MOST).map((rules) => ({ parentRefs, hostnames, rules })),
  );
  specs.forEach((spec, index) => {
    const name = nameOf(plan, part, index > 0 ? String(index + 1) : '');
    emitRoute(plan, { apiVersion: GATEWAY_API, kind: 'HTTPRoute', name, spec });
  });
}

function matchOf(rule: Rule, extensions: Extensions, headers?: HeaderMatch['headers']): Fields {
  const pattern = extensions.pattern?.(rule);
  return {
    path: { type: pattern ? 'RegularExpression' : rule.exact ? 'Exact' : 'PathPrefix', value: pattern ?? rule.path },
    headers: headers?.map(([name, value]) => ({ type: 'Exact', name, value })),
  };
}

function rulesOf(plan: Plan, rule: Rule, extensions: Extensions): Fields[] {
  const { rewrite, targets } = rule;
  const filters: Fields[] = (extensions.middlewares?.(rule) ?? []).map((name) => ({
    type: 'ExtensionRef',
    extensionRef: { group: 'traefik.io', kind: 'Middleware', name },
  }));
  if (rewrite && !extensions.pattern?.(rule)) {
    const path = rule.exact
      ? { type: 'ReplaceFullPath', replaceFullPath: rewrite }
      : { type: 'ReplacePrefixMatch', replacePrefixMatch: rewrite };
    filters.push({ type: 'URLRewrite', urlRewrite: { path } });
  }
  const timed = plan.timeoutSeconds && !insteadOf(plan.controller.driver, 'timeout');
  const shared = {
    filters: filters.length > 0 ? filters : undefined,
    timeouts: timed ? { request: `${plan.timeoutSeconds}s` } : undefined,
  };
  return [
    ...rule.byHeader.map(({ headers, target: { service, port } }) => ({
      ...shared,
      matches: [matchOf(rule, extensions, headers)],
      backendRefs: [backendRef(service, port)],
    })),
    {
      ...shared,
      matches: [matchOf(rule, extensions)],
      backendRefs: targets.map(({ service, port, weight }) =>
        backendRef(service, port, targets.length > 1 ? weight : 1),
      ),
    },
  ];
}

/** A Gateway learns a back end's protocol from its Service. */
function markAsHttp2(plan: Plan): void {
  for (const { object, service, port } of targetsOf(plan.rules)) {
    if (!object) {
      const what = `mark ${service}:${port} as gRPC, since that Service is not in the program`;
      cannot(plan, 'grpc', what, `set appProtocol: ${H2C} on that port`);
      continue;
    }
    amend(object, (manifest) => {
      for (const entry of listAt(manifest, 'spec', 'ports')) if (entry.port === port) entry.appProtocol = H2C;
    });
  }
}

export function writeGatewayPort(plan: PortPlan): void {
  const { context, name, target, protocol, externalPort: port, listener } = plan;
  const gateway = plan.controller.gateway!;
  refuseAllowList(plan);
  const kind = `${protocol}Route`;
  context.assume(kind, `The Gateway's implementation serves ${kind} in \`${GATEWAY_API}\`.`);
  if (!gateway.object) {
    const label = inlineCode(`${gateway.namespace}/${gateway.name}`);
    context.assume(
      'Gateway',
      `The Gateway ${label} has a ${protocol} listener ${inlineCode(listener)} on port ${port}.`,
    );
  } else if (isNew(plan, listenersOf(gateway.object), gateway.name)) {
    addListener(plan, gateway.object, { name: listener, port, protocol, allowedRoutes: FROM_ALL });
  }
  const spec = {
    parentRefs: [parentRef(gateway, listener)],
    rules: [{ backendRefs: [backendRef(target.service, target.port)] }],
  };
  emitRoute(plan, { apiVersion: GATEWAY_API, kind, name, spec });
}
