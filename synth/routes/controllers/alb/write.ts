// One Ingress for a route with a load balancer of its own, and one for each path on a shared load balancer.
import type { Fields } from '../../../../base/manifest';
import { pathOf } from '../../../../tree/paths';
import { backendOf, emitIngress, type IngressPath, ingressPath, nameOf, pathPart, rulePart } from '../../emit';
import { withinSplit } from '../../fit';
import { type PathMatch, quoted } from '../../paths';
import {
  type Annotations,
  cannot,
  type HeaderMatch,
  isRoot,
  isWildcard,
  type Plan,
  type Rule,
  type Weighted,
} from '../../plan';
import { arePrivate } from '../../ranges';
import { ALB_PREFIX } from './read';

export const BOTH_PORTS = '[{"HTTP":80},{"HTTPS":443}]';
export const LONGEST_IDLE_SECONDS = 4000;
/** A listener rule takes five values, of which the host and the path use three. */
const MOST_HEADERS = 2;

export function writeAlb(plan: Plan): void {
  const { context, controller, tls, protocol } = plan;
  // Nobody in a private range can come in by a public address.
  const internal = controller.internal ?? arePrivate(plan.allowFrom);
  const group = groupOf(plan);
  checkLimits(plan);
  const idle = plan.timeoutSeconds && Math.min(plan.timeoutSeconds, LONGEST_IDLE_SECONDS);
  const settings: Annotations = {
    scheme: internal ? 'internal' : 'internet-facing',
    'group.name': group,
    // The default, `instance`, needs a NodePort Service.
    'target-type': 'ip',
    'listen-ports': tls ? BOTH_PORTS : '[{"HTTP":80}]',
    'ssl-redirect': tls?.redirect ? '443' : undefined,
    'certificate-arn': tls?.certificate,
    'inbound-cidrs': plan.allowFrom?.join(','),
    'load-balancer-attributes': idle ? `idle_timeout.timeout_seconds=${idle}` : undefined,
    'backend-protocol-version': protocol === 'grpc' ? 'GRPC' : undefined,
  };
  if (!internal && !plan.annotations[`${ALB_PREFIX}scheme`]) {
    context.assume(
      'Public load balancers',
      'Each route gets a load balancer that faces the internet. For a private one, set `internal`; to share one, `loadBalancer`.',
    );
  }
  const write = (name: string, hosts: readonly string[], rules: readonly Rule[], order?: number): void => {
    const all = { ...settings, 'group.order': order?.toString() };
    const paths = rules.flatMap((rule) => pathsOf(plan, rule, all));
    const own = Object.fromEntries(Object.entries(all).map(([key, value]) => [ALB_PREFIX + key, value]));
    emitIngress(plan, { name, hosts, paths, own });
  };
  if (!group) return write(plan.name, plan.hosts, plan.rules);
  const kinds = [false, true]
    .map((wildcard) => plan.hosts.filter((host) => isWildcard(host) === wildcard))
    .filter((hosts) => hosts.length > 0);
  for (const rule of plan.rules) {
    kinds.forEach((hosts, index) =>
      write(nameOf(plan, rulePart(plan, rule), index > 0 ? 'wildcard' : ''), hosts, [rule], orderOf(rule, hosts)),
    );
  }
}

function groupOf({ annotations, controller }: Plan): string | undefined {
  return annotations[`${ALB_PREFIX}group.name`] ?? controller.loadBalancer;
}

/** A group's rules go by this, lowest first, whatever their paths. An Ingress that has none counts as 0. */
function orderOf(rule: Rule, [host]: readonly string[]): number {
  const own = rule.exact ? -200 : isRoot(rule) ? 1 : 1 - rule.path.split('/').length;
  // A wildcard covers any number of labels, so a longer one comes first.
  return isWildcard(host!) ? own + 999 - 250 * Math.min(Math.max(host!.split('.').length - 3, 0), 3) : own;
}

function checkLimits(plan: Plan): void {
  for (const host of plan.hosts) {
    const [first = plan] = plan.context.claims.sharing(plan, host);
    if (first === plan || (groupOf(plan) && groupOf(plan) === groupOf(first))) continue;
    cannot(
      plan,
      'sharedHost',
      `serve ${host} from its load balancer and from that of ${pathOf(first.at)}`,
      'give both routes the same loadBalancer',
    );
    break;
  }
  const { timeoutSeconds = 0, explicit, protocol, tls, allowFrom, annotations } = plan;
  if (explicit.timeout && timeoutSeconds > LONGEST_IDLE_SECONDS) {
    const fix = 'shorten timeout: that is the most that idle_timeout.timeout_seconds takes';
    cannot(plan, 'timeout', `wait over ${LONGEST_IDLE_SECONDS} seconds`, fix);
  }
  if (protocol === 'grpc' && !tls) {
    cannot(plan, 'grpc', 'serve gRPC without TLS', 'remove tls: false, since backend-protocol-version needs HTTPS');
  }
  if (allowFrom && annotations[`${ALB_PREFIX}security-groups`]) {
    const fix = 'put the ranges in those security groups, or remove that annotation';
    cannot(plan, 'allowFrom', `enforce allowFrom beside ${ALB_PREFIX}security-groups`, fix);
  }
}

/** Whatever an Ingress path cannot say goes into `settings`, under a name that the path gives as its Service. */
function pathsOf(plan: Plan, rule: Rule, settings: Annotations): IngressPath[] {
  const targets = withinSplit(plan, rule, 5, `${ALB_PREFIX}actions`);
  const matches = rule.byHeader.filter(({ headers }) => headers.length <= MOST_HEADERS);
  if (matches.length < rule.byHeader.length) {
    const what = `match over ${MOST_HEADERS} headers on ${rule.path}, so that entry is left out`;
    cannot(plan, 'byHeader', what, `match fewer: ${ALB_PREFIX}conditions takes no more`);
  }
  const action = (part: string, shares: readonly Weighted[], headers: HeaderMatch['headers'] = []): IngressPath => {
    // It stands in the place of a Service's name, which starts with a letter.
    const name = pathPart(rule).replace(/^\d/, 'path-$&') + part;
    const targetGroups = shares.map(({ service, port, weight }) => ({
      serviceName: service,
      servicePort: String(port),
      weight,
    }));
    const conditions = headers.map(([httpHeaderName, value]) => ({
      field: 'http-header',
      httpHeaderConfig: { httpHeaderName, values: [value] },
    }));
    settings[`actions.${name}`] = JSON.stringify({ type: 'forward', forwardConfig: { targetGroups } });
    if (conditions.length > 0) settings[`conditions.${name}`] = JSON.stringify(conditions);
    if (rule.rewrite) settings[`transforms.${name}`] = transformOf(rule, rule.rewrite);
    return ingressPath(rule, { service: { name, port: { name: 'use-annotation' } } });
  };
  return [
    ...matches.map(({ target, headers }, index) => action(`-${index + 1}`, [{ ...target, weight: 100 }], headers)),
    targets.length > 1 || rule.rewrite ? action('', targets) : ingressPath(rule, backendOf(targets[0])),
  ];
}

export function transformOf(match: PathMatch, rewrite: string): string {
  return JSON.stringify([{ type: 'url-rewrite', urlRewriteConfig: { rewrites: [rewriteOf(match, rewrite)] } }]);
}

function rewriteOf({ path, exact }: PathMatch, rewrite: string): Fields {
  if (path === '/' && !exact) return { regex: '^/(.*)$', replace: `${rewrite.replace(/\/$/, '')}/$1` };
  if (rewrite === '/') return { regex: `^${quoted(path)}/?(.*)$`, replace: '/$1' };
  return { regex: `^${quoted(path)}(.*)$`, replace: `${rewrite}$1` };
}
