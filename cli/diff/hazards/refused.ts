import { isDeepStrictEqual } from 'node:util';
import { ensure } from '../../../base/collections';
import { releaseOf } from '../../../base/kube-version';
import { groupKindOf, labelOf, type Manifest, valueAt } from '../../../base/manifest';
import { shortHash } from '../../../base/names';
import type { Fault } from '../../../base/problems';
import { Policies } from '../../../synth/check/admission/policies';
import { Surroundings } from '../../../synth/check/admission/surroundings';
import { checkRules, type RuleTree, ruleTreeOf } from '../../../synth/check/cel/custom-resources';
import { Report } from '../../../synth/check/report';
import { Definitions } from '../../../synth/check/schema/definitions';
import { DEFAULT_KUBE_VERSION, type UpdateContext } from '../../../synth/check/settings';
import { isRecreated } from '../appliers';
import type { Comparison, Kept } from '../comparison';
import type { Finding } from '../report';
import type { Snapshot } from '../snapshot';
import { isLostWhenDeleted } from './data';
import { canonical, RESTRICTIONS, type Update } from './immutable';

const NO_CONTEXT: UpdateContext = { release: releaseOf({ kubeVersion: DEFAULT_KUBE_VERSION }), crds: [] };

export function refusals(comparison: Comparison, context: UpdateContext = NO_CONTEXT): Finding[] {
  if (comparison.pairs.length === 0) return [];
  const rules = new Rules(comparison.after, context);
  const deletions = comparison.removed.flatMap((placed) =>
    rules
      .onDeletion(placed.manifest)
      .flatMap((objection) => (comparison.deletes(placed) ? findingOf(placed.manifest, 'deletion', objection) : [])),
  );
  return [...comparison.kept.flatMap((pair) => refusalsOf(comparison, rules, pair)), ...deletions];
}

function refusalsOf(comparison: Comparison, rules: Rules, pair: Kept): Finding[] {
  const [before, after] = [pair.before.manifest, pair.after.manifest];
  if (isDeepStrictEqual(before, after)) return [];
  const update: Update = {
    before,
    after,
    cluster: () => comparison.after,
    get applier() {
      return comparison.appliers.after.get(pair.after.folder);
    },
  };
  const fixed = (RESTRICTIONS[groupKindOf(after)] ?? []).flatMap(({ field, refuses, fix }): Objection[] => {
    const cause = refuses(update);
    return cause ? [{ rule: 'immutable', field, cause, fix }] : [];
  });
  return [...fixed, ...rules.onUpdate(before, after)].flatMap((objection): Finding[] => {
    const finding = findingOf(after, 'update', objection);
    // A tool makes an object anew for a field that cannot change, but not for a policy's verdict.
    if (objection.severity || objection.field === undefined || !isRecreated(after, update.applier)) return [finding];
    const cause = `${objection.field} ${objection.cause}, and the update is forced, so the object is deleted with its data and made anew`;
    return isLostWhenDeleted(before) ? [{ ...finding, rule: 'data-deleted', cause }] : [];
  });
}

function findingOf(manifest: Manifest, request: string, { rule, field, cause, fix, severity }: Objection): Finding {
  // With the new value in it, an acknowledgement does not cover a later change to the same field.
  const value = (field && valueAt(manifest, ...field.split('.'))) ?? (rule === 'immutable' ? undefined : manifest);
  const hash = manifest.kind === 'Secret' ? '' : `@${shortHash(canonical(value), 6)}`;
  const name = rule === 'immutable' ? field : `${field || 'policy'}-${shortHash(cause, 4)}`;
  const finding = { subject: labelOf(manifest), detail: `${name}${hash}`, fix };
  const what = `${field || 'it'} ${cause}`;
  return severity
    ? { ...finding, rule: 'change-doubtful', cause: `on this ${request}, ${what}` }
    : { ...finding, rule: 'change-refused', cause: `the cluster will refuse this ${request}: ${what}` };
}

/** Its cause follows the object's name, or the field's. */
interface Objection extends Fault {
  readonly field?: string;
}

/** What a CRD's rules and the admission policies have against an update or a deletion. */
class Rules {
  private readonly definitions: Definitions;
  private readonly policies: Policies;
  private readonly trees = new Map<unknown, RuleTree | undefined>();

  constructor(
    cluster: Snapshot,
    private readonly context: UpdateContext,
  ) {
    this.definitions = new Definitions(context.crds);
    const ofKind = (groupKind: string): Manifest[] => cluster.manifestsOfKind(groupKind);
    // Synth has refused parameters that nothing defines, so those that are missing here come from outside.
    this.policies = new Policies(new Surroundings(ofKind, this.definitions, context.release, () => true));
  }

  onUpdate(before: Manifest, after: Manifest): Objection[] {
    return [...this.transitions(before, after), ...this.policies.judge('UPDATE', after, before)];
  }

  onDeletion(manifest: Manifest): Objection[] {
    return this.policies.judge('DELETE', manifest);
  }

  private transitions(before: Manifest, after: Manifest): Objection[] {
    const { schema, discardsStatus = true } = this.definitions.find(after) ?? {};
    const tree = ensure(this.trees, schema, () => ruleTreeOf(schema));
    if (!tree) return [];
    const report = new Report(after, this.context.release);
    checkRules(tree, discardsStatus, report, before);
    return report.defects.map(({ doubt, ...defect }) => ({ ...defect, severity: doubt && 'note' }));
  }
}
