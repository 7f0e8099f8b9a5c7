import { labelOf, textAt } from '../../../base/manifest';
import { guardedPaths, hostsIn } from '../../../synth/routes';
import { type Hosts, samplePaths } from '../../../synth/routes/hosts';
import type { Comparison, Kept } from '../comparison';
import type { Finding } from '../report';
import type { Snapshot } from '../snapshot';

/** Common or large kinds that have no say in routing, so their files need not be parsed. */
const UNROUTED = new Set(
  'deployment statefulset daemonset job cronjob configmap secret sealedsecret serviceaccount namespace application kustomization customresourcedefinition'.split(
    ' ',
  ),
);
const GUARDS = [
  { kind: 'authentication', rule: 'authentication-removed', prop: 'auth', noun: 'authentication' },
  { kind: 'allowList', rule: 'allow-list-removed', prop: 'allowFrom', noun: 'IP allow-list' },
] as const;
/** A cloud replaces a Service's load balancer when one of these annotations changes. */
const BALANCER_KIND = /load-balancer-(type|scheme|internal|nlb-target-type)$/;
const NEW_ADDRESS =
  'serve it from both while DNS moves: add the new one under another id, and remove the old one later';

export function hostHazards({ pairs, kept, before, after }: Comparison): Finding[] {
  if (before.files.size === 0) return [];
  if (pairs.every((pair) => UNROUTED.has((pair.before ?? pair.after)!.manifest.kind.toLowerCase()))) return [];
  const hostsOf = (snapshot: Snapshot): Hosts =>
    hostsIn(snapshot.objectsWhere((kind) => !UNROUTED.has(kind)).map(({ manifest }) => manifest));
  const [was, now] = [hostsOf(before), hostsOf(after)];
  return [...was.names.flatMap((host) => hazardsOf(host, was, now)), ...kept.flatMap(replacedBalancer)];
}

function hazardsOf(subject: string, was: Hosts, now: Hosts): Finding[] {
  const served = now.rowsOf(subject).filter(({ host }) => host !== '*' || subject === '*');
  const paths = samplePaths([...was.rowsOf(subject), ...now.rowsOf(subject)]);
  const opened = GUARDS.flatMap(({ kind, rule, prop, noun }): Finding[] => {
    const [earlier, later] = [guardedPaths(was, subject, kind, paths), guardedPaths(now, subject, kind, paths)];
    const values = [...later.values()];
    // A path that nothing served was not open either.
    const wasClosed = [...earlier.values()].includes(true) && ![...earlier.values()].includes(false);
    const [path] = paths.filter((each) => later.get(each) === false && (earlier.get(each) ?? wasClosed));
    if (!path) return [];
    const cause = values.includes(true)
      ? `some paths of the host, such as ${path}, are no longer behind its ${noun}`
      : `the host loses its ${noun}`;
    return [{ rule, subject, cause, fix: `set ${prop} on each of its routes, unless it is meant to be open` }];
  });
  if (served.length === 0) {
    const fix = 'keep it in hosts until its users have moved';
    return [{ rule: 'host-removed', subject, cause: 'no route serves this host any more', fix }, ...opened];
  }
  const old = was.rowsOf(subject).flatMap(({ host, balancer }) => (host === subject && balancer ? balancer : []));
  const gone = old.find((name) => !served.some(({ balancer }) => balancer === name));
  // If something else served it already, DNS has had its time to move.
  const isPlanned = was
    .rowsOf(subject)
    .some((row) => served.some(({ server, balancer }) => server === row.server && balancer === row.balancer));
  if (!gone || isPlanned) return opened;
  return [
    {
      rule: 'address-changed',
      subject,
      cause: `its load balancer (${gone}) is replaced, and so is its address`,
      fix: 'acknowledge this, and point DNS at the new address once it is there',
    },
    ...opened,
  ];
}

function replacedBalancer({ before: { manifest: was }, after: { manifest: now } }: Kept): Finding[] {
  if (was.kind !== 'Service' || [was, now].some(({ spec }) => textAt(spec, 'type') !== 'LoadBalancer')) return [];
  const [earlier = {}, later = {}] = [was.metadata.annotations, now.metadata.annotations];
  const key = Object.keys({ ...earlier, ...later }).find(
    (each) => BALANCER_KIND.test(each) && earlier[each] !== later[each],
  );
  if (!key) return [];
  const cause = `${key} changes, which takes a new load balancer with a new address`;
  return [{ rule: 'address-changed', subject: labelOf(now), cause, fix: NEW_ADDRESS }];
}
