import { groupBy } from '../../../base/collections';
import { releaseOf } from '../../../base/kube-version';
import { groupKindOf, labelOf, type Manifest } from '../../../base/manifest';
import type { Fault } from '../../../base/problems';
import { type ClusterModel, type Finding, findingOn, type Item, originalOf } from '../../model';
import { existenceTest } from '../cluster/inventory';
import type { Definitions } from '../schema/definitions';
import { checkLimits } from './limits';
import { isStopped, objectsMadeBy } from './made';
import { isMutated } from './matching';
import { checkPodSecurity } from './pod-security';
import { checkExpressions, Policies } from './policies';
import { Quotas } from './quotas';
import { Surroundings } from './surroundings';

export function admit(cluster: ClusterModel, items: readonly Item[], definitions: Definitions): Finding[] {
  const { settings } = cluster;
  const byKind = groupBy(items.map(originalOf), groupKindOf);
  const ofKind = (groupKind: string): Manifest[] => byKind.get(groupKind) ?? [];
  const around = new Surroundings(ofKind, definitions, releaseOf(settings), existenceTest(cluster));
  const [policies, quotas] = [new Policies(around), new Quotas(around)];
  const findings: Finding[] = [];
  const noted = new Set<string>();
  for (const item of items) {
    const manifest = originalOf(item);
    for (const object of [manifest, ...objectsMadeBy(manifest)]) {
      const faults = [
        ...checkExpressions(object, around),
        ...checkPodSecurity(object, around, settings),
        ...checkLimits(object, around),
        ...quotas.add(object, manifest),
        ...policies.judge('CREATE', object),
      ];
      const subject = object === manifest ? labelOf(manifest) : `the ${object.kind} of ${labelOf(manifest)}`;
      for (const fault of faults) {
        if (fault.severity === 'note' && noted.size === noted.add(fault.cause).size) continue;
        findings.push(
          findingOn(item, softened({ ...fault, cause: `${subject} ${fault.cause}` }, object, manifest, around)),
        );
      }
    }
  }
  const excesses = items.flatMap((item) => quotas.excessOf(item.manifest).map((fault) => findingOn(item, fault)));
  return [...findings, ...excesses];
}

function softened(fault: Fault, object: Manifest, owner: Manifest, around: Surroundings): Fault {
  if (fault.severity) return fault;
  if (object !== owner && isStopped(owner.spec, object.kind) && !around.scalerOf(owner)) {
    return { ...fault, severity: 'warning', cause: `${fault.cause}. None is made until the ${owner.kind} is started` };
  }
  if (!isMutated(object, around)) return fault;
  return { ...fault, severity: 'warning', cause: `${fault.cause}, unless a mutating webhook mends it first` };
}
