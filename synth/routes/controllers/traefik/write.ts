// An Ingress for each path, or an IngressRoute where an Ingress cannot say what was asked.
import type { Fields, Manifest } from '../../../../base/manifest';
import { inlineCode } from '../../../../base/text';
import { report } from '../../../../tree/faults';
import { backendOf, emit, emitIngress, emitRoute, type IngressPath, ingressPath, nameOf, rulePart } from '../../emit';
import { CLASS_ANNOTATION } from '../../entries';
import { decoded, type PathMatch, quoted } from '../../paths';
import {
  type Annotations,
  isRoot,
  isWildcard,
  type Plan,
  type PlanBase,
  type PortPlan,
  type Rule,
  type Target,
  type Tls,
} from '../../plan';
import { refuseAllowList } from '../../ports';
import { programOf, type Routing } from '../../routing';
import {
  adviseReadTimeout,
  allowListsOf,
  ENTRY_POINTS,
  guardsOf,
  localNames,
  middleware,
  type MiddlewareName,
  rewriterOf,
  TO_HTTPS,
  TRAEFIK_API,
} from './middlewares';
import { middlewareKey, TRAEFIK_PREFIX } from './read';

export function writeTraefik(plan: Plan): void {
  const { context, tls, controller, namespace } = plan;
  const { http, https } = controller.listeners ?? ENTRY_POINTS;
  context.assume(
    "Traefik's entry points",
    `${inlineCode(http)} serves HTTP, and ${inlineCode(https)} has TLS turned on, as in Traefik's Helm chart. ` +
      'For other names, set `listeners`.',
  );
  adviseReadTimeout(plan, controller.listeners);
  const redirect = redirectOf(plan, tls);
  const guards = guardsOf(plan);
  // Set on the Service, as an Ingress needs, these would hold for its other ports and routes too.
  const ownTransport = plan.protocol === 'grpc' || plan.explicit.timeout;
  // Unless told otherwise, the public Traefik takes the Ingresses of every Traefik's class.
  const needsClass = controller.internal && controller.isOneOfSeveral;
  const routes: Fields[] = [];
  const transport = plan.explicit.timeout ? writeTransport(plan) : undefined;
  for (const rule of plan.rules) {
    const middlewares = [...redirect, ...guards(rule), ...rewriterOf(plan, rule)];
    const beyondIngress = ownTransport || needsClass || rule.targets.length > 1 || rule.byHeader.length > 0;
    // An Ingress names a Middleware together with its namespace, which a stock Chart may leave open.
    if (beyondIngress || (!namespace && middlewares.length > redirect.length))
      routes.push(...routesOf(plan, rule, localNames(plan, middlewares), transport));
    else writeIngresses(plan, rule, middlewares);
  }
  if (routes.length === 0) return;
  const write = (part: string, entryPoints: readonly string[], secretName?: string): void => {
    const spec = { entryPoints, routes, tls: secretName ? { secretName } : undefined };
    const name = nameOf(plan, part);
    emitRoute(plan, { apiVersion: TRAEFIK_API, kind: 'IngressRoute', name, spec, own: classAnnotation(plan) });
  };
  if (!tls?.secret) return write('', tls ? [http, https] : [http]);
  // With a certificate of its own, an IngressRoute serves nothing but TLS.
  write('', [https], tls.secret);
  write('http', [http]);
}

/** Whether Traefik takes only those of its own kinds that have the class. Unless told to, it ignores all that have one. */
export function filtersByClass({ ingressClass, isOneOfSeveral }: Routing, workloads: readonly Manifest[]): boolean {
  const flag = `--providers.kubernetescrd.ingressclass=${ingressClass}`;
  return isOneOfSeveral || workloads.some((each) => programOf(each).args.some((arg) => arg.toLowerCase() === flag));
}

function classAnnotation({ context, controller }: PlanBase): Annotations {
  const { ingressClass = '', driver } = controller;
  const workloads = context.workloadsOf(driver);
  if (!filtersByClass(controller, workloads)) return {};
  if (!filtersByClass({ ...controller, isOneOfSeveral: false }, workloads)) {
    const flag = inlineCode(`--providers.kubernetescrd.ingressClass=${ingressClass}`);
    context.assume("Traefik's providers", `The Traefik of the class ${inlineCode(ingressClass)} runs with ${flag}.`);
  }
  return { [CLASS_ANNOTATION]: ingressClass };
}

function writeTransport(plan: Plan): string {
  const spec = { forwardingTimeouts: { responseHeaderTimeout: `${plan.timeoutSeconds}s` } };
  return emit(plan, TRAEFIK_API, 'ServersTransport', plan.name, { spec }).name;
}

/**
 * Left alone, Traefik prefers the longest rule text, so a wildcard beats a host, and `/` beats an exact `/a`.
 * A plain root keeps that default, which is at least 26, and lets cert-manager's challenges win over it.
 */
export function priorityOf(rule: PathMatch, wildcard: boolean, headerRank = 0): number | undefined {
  const depth = rule.path.split('/').filter(Boolean).length;
  if (wildcard) return Math.min(25, 1 + 4 * depth + (rule.exact ? 2 : 0) + Math.sign(headerRank));
  return isRoot(rule) && headerRank === 0 ? undefined : 1000 * (depth + 1) + (rule.exact ? 500 : 0) + headerRank;
}

function hostGroups({ hosts }: Plan): { wildcard: boolean; hosts: string[] }[] {
  return [false, true]
    .map((wildcard) => ({ wildcard, hosts: hosts.filter((host) => isWildcard(host) === wildcard) }))
    .filter((group) => group.hosts.length > 0);
}

function redirectOf(plan: PlanBase, tls: Tls | undefined): MiddlewareName[] {
  return tls?.redirect ? [middleware(plan, ['redirect'], { redirectRegex: TO_HTTPS })] : [];
}

function routerAnnotations(plan: PlanBase, tls: Tls | undefined, middlewares: readonly MiddlewareName[]): Annotations {
  const { at, controller, namespace } = plan;
  const { http, https } = controller.listeners ?? ENTRY_POINTS;
  if (!namespace && middlewares.length > 0) {
    report(at, {
      rule: 'route-namespace',
      severity: 'warning',
      cause: 'it has no namespace, so its Ingress looks for the redirect Middleware in default',
      fix: 'set namespace on the Chart or on the construct',
    });
  }
  const references = middlewares.map((each) => middlewareKey(each.namespace ?? 'default', each.name));
  return {
    [`${TRAEFIK_PREFIX}router.entrypoints`]: tls ? `${http},${https}` : http,
    [`${TRAEFIK_PREFIX}router.middlewares`]: references.join(','),
  };
}

/** For an Ingress that needs nothing but the redirect to HTTPS. */
export function plainTraefikAnnotations(plan: PlanBase, tls: Tls | undefined): Annotations {
  return routerAnnotations(plan, tls, redirectOf(plan, tls));
}

function writeIngresses(plan: Plan, rule: Rule, middlewares: readonly MiddlewareName[]): void {
  const backend = backendOf(rule.targets[0]);
  const path = decoded(rule.path);
  // Traefik matches the decoded path. It reads a prefix by characters, so `/api` alone would take `/apiary` too.
  const paths: IngressPath[] =
    rule.exact || isRoot(rule)
      ? [ingressPath({ ...rule, path }, backend)]
      : [
          { path, pathType: 'Exact', backend },
          { path: `${path}/`, pathType: 'Prefix', backend },
        ];
  const shared = routerAnnotations(plan, plan.tls, middlewares);
  hostGroups(plan).forEach(({ wildcard, hosts }, index) => {
    const own = { ...shared, [`${TRAEFIK_PREFIX}router.priority`]: priorityOf(rule, wildcard)?.toString() };
    const name = nameOf(plan, rulePart(plan, rule), index > 0 ? 'wildcard' : '');
    emitIngress(plan, { name, hosts, paths, own });
  });
}

export function hostRule(host: string): string {
  return isWildcard(host) ? `HostRegexp(\`^[^.]+${quoted(host.slice(1))}$\`)` : `Host(\`${host}\`)`;
}

function routesOf(plan: Plan, rule: Rule, names: readonly string[], serversTransport?: string): Fields[] {
  const { exact, targets, byHeader } = rule;
  const path = decoded(rule.path);
  const scheme = plan.protocol === 'grpc' ? 'h2c' : undefined;
  const service = ({ service: name, port }: Target, weight?: number): Fields => ({
    name,
    port,
    weight,
    scheme,
    serversTransport,
  });
  const middlewares = names.length > 0 ? names.map((name) => ({ name })) : undefined;
  // The root is spelled out for its length, which is its priority.
  const onPath = exact
    ? `Path(\`${path}\`)`
    : path === '/'
      ? 'PathPrefix(`/`)'
      : `(Path(\`${path}\`) || PathPrefix(\`${path}/\`))`;
  return plan.hosts.flatMap((host) => {
    const wildcard = isWildcard(host);
    const route = (conditions: readonly string[], services: readonly Fields[], rank: number): Fields => ({
      kind: 'Rule',
      match: [hostRule(host), onPath, ...conditions].join(' && '),
      priority: priorityOf(rule, wildcard, rank),
      middlewares,
      services,
    });
    const headerRoutes = byHeader.map(({ headers, target }, index) => {
      const conditions = headers.map(([name, value]) => `Header(\`${name}\`, \`${value}\`)`);
      return route(conditions, [service(target)], byHeader.length - index);
    });
    const shares = targets.map((target) => service(target, targets.length > 1 ? target.weight : undefined));
    return [...headerRoutes, route([], shares, 0)];
  });
}

export function writeTraefikPort(plan: PortPlan): void {
  const { context, name, target, protocol, externalPort, listener, allowFrom } = plan;
  const services = [{ name: target.service, port: target.port }];
  let route: Fields = { services };
  if (protocol === 'TCP') {
    const lists = allowFrom && allowListsOf(plan.controller, allowFrom);
    const middlewares = lists?.map(([part, spec]) => ({
      name: emit(plan, TRAEFIK_API, 'MiddlewareTCP', nameOf(plan, part), { spec }).name,
    }));
    route = { match: 'HostSNI(`*`)', services, middlewares };
  } else {
    refuseAllowList(plan);
  }
  const spec = { entryPoints: [listener], routes: [route] };
  const kind = `IngressRoute${protocol}`;
  emitRoute(plan, { apiVersion: TRAEFIK_API, kind, name, spec, own: classAnnotation(plan) });
  context.step({
    when: 'before',
    title: `Give Traefik the entry point ${listener}`,
    text:
      `Start Traefik with \`--entryPoints.${listener}.address=:${externalPort}/${protocol.toLowerCase()}\`, and add ` +
      `that port to its Service. In its Helm chart, that is an entry \`${listener}\` under \`ports\`.`,
  });
}
