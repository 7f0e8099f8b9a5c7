// A Route for each host and path.
import { type Fields, type Manifest, textAt } from '../../../../base/manifest';
import { report } from '../../../../tree/faults';
import { pathOf } from '../../../../tree/paths';
import { setTraits } from '../../../../tree/traits';
import { emit, emitRoute, hostPart, nameOf, rulePart } from '../../emit';
import { annotationOf } from '../../entries';
import { withinSplit } from '../../fit';
import { takes } from '../../paths';
import { cannot, isWildcard, type Plan, type Rule, type Target, type Weighted } from '../../plan';

export const OPENSHIFT_API = 'route.openshift.io/v1';
export const OPENSHIFT_PREFIX = 'haproxy.router.openshift.io/';
const RBAC = 'rbac.authorization.k8s.io';
const ROUTER = "Settings of OpenShift's router";

export function allowListOf(route: Manifest): string {
  return (
    annotationOf(route, `${OPENSHIFT_PREFIX}ip_allowlist`) || annotationOf(route, `${OPENSHIFT_PREFIX}ip_whitelist`)
  );
}

export function writeOpenShift(plan: Plan): void {
  const { tls, timeoutSeconds } = plan;
  stateNeeds(plan);
  if (tls?.secret) letRouterRead(plan, tls.secret);
  const ranges = plan.allowFrom?.join(' ');
  const timeout = plan.protocol === 'websocket' ? 'timeout-tunnel' : 'timeout';
  for (const rule of plan.rules) {
    if (rule.widened) checkWidened(plan, rule);
    const [main, ...others] = backendsOf(plan, rule);
    const backend = ({ service, weight }: Weighted): Fields => ({ kind: 'Service', name: service, weight });
    const targetPort = targetPortOf(main);
    const own = {
      [OPENSHIFT_PREFIX + timeout]: timeoutSeconds ? `${timeoutSeconds}s` : undefined,
      [`${OPENSHIFT_PREFIX}rewrite-target`]: rewriteOf(plan, rule),
      // Old routers know only the second name, and would let everyone in.
      [`${OPENSHIFT_PREFIX}ip_allowlist`]: ranges,
      [`${OPENSHIFT_PREFIX}ip_whitelist`]: ranges,
    };
    for (const host of plan.hosts) {
      const spec = {
        host: host.replace('*', 'wildcard'),
        wildcardPolicy: isWildcard(host) ? 'Subdomain' : 'None',
        path: rule.path === '/' && !rule.rewrite ? undefined : rule.path,
        to: backend(main),
        alternateBackends: others.length > 0 ? others.map(backend) : undefined,
        port: targetPort === undefined ? undefined : { targetPort },
        tls: tls && {
          termination: 'edge',
          insecureEdgeTerminationPolicy: tls.redirect ? 'Redirect' : 'Allow',
          externalCertificate: tls.secret ? { name: tls.secret } : undefined,
        },
      };
      const name = nameOf(plan, hostPart(plan, host), rulePart(plan, rule));
      emitRoute(plan, { apiVersion: OPENSHIFT_API, kind: 'Route', name, spec, own });
    }
  }
}

export function rewriteTarget({ path, rewrite }: { path: string; rewrite?: string }): string | undefined {
  return rewrite && path === '/' ? `${rewrite.replace(/\/$/, '')}/` : rewrite;
}

/** The router uses the path as a pattern there, as it stands. */
function rewriteOf(plan: Plan, rule: Rule): string | undefined {
  if (!rule.rewrite || !rule.path.includes('+')) return rewriteTarget(rule);
  cannot(plan, 'rewrite', `rewrite ${rule.path}, so the back end gets it as it is`, "use a path with no '+'");
  return undefined;
}

/** As a prefix, an exact path would take all that lies below it out from behind another route's allow-list. */
function checkWidened(plan: Plan, { path }: Rule): void {
  const guards = (other: Plan): boolean =>
    other.allowFrom !== undefined &&
    other.allowFrom.join() !== plan.allowFrom?.join() &&
    other.rules.some((rule) => takes(rule, `${path}/`));
  const guarded = plan.hosts.flatMap((host) => plan.context.claims.sharing(plan, host)).find(guards);
  if (!guarded) return;
  cannot(
    plan,
    'allowFrom',
    `match ${path} exactly, so all below it would skip the allow-list of ${pathOf(guarded.at)}`,
    'leave exact out if that is meant, or give both the same allowFrom',
  );
}

/** A Route names the port of the pods, not of the Service. A port with no name is its Service's only one. */
function targetPortOf({ entry, port }: Target): string | number | undefined {
  return entry ? textAt(entry, 'name') : port;
}

function backendsOf(plan: Plan, rule: Rule): Rule['targets'] {
  const [main, ...others] = withinSplit(plan, rule, 4, 'spec.alternateBackends');
  if (!main.entry) {
    report(plan.at, {
      rule: 'route-feature',
      severity: 'note',
      cause: `a Route names the pods' port, and that behind ${main.service}:${main.port} is taken to be ${main.port} too`,
      fix: 'if it is not, patch spec.port.targetPort',
    });
  }
  const alike = others.filter((other) => targetPortOf(other) === targetPortOf(main));
  if (alike.length < others.length) {
    const what = `split ${rule.path} between ports of different names, so only those named as ${main.service}'s are used`;
    cannot(plan, 'split', what, 'give the ports one name: a Route has one spec.port.targetPort');
  }
  return [main, ...alike];
}

function stateNeeds(plan: Plan): void {
  const { context, hosts, namespace } = plan;
  if (hosts.some(isWildcard)) {
    context.assume(ROUTER, 'Its IngressController has `spec.routeAdmission.wildcardPolicy: WildcardsAllowed`.');
  }
  if (hosts.some((host) => context.claims.sharing(plan, host)[0]?.namespace !== namespace)) {
    context.assume(
      ROUTER,
      'Its IngressController has `spec.routeAdmission.namespaceOwnership: InterNamespaceAllowed`.',
    );
  }
}

/** A Route that names a Secret is admitted only once the router may read it. */
function letRouterRead(plan: Plan, secret: string): void {
  plan.context.assume(ROUTER, 'Routes take `spec.tls.externalCertificate`, which keeps private keys out of Git.');
  const name = nameOf(plan, 'router-tls');
  const rules = [{ apiGroups: [''], resources: ['secrets'], resourceNames: [secret], verbs: ['get', 'list', 'watch'] }];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name: 'router', namespace: 'openshift-ingress' }],
  };
  setTraits(emit(plan, `${RBAC}/v1`, 'Role', name, { rules }), { phase: 'prerequisites' });
  setTraits(emit(plan, `${RBAC}/v1`, 'RoleBinding', name, binding), { phase: 'prerequisites' });
}
