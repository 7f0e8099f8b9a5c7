// What a take-over would do. It only reads the cluster.
import { groupKindOf, identityOf, labelOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { podTemplateOf } from '../../base/pods';
import { SlipwayError } from '../../base/problems';
import type { GitOpsDriver } from '../../synth/gitops/driver';
import type { RolloutUnit } from '../../synth/gitops/rollout';
import { fieldsApart } from '../diff/fields';
import { plain } from '../import/lift/residue';
import { withoutServerFields } from '../import/source/server-fields';
import type { Kubectl } from '../kubectl';
import { hasEarlierManager } from './fields';
import { findOwners, type Owner } from './owners';

const MAKES_A_SECRET = new Set(['SealedSecret.bitnami.com', 'ExternalSecret.external-secrets.io']);

export interface Plan {
  /** By the identity of the live object. */
  readonly declared: ReadonlyMap<string, Manifest>;
  /** The live objects whose fields are handed over. */
  readonly objects: readonly Manifest[];
  readonly owners: readonly Owner[];
  /** What an owner holds and the output lacks. It stays, with no owner. */
  readonly orphans: readonly string[];
  /** For each workload that the first sync would restart, the fields that differ. */
  readonly restarts: readonly { readonly object: string; readonly fields: readonly string[] }[];
}

/** `names` are those of the units to take over. */
export async function planTakeOver(
  kubectl: Kubectl,
  driver: GitOpsDriver,
  units: readonly RolloutUnit[],
  names: readonly string[],
): Promise<Plan> {
  const objectsOf = ({ stages }: RolloutUnit): Manifest[] => stages.flatMap(({ objects }) => objects);
  const chosen = units.filter(({ name }) => names.includes(name)).flatMap(objectsOf);
  const declared = new Map(
    chosen.flatMap((object) => asLive(object).map((each) => [identityOf(each), object] as const)),
  );
  const found = await kubectl.get(chosen.flatMap(asLive), '--show-managed-fields');
  const live = found.filter(({ metadata }) => listAt(metadata, 'ownerReferences').length === 0);
  const ours = new Set(units.flatMap(objectsOf).flatMap(asLive).map(identityOf));
  const owners = await findOwners(kubectl, live, ours);
  const held = new Set(owners.flatMap(({ holds }) => holds));
  const objects = live.filter((object) => held.has(identityOf(object)) || hasEarlierManager(object, driver));
  const workloads = objects.filter((object) => podTemplateOf(object) && !['Job', 'Pod'].includes(object.kind));
  const wanted = workloads.map((object) => declared.get(identityOf(object))!);
  const defaulted = await dryRun(kubectl, wanted);
  const restarts = workloads.flatMap((object) => {
    const [before, after] = [object, defaulted.get(identityOf(object)) ?? object].map((each) =>
      podTemplateOf(plain(withoutServerFields(structuredClone(each)))),
    );
    // An annotation that the output lacks is left as it is.
    const fields = fieldsApart(before, after).filter(
      ([path, , ours]) => ours !== undefined || !path.startsWith('metadata.annotations'),
    );
    return fields.length > 0 ? { object: labelOf(object), fields: fields.map(([path]) => path) } : [];
  });
  return { declared, objects, owners, orphans: [...held].filter((identity) => !ours.has(identity)), restarts };
}

/** The object, and the Secret that a controller makes of it. */
function asLive(object: Manifest): Manifest[] {
  if (!MAKES_A_SECRET.has(groupKindOf(object))) return [object];
  const name = textAt(object, 'spec', 'target', 'name') ?? object.metadata.name;
  return [object, { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: object.metadata.namespace } }];
}

/** The objects with the API server's defaults. It refuses a change to an immutable field. */
async function dryRun(kubectl: Kubectl, objects: readonly Manifest[]): Promise<Map<string, Manifest>> {
  if (objects.length === 0) return new Map();
  const { ok, stdout, stderr } = await kubectl.run(
    ['replace', '--dry-run=server', '--filename=-', '--output=jsonpath={@}{"\\n"}'],
    objects,
  );
  if (!ok) {
    const fix = 'give the program the live value, as selector, serviceName or podManagement do';
    throw new SlipwayError(`the cluster would refuse the output: ${stderr.split('\n')[0]}`, fix);
  }
  const answers = stdout
    .split('\n')
    .filter(Boolean)
    .map((line): Manifest => JSON.parse(line));
  return new Map(answers.map((object) => [identityOf(object), object]));
}
