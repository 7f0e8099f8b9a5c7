// Judges each object alone, as the API server would.

import { isBuiltInGroup } from '../../base/kinds';
import { releaseOf } from '../../base/kube-version';
import { type Fields, groupOf, isFields, labelOf, type Manifest } from '../../base/manifest';
import { closest } from '../../base/names';
import { countOf, type Fault } from '../../base/problems';
import { gitOpsDriver } from '../gitops/drivers';
import { type ClusterModel, type Finding, findingOn, type Item, originalOf } from '../model';
import { hasReference } from '../secrets/references';
import { checkRules, CONFIRM, ruleTreeOf } from './cel/custom-resources';
import { type Defect, Report } from './report';
import { type Catalog, catalogOf, storedField, storedIndex } from './schema/built-in';
import type { Definitions } from './schema/definitions';
import { removalOf } from './schema/removed';
import { Walk } from './schema/walk';
import { customObjectCheck } from './server/custom-resources';
import { checkObjectMeta, type Meta, nameFormatOf } from './server/meta';
import type { SoundUnits } from './sound';

/** How the objects of one `apiVersion/Kind` are judged. */
interface Judge {
  readonly check: (report: Report) => void;
  /** Why none of them can be applied. Its cause follows the object's name. */
  readonly refusal?: Fault;
  /** Collects them, if the kind has no schema. */
  readonly unchecked?: Item[];
  readonly builtIn?: boolean;
}

export function checkObjects(
  cluster: ClusterModel,
  items: readonly Item[],
  definitions: Definitions,
  sound: SoundUnits,
): Finding[] {
  return new ObjectChecker(cluster, items, definitions, sound).run();
}

class ObjectChecker {
  private readonly findings: Finding[] = [];
  /** By apiVersion, then kind: joining the two for each object would cost a tenth of all the checks. */
  private readonly judges = new Map<string, Map<string, Judge>>();
  /** The objects that have no schema, by `apiVersion/Kind`. */
  private readonly unchecked = new Map<string, Item[]>();
  private readonly catalog: Catalog;
  /** A rule that cannot be evaluated is noted for one object only. */
  private readonly noted = new Set<string>();

  constructor(
    private readonly cluster: ClusterModel,
    private readonly items: readonly Item[],
    private readonly definitions: Definitions,
    private readonly sound: SoundUnits,
  ) {
    this.catalog = catalogOf(releaseOf(cluster.settings));
  }

  run(): Finding[] {
    for (const item of this.items) this.check(item);
    for (const [kind, unchecked] of this.unchecked) {
      const cause = `${countOf(unchecked.length, 'object')} of ${kind} had no schema to be checked against`;
      const fix = "list the kind's CRD in the Cluster's crds";
      this.findings.push(findingOn(unchecked[0]!, { rule: 'no-schema', severity: 'note', cause, fix }));
    }
    this.noteRelease();
    return this.findings;
  }

  private check(item: Item): void {
    // What counts is the Secret that the cluster ends up with, not the form that it travels in.
    const original = originalOf(item);
    const encrypted = isFields(original.sops);
    const manifest = encrypted ? { ...original, sops: undefined } : original;
    const judge = this.judges.get(manifest.apiVersion)?.get(manifest.kind) ?? this.addJudge(manifest);
    const { refusal, unchecked, builtIn } = judge;
    if (refusal) this.findings.push(findingOn(item, { ...refusal, cause: `${labelOf(manifest)} ${refusal.cause}` }));
    unchecked?.push(item);
    if (this.sound.has(item)) return;
    const valuesHidden = encrypted || (manifest.kind === 'Secret' && holdsReference(manifest));
    const report = new Report(manifest, this.catalog.release, valuesHidden);
    judge.check(report);
    if (report.defects.length === 0) return;
    this.sound.noteDefect(item);
    // A rule and server-side apply may object to the same entry.
    const certain = new Set(report.defects.filter(({ doubt }) => doubt !== 'server-side').map(({ field }) => field));
    for (const defect of report.defects) {
      if (defect.doubt === 'server-side' && certain.has(defect.field)) continue;
      if (defect.doubt === 'unevaluated' && this.noted.size === this.noted.add(defect.cause).size) continue;
      this.findings.push(findingOn(item, this.faultOf(manifest, defect, builtIn)));
    }
  }

  private faultOf(manifest: Manifest, { rule, field, cause, fix, doubt }: Defect, builtIn = false): Fault {
    const fault = { rule, cause: `${labelOf(manifest)}: ${field || 'it'} ${cause}`, fix };
    const { appliesServerSide } = gitOpsDriver(this.cluster.settings);
    if (doubt === 'unevaluated') return { ...fault, severity: 'note' };
    if (doubt === 'server-side') {
      const severity = appliesServerSide ? 'error' : 'warning';
      return { ...fault, severity, cause: `${fault.cause}, which server-side apply refuses` };
    }
    if (doubt === 'client-side' && appliesServerSide) return { ...fault, severity: 'warning' };
    const mayBeNew = doubt === 'newer-release' && builtIn && this.catalog.release > this.catalog.above;
    return mayBeNew ? { ...fault, severity: 'warning' } : fault;
  }

  private addJudge(manifest: Manifest): Judge {
    const { apiVersion, kind } = manifest;
    const judge = this.judgeOf(manifest, `${apiVersion}/${kind}`);
    this.judges.set(apiVersion, (this.judges.get(apiVersion) ?? new Map<string, Judge>()).set(kind, judge));
    if (judge.unchecked) this.unchecked.set(`${apiVersion}/${kind}`, judge.unchecked);
    return judge;
  }

  private judgeOf(manifest: Manifest, key: string): Judge {
    const { catalog } = this;
    const checkMeta = (report: Report): void => {
      const metadata = new Walk(catalog, report).struct(report.manifest.metadata, catalog.struct('meta.v1.ObjectMeta'));
      report.within(0, 'metadata');
      if (report.mistyped === 0) checkObjectMeta(metadata, nameFormatOf(manifest), report);
    };
    if (isBuiltInGroup(groupOf(manifest))) return this.builtInJudge(manifest, key, checkMeta);
    const { schema, discardsStatus = true, servedInstead } = this.definitions.find(manifest) ?? {};
    if (servedInstead) {
      const cause = `has the apiVersion ${manifest.apiVersion}, which its CRD does not serve`;
      return { check: checkMeta, refusal: { rule: 'unknown-kind', cause, fix: `use ${servedInstead.join(' or ')}` } };
    }
    if (!schema) return { check: checkMeta, ...this.withoutDefinition(manifest) };
    const rules = ruleTreeOf(schema);
    const checkSchema = customObjectCheck(schema, discardsStatus);
    return {
      check: (report) => {
        checkMeta(report);
        checkSchema(report);
        // Rules count on the schema, and the server too skips them for an object that breaks it.
        if (rules && report.defects.every(({ doubt }) => doubt === 'server-side'))
          checkRules(rules, discardsStatus, report);
      },
    };
  }

  /** A group may have more kinds than the CRDs at hand, so only a near miss is taken for a mistake. */
  private withoutDefinition(manifest: Manifest): Partial<Judge> {
    const { kind } = manifest;
    const kinds = this.definitions.kindsIn(groupOf(manifest));
    const guess = closest(
      kind,
      kinds.filter((known) => Math.abs(known.length - kind.length) <= 1),
    );
    if (!guess || guess === kind) return { unchecked: [] };
    const severity = guess.toLowerCase() === kind.toLowerCase() ? 'error' : 'warning';
    const cause = "is of a kind that none of its group's known CRDs defines";
    return { unchecked: [], refusal: { rule: 'unknown-kind', severity, cause, fix: `did you mean ${guess}?` } };
  }

  private builtInJudge({ apiVersion, kind }: Manifest, key: string, checkMeta: Judge['check']): Judge {
    const { catalog } = this;
    const here = `Kubernetes 1.${catalog.release}`;
    const removal = removalOf(apiVersion, kind);
    if (removal && removal.release <= catalog.release) {
      const cause = `has the apiVersion ${apiVersion}, which Kubernetes removed in 1.${removal.release}`;
      const fix = removal.successor ? `rewrite it for ${removal.successor}` : 'remove it: the kind has no successor';
      return { check: checkMeta, refusal: { rule: 'removed-api', cause, fix } };
    }
    const stored = storedField(storedIndex().kinds, key);
    if (stored && catalog.has(stored)) {
      const struct = catalog.struct(stored.type);
      const nameFormat = nameFormatOf({ apiVersion, kind });
      const check = (report: Report): void => {
        const clean = new Walk(catalog, report).struct(report.manifest, struct);
        const typed =
          report.mistyped === 0 ||
          !report.defects.some(({ rule, field }) => rule === 'wrong-type' && field.startsWith('metadata'));
        if (typed) checkObjectMeta(clean.metadata as Meta, nameFormat, report);
      };
      return { check, builtIn: true };
    }
    // Alpha and beta APIs can be switched on.
    if (removal || (this.cluster.apis.has(apiVersion) && /alpha|beta/.test(apiVersion))) {
      return { check: checkMeta, unchecked: [] };
    }
    const served = catalog.namesIn(storedIndex().kinds);
    const sameKind = served.filter((name) => name.endsWith(`/${kind}`)).map((name) => name.slice(0, -kind.length - 1));
    const guess = closest(
      kind,
      served.map((name) => name.slice(name.lastIndexOf('/') + 1)),
    );
    const fix = stored?.since
      ? `raise the Cluster's kubeVersion: 1.${stored.since} has it`
      : sameKind.length > 0
        ? `set apiVersion to ${sameKind.join(' or ')}`
        : guess
          ? `did you mean ${guess}?`
          : "correct apiVersion and kind, or add an alpha or beta API that is switched on to the Cluster's apis";
    const severity = catalog.release > catalog.above && !guess ? 'warning' : 'error';
    const cause = `is of a kind that ${here} does not serve in ${apiVersion}`;
    return { check: checkMeta, refusal: { rule: 'unknown-kind', severity, cause, fix } };
  }

  private noteRelease(): void {
    const { release, below, above } = this.catalog;
    if (release === below) return;
    const used = below === above ? `that of 1.${below} was used` : `a field of 1.${below} or of 1.${above} passes`;
    this.findings.push({
      at: this.cluster.owner,
      rule: 'approximate-schema',
      severity: 'note',
      cause: `Slipway has no schema of Kubernetes 1.${release}, so ${used}`,
      fix: CONFIRM,
    });
  }
}

function holdsReference({ data, stringData }: Fields): boolean {
  return [data, stringData].some((map) =>
    Object.values(map ?? {}).some((value) => typeof value === 'string' && hasReference(value)),
  );
}
