// LimitRanges, against the pods and claims of their namespace.
import { type Fields, fieldsAt, groupKindOf, labelOf, listAt, type Manifest, textAt } from '../../../base/manifest';
import { containersOf } from '../../../base/pods';
import type { Fault } from '../../../base/problems';
import { formatQuantity } from '../../../base/quantity';
import { admittedSpecOf, milliAt, podAmountOf, type Side } from './pod';
import type { Surroundings } from './surroundings';

type Amounts = (side: Side, resource: string) => number | undefined;

export function checkLimits(object: Manifest, around: Surroundings): Fault[] {
  const ranges = around.within('LimitRange', object.metadata.namespace);
  const kind = groupKindOf(object);
  if (ranges.length === 0 || (kind !== 'Pod' && kind !== 'PersistentVolumeClaim')) return [];
  const spec = kind === 'Pod' ? admittedSpecOf(object, around) : {};
  const breachesOf = (entry: Fields): string[] => {
    // A claim has no limit, so its request is held to both bounds.
    if (entry.type === kind && kind !== 'Pod')
      return breaches(entry, 'it', (_, name) => milliAt(object, 'spec', 'resources', 'requests', name));
    if (entry.type === kind) return breaches(entry, 'the pod', (side, name) => podAmountOf(spec, side, name));
    return (entry.type === 'Container' ? containersOf(spec) : []).flatMap((container) => {
      const subject = `the container ${textAt(container, 'name')}`;
      const amounts: Amounts = (side, name) => milliAt(container, 'resources', side, name);
      return [...breaches(entry, subject, amounts), ...aboveDefault(entry, subject, amounts)];
    });
  };
  return ranges.flatMap((range) =>
    listAt(range, 'spec', 'limits')
      .flatMap(breachesOf)
      .map((breach) => ({
        rule: 'limit-range',
        cause: `is refused by ${labelOf(range)}: ${breach}`,
        fix: 'set its resources within the range, or widen the range',
      })),
  );
}

export function showAmount(milli: number, resource: string): string {
  return formatQuantity(milli / 1000, /memory|storage|hugepages/.test(resource) && milli % 1_024_000 === 0);
}

function breaches(entry: Fields, subject: string, amounts: Amounts): string[] {
  return ['min', 'max', 'maxLimitRequestRatio'].flatMap((bound) =>
    Object.keys(fieldsAt(entry, bound) ?? {}).flatMap((resource) => {
      const allowed = milliAt(entry, bound, resource) ?? 0;
      const [request, limit] = [amounts('requests', resource), amounts('limits', resource)];
      const stated = [request ?? [], limit ?? []].flat();
      const show = (milli: number): string => showAmount(milli, resource);
      if (bound === 'min') {
        if (request === undefined) return `${subject} requests no ${resource}, and the minimum is ${show(allowed)}`;
        const least = Math.min(...stated);
        return least < allowed
          ? `${subject} has ${show(least)} of ${resource}, below the minimum of ${show(allowed)}`
          : [];
      }
      if (bound === 'max') {
        if (limit === undefined) return `${subject} has no ${resource} limit, and the maximum is ${show(allowed)}`;
        const most = Math.max(...stated);
        return most > allowed
          ? `${subject} has ${show(most)} of ${resource}, above the maximum of ${show(allowed)}`
          : [];
      }
      if (request && limit && (limit / request) * 1000 <= allowed) return [];
      return `${subject} needs a ${resource} request and a limit of at most ${allowed / 1000} times that`;
    }),
  );
}

/** The server fills the default limit in without a look at the request, and then refuses the pod. */
function aboveDefault(entry: Fields, subject: string, amounts: Amounts): string[] {
  return Object.keys(fieldsAt(entry, 'default') ?? {}).flatMap((resource) => {
    const [request = 0, limit] = [amounts('requests', resource), amounts('limits', resource)];
    if (limit === undefined || limit !== milliAt(entry, 'default', resource) || request <= limit) return [];
    const [asked, given] = [request, limit].map((milli) => showAmount(milli, resource));
    return `${subject} requests ${asked} of ${resource}, above the default limit of ${given}`;
  });
}
