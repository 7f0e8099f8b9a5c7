// The updates and deletions that a CRD's rules or an admission policy refuse.
import type { Manifest } from '../../../base/manifest';
import type { Fault } from '../../../base/problems';
import { Policies } from '../../../synth/check/admission/policies';
import { Surroundings } from '../../../synth/check/admission/surroundings';
import { checkRules, ruleTreeOf, type RuleTree } from '../../../synth/check/cel/custom-resources';
import { Report } from '../../../synth/check/report';
import { Definitions } from '../../../synth/check/schema/definitions';
import type { UpdateContext } from '../../../synth/check/settings';
import type { Snapshot } from '../snapshot';

/** Its cause follows the object's name, or the field's. */
export interface Objection extends Fault {
  readonly field?: string;
}

export class Rules {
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
    if (!this.trees.has(schema)) this.trees.set(schema, ruleTreeOf(schema));
    const tree = this.trees.get(schema);
    if (!tree) return [];
    const report = new Report(after, this.context.release);
    checkRules(tree, discardsStatus, report, before);
    return report.defects.map(({ doubt, ...defect }) => ({ ...defect, severity: doubt && 'note' }));
  }
}
