// What the AWS Load Balancer Controller needs once a group's objects are final.
import { groupBy } from '../../../../base/collections';
import { annotate, type Fields, labelOf, listAt, type Manifest, textAt, valueAt } from '../../../../base/manifest';
import type { Item } from '../../../model';
import type { Driver, Translation } from '../../driver';
import { allowing } from '../../entries';
import type { FinalRoutes } from '../../final';
import { plainPathOf } from '../../nginx-annotations';
import { ALB_PREFIX, portGuardsOf, settingOf } from './read';
import { BOTH_PORTS, LONGEST_IDLE_SECONDS, transformOf } from './write';

const IDLE = /idle_timeout\.timeout_seconds=(\d+)/g;

export function translate(translation: Translation): void {
  const { routes, item, settings, paths, meets } = translation;
  const { manifest } = item;
  const set = (name: string, value: string | undefined): void => translation.set(ALB_PREFIX + name, value);
  const { allowFrom, timeoutSeconds, httpsRedirect, protocol, maxBodyBytes } = settings;
  const serviceOf = (path: Fields): Item | undefined =>
    routes.service(manifest.metadata.namespace, textAt(path, 'backend', 'service', 'name'));
  // The default needs a NodePort Service.
  if (paths.some((path) => textAt(serviceOf(path)?.manifest.spec, 'type') !== 'NodePort')) set('target-type', 'ip');
  if (allowFrom && portGuardsOf(manifest).length === 0) {
    annotate(manifest, `${ALB_PREFIX}inbound-cidrs`, allowFrom.join(','));
    meets('allowFrom');
  }
  if (timeoutSeconds && timeoutSeconds <= LONGEST_IDLE_SECONDS) {
    setIdle(manifest, timeoutSeconds);
    meets('timeoutSeconds');
  }
  const hasTls = listAt(manifest, 'spec', 'tls').length > 0 || settingOf(manifest, 'certificate-arn') !== '';
  if (httpsRedirect && hasTls) set('listen-ports', BOTH_PORTS);
  const redirects = httpsRedirect && /"HTTPS":\s*443\b/.test(settingOf(manifest, 'listen-ports'));
  if (redirects) set('ssl-redirect', '443');
  if (redirects || !httpsRedirect) meets('httpsRedirect');
  if (protocol?.endsWith('S')) set('backend-protocol', 'HTTPS');
  if (protocol?.startsWith('GRPC')) set('backend-protocol-version', 'GRPC');
  meets('protocol', ...(maxBodyBytes === Infinity ? (['maxBodyBytes'] as const) : []));
  if (settings.patterns) translatePatterns(translation);
}

/** A rewrite is named after its back end, so the paths of one Service must agree on it. */
function translatePatterns({ settings, paths, meets, set }: Translation): void {
  const plain = paths.map((path) => plainPathOf(settings, path));
  const transforms = new Map<string | undefined, string | undefined>();
  for (const [index, each] of plain.entries()) {
    const service = textAt(paths[index], 'backend', 'service', 'name');
    const transform = each?.rewrite && transformOf({ path: each.path, exact: Boolean(each.exact) }, each.rewrite);
    if (!each || (transforms.has(service) && transforms.get(service) !== transform)) return;
    transforms.set(service, transform);
  }
  plain.forEach((each, index) =>
    Object.assign(paths[index]!, { path: each!.path, pathType: each!.exact ? 'Exact' : 'Prefix' }),
  );
  for (const [service, transform] of transforms) set(`${ALB_PREFIX}transforms.${service}`, transform);
  meets('patterns');
}

function setIdle(ingress: Manifest, seconds: number): void {
  const others = settingOf(ingress, 'load-balancer-attributes').replace(IDLE, '').split(',');
  const all = [`idle_timeout.timeout_seconds=${seconds}`, ...others.filter((each) => each.trim())];
  annotate(ingress, `${ALB_PREFIX}load-balancer-attributes`, all.join(','));
}

/** These belong to a load balancer or its ports, and so to every Ingress of a group. */
const SHARED: readonly { noun: string; rule: string; of: (ingress: Manifest) => string }[] = [
  { noun: 'allow-list', rule: 'route-protection', of: (ingress) => portGuardsOf(ingress)[0]?.id ?? '' },
  {
    noun: 'choice of internal or public',
    rule: 'route-protection',
    of: (ingress) => settingOf(ingress, 'scheme') || 'internal',
  },
  { noun: 'redirect to HTTPS', rule: 'route-conflict', of: (ingress) => settingOf(ingress, 'ssl-redirect') },
];

export function complete(routes: FinalRoutes, driver: Driver): void {
  const items = routes.servedBy(driver);
  for (const item of items) checkParameters(routes, item);
  const groupOf = (item: Item): string =>
    textAt(parametersOf(routes, item), 'spec', 'group', 'name') ?? settingOf(item.manifest, 'group.name');
  for (const [group, members] of groupBy(items.filter(groupOf), groupOf)) {
    const timed = members.map(({ manifest }) =>
      [...settingOf(manifest, 'load-balancer-attributes').matchAll(IDLE)].map(([, seconds]) => Number(seconds)),
    );
    const longest = timed.flat().reduce((a, b) => Math.max(a, b), 0);
    members.forEach(({ manifest }, index) => timed[index]!.length > 0 && setIdle(manifest, longest));
    checkGroup(routes, group, members);
  }
}

/** The IngressClassParams of an Ingress's class, if the program has them. */
function parametersOf(routes: FinalRoutes, item: Item): Manifest | undefined {
  const ingressClass = routes.named('IngressClass', undefined, routes.servingOf(item)?.ingressClass);
  const name = textAt(ingressClass?.manifest, 'spec', 'parameters', 'name');
  const group = textAt(ingressClass?.manifest, 'spec', 'parameters', 'apiGroup');
  return routes.all(`IngressClassParams.${group}`).find(({ manifest }) => manifest.metadata.name === name)?.manifest;
}

/** They win over annotations. */
function checkParameters(routes: FinalRoutes, item: Item): void {
  const parameters = parametersOf(routes, item);
  if (!parameters) return;
  const [own] = allowing(settingOf(item.manifest, 'inbound-cidrs'));
  const theirs = valueAt(parameters.spec, 'inboundCIDRs');
  const isInternal = settingOf(item.manifest, 'scheme') === 'internal' || routes.routingOf(item).internal;
  const field =
    own && theirs && allowing(theirs)[0]?.id !== own.id
      ? 'inboundCIDRs'
      : isInternal && textAt(parameters.spec, 'scheme') === 'internet-facing' && 'scheme';
  if (!field) return;
  routes.report(item, {
    rule: 'route-protection',
    cause: `spec.${field} of ${labelOf(parameters)} takes the place of what guards ${labelOf(item.manifest)}`,
    fix: 'remove that field, or give the route a class with other parameters',
  });
}

function checkGroup(routes: FinalRoutes, group: string, members: readonly Item[]): void {
  const has = (name: string): Item | undefined => members.find(({ manifest }) => settingOf(manifest, name));
  // Others' Ingresses may leave a group's settings to one of them, but security groups displace all ranges.
  const first = members.find((item) => routes.isOurs(item)) ?? (has('security-groups') && has('inbound-cidrs'));
  if (!first) return;
  for (const { noun, rule, of } of SHARED) {
    const other = members.find(({ manifest }) => of(manifest) !== of(first.manifest));
    if (!other) continue;
    return routes.report(other, {
      rule,
      cause: `${labelOf(other.manifest)} shares the load balancer ${group} with ${labelOf(first.manifest)}, but not its ${noun}, which holds for all of it`,
      fix: 'give both the same, or give one of the two another loadBalancer and host',
    });
  }
}
