// ResourceQuotas, against the least that the platform's objects use once they all run.
import {
  type Fields,
  fieldsAt,
  groupKindOf,
  groupOf,
  labelOf,
  listAt,
  type Manifest,
  textAt,
  valueAt,
} from '../../../base/manifest';
import { containersOf } from '../../../base/pods';
import type { Fault } from '../../../base/problems';
import { showAmount } from './limits';
import { isStopped } from './made';
import { admittedSpecOf, milliAt, podAmountOf, type Side } from './pod';
import type { Surroundings } from './surroundings';

const ONE = 1000;
/** Their pods come and go, or depend on the nodes, so each must only fit alone. */
const UNCOUNTED = new Set(['Job', 'CronJob', 'DaemonSet']);
/** Controllers put one of each into every namespace. */
const GIVEN = /^(count\/)?(configmaps|serviceaccounts)$/;
const COMPUTE = /^(?:(requests|limits)\.)?(cpu|memory|ephemeral-storage|hugepages-.+|(?<=\.).+\/.+)$/;

interface Usage {
  total: number;
  /** The largest pod that has to start while all the others run. */
  extra?: { readonly amount: number; readonly owner: Manifest };
}

export class Quotas {
  /** By quota, then by the name of the resource. */
  private readonly used = new Map<Manifest, Map<string, Usage>>();

  constructor(private readonly around: Surroundings) {}

  /** Counts an object that `owner` is or makes, and tells why a quota refuses it whatever else there is. */
  add(object: Manifest, owner: Manifest): Fault[] {
    const quotas = this.around.within('ResourceQuota', object.metadata.namespace);
    if (quotas.length === 0) return [];
    const pod = groupKindOf(object) === 'Pod' ? admittedSpecOf(object, this.around) : undefined;
    const copies = object === owner || object.kind === 'ReplicaSet' ? 1 : this.copiesOf(owner);
    return quotas
      .filter((quota) => isInScope(pod, quota))
      .flatMap((quota) => {
        const used = this.used.get(quota) ?? new Map<string, Usage>();
        this.used.set(quota, used);
        return Object.keys(fieldsAt(quota, 'spec', 'hard') ?? {}).flatMap((name) => {
          const [amount, hard] = [this.usageOf(object, pod, name), milliAt(quota, 'spec', 'hard', name) ?? 0];
          const refusal = (reason: string, fix: string): Fault => ({
            rule: 'quota',
            cause: `is refused by ${labelOf(quota)}: ${reason}`,
            fix,
          });
          const unstated = pod && unstatedIn(pod, name);
          if (unstated) return refusal(unstated, 'set it, or give the namespace a LimitRange with a default');
          if (amount > 0 && amount <= hard) {
            const usage = used.get(name) ?? { total: GIVEN.test(name) ? ONE : 0 };
            used.set(name, usage);
            usage.total += amount * copies;
            if (pod && startsExtraPod(owner, copies) && amount > (usage.extra?.amount ?? 0))
              usage.extra = { amount, owner };
          }
          const reason = `it takes ${showAmount(amount, name)} of ${name}, and the quota is ${showAmount(hard, name)}`;
          return amount > hard ? refusal(reason, 'ask for less, or raise the quota') : [];
        });
      });
  }

  /** Empty for what is no quota. */
  excessOf(quota: Manifest): Fault[] {
    return [...(this.used.get(quota) ?? [])].flatMap(([name, { total, extra }]): Fault | [] => {
      const hard = milliAt(quota, 'spec', 'hard', name) ?? 0;
      const cause = `${labelOf(quota)} allows ${showAmount(hard, name)} of ${name}, and the objects of its namespace take ${showAmount(total, name)}`;
      const fix = 'raise the quota, or ask for fewer replicas or resources';
      if (total > hard) return { rule: 'quota', cause, fix };
      if (!extra || total + extra.amount <= hard) return [];
      const isUpdate = extra.owner.kind === 'Deployment';
      return {
        rule: 'quota-full',
        severity: 'warning',
        cause: `${cause}. So ${isUpdate ? 'an update of ' : ''}${labelOf(extra.owner)} waits for ever for a pod that takes ${showAmount(extra.amount, name)} more`,
        fix: isUpdate ? `${fix}, or set its strategy's maxUnavailable to 1` : fix,
      };
    });
  }

  private copiesOf(owner: Manifest): number {
    if (UNCOUNTED.has(owner.kind)) return 0;
    const scaler = this.around.scalerOf(owner);
    if (scaler?.kind === 'ScaledObject') return Number(valueAt(scaler, 'spec', 'minReplicaCount') ?? 0);
    return Number((scaler ? valueAt(scaler, 'spec', 'minReplicas') : valueAt(owner, 'spec', 'replicas')) ?? 1);
  }

  private usageOf(object: Manifest, pod: Fields | undefined, name: string): number {
    const { spec } = object;
    const resource = [this.around.definitions.resourceOf(object), groupOf(object) || []].flat().join('.');
    if (['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'].includes(`${object.kind}/${object.metadata.name}`))
      return 0;
    if (name === resource || name === `count/${resource}`) return ONE;
    if (pod) {
      const [, side = 'requests', compute] = COMPUTE.exec(name) ?? [];
      if (!compute) return 0;
      const runtime = this.around.find('RuntimeClass.node.k8s.io', textAt(pod, 'runtimeClassName'));
      const amount = podAmountOf(pod, side as Side, compute) ?? 0;
      // No limit stays no limit.
      return amount + (((amount > 0 || side === 'requests') && milliAt(runtime, 'overhead', 'podFixed', compute)) || 0);
    }
    if (resource === 'persistentvolumeclaims') {
      const wanted = name.replace(`${textAt(spec, 'storageClassName')}.storageclass.storage.k8s.io/`, '');
      if (wanted === 'requests.storage') return milliAt(spec, 'resources', 'requests', 'storage') ?? 0;
      return wanted === resource ? ONE : 0;
    }
    const type = resource === 'services' && textAt(spec, 'type');
    if (name === 'services.loadbalancers') return type === 'LoadBalancer' ? ONE : 0;
    if (name !== 'services.nodeports' || (type !== 'NodePort' && type !== 'LoadBalancer')) return 0;
    const allocates = valueAt(spec, 'allocateLoadBalancerNodePorts') !== false;
    return ONE * listAt(spec, 'ports').filter(({ nodePort }) => allocates || nodePort).length;
  }
}

/** A job does, and so does the update of a Deployment that may stop no old pod first. */
function startsExtraPod({ kind, spec }: Manifest, replicas: number): boolean {
  if (kind !== 'Deployment') return (kind === 'Job' || kind === 'CronJob') && !isStopped(spec);
  const { maxUnavailable = '25%', maxSurge = 1 } = fieldsAt(spec, 'strategy', 'rollingUpdate') ?? {};
  const stopped =
    typeof maxUnavailable === 'string' ? (parseInt(maxUnavailable) * replicas) / 100 : Number(maxUnavailable);
  return (
    replicas > 0 &&
    textAt(spec, 'strategy', 'type') !== 'Recreate' &&
    stopped < 1 &&
    maxSurge !== 0 &&
    maxSurge !== '0%'
  );
}

/** Under a quota on CPU or memory, each container must say how much it takes, unless the pod does. */
function unstatedIn(pod: Fields, name: string): string | undefined {
  const [, side = 'requests', resource] = /^(?:(requests|limits)\.)?(cpu|memory)$/.exec(name) ?? [];
  if (!resource || ['requests', 'limits'].some((key) => fieldsAt(pod, 'resources', key))) return undefined;
  const lacking = containersOf(pod).find((container) => milliAt(container, 'resources', side, resource) === undefined);
  return lacking && `the container ${textAt(lacking, 'name')} has no resources.${side}.${resource}`;
}

function affinityTermsOf({ affinity }: Fields): Fields[] {
  return ['podAffinity', 'podAntiAffinity'].flatMap((sort) => [
    ...listAt(affinity, sort, 'requiredDuringSchedulingIgnoredDuringExecution'),
    ...listAt(affinity, sort, 'preferredDuringSchedulingIgnoredDuringExecution').map(
      (weighted) => fieldsAt(weighted, 'podAffinityTerm') ?? {},
    ),
  ]);
}

/** A quota with scopes holds only pods. A scope that we cannot judge holds nothing. */
function isInScope(pod: Fields | undefined, { spec }: Manifest): boolean {
  const named = [valueAt(spec, 'scopes') ?? []].flat().map((scopeName): Fields => ({ scopeName, operator: 'Exists' }));
  return [...named, ...listAt(spec, 'scopeSelector', 'matchExpressions')].every(({ scopeName, operator, values }) => {
    if (!pod) return false;
    const asks = (side: Side): boolean => ['cpu', 'memory'].some((resource) => podAmountOf(pod, side, resource));
    const priorityClass = textAt(pod, 'priorityClassName') || undefined;
    const isListed = [values].flat().includes(priorityClass ?? '');
    const scopes: Readonly<Record<string, boolean>> = {
      Terminating: pod.activeDeadlineSeconds != null,
      NotTerminating: pod.activeDeadlineSeconds == null,
      BestEffort: !asks('requests') && !asks('limits'),
      NotBestEffort: asks('requests') || asks('limits'),
      CrossNamespacePodAffinity: affinityTermsOf(pod).some(
        ({ namespaces, namespaceSelector }) =>
          namespaceSelector || (Array.isArray(namespaces) && namespaces.length > 0),
      ),
      PriorityClass: { In: isListed, NotIn: !isListed, Exists: !!priorityClass }[String(operator)] ?? !priorityClass,
    };
    return scopes[String(scopeName)] === true;
  });
}
