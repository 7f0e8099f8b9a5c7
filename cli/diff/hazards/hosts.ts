import { type Coverage, type ExposedHost, exposedHosts } from '../../../synth/routes';
import type { Comparison } from '../comparison';
import type { Finding } from '../report';
import type { Snapshot } from '../snapshot';

/** Common or large kinds that have no say in routing, so their files need not be parsed. */
const UNROUTED = new Set(
  'deployment statefulset daemonset job cronjob configmap secret sealedsecret serviceaccount namespace application kustomization customresourcedefinition'.split(
    ' ',
  ),
);
const RANKS: Readonly<Record<Coverage, number>> = { none: 0, some: 1, all: 2 };
const GUARDS = [
  { key: 'authentication', rule: 'authentication-removed', prop: 'auth', noun: 'authentication' },
  { key: 'allowList', rule: 'allow-list-removed', prop: 'allowFrom', noun: 'IP allow-list' },
] as const;

export function hostHazards({ pairs, before, after }: Comparison): Finding[] {
  if (before.files.size === 0) return [];
  if (pairs.every((pair) => UNROUTED.has((pair.before ?? pair.after)!.manifest.kind.toLowerCase()))) return [];
  const hostsOf = (snapshot: Snapshot): ExposedHost[] =>
    exposedHosts(snapshot.objectsWhere((kind) => !UNROUTED.has(kind)).map(({ manifest }) => manifest));
  const served = new Map(hostsOf(after).map((now) => [now.host, now]));
  return hostsOf(before).flatMap((was): Finding[] => {
    const subject = was.host;
    const now = served.get(subject) ?? served.get(subject.replace(/^[^.]+/, '*'));
    if (!now) {
      return [
        {
          rule: 'host-removed',
          subject,
          cause: 'no route serves this host any more',
          fix: 'keep it in hosts until its users have moved',
        },
      ];
    }
    return GUARDS.filter(({ key }) => RANKS[now[key]] < RANKS[was[key]]).map(({ key, rule, prop, noun }) => ({
      rule,
      subject,
      cause:
        now[key] === 'none' ? `the host loses its ${noun}` : `some paths of the host are no longer behind its ${noun}`,
      fix: `set ${prop} on each of its routes, unless it is meant to be open`,
    }));
  });
}
