// The collected platform: what the transform, check and serialize steps work on.
import type { IConstruct } from 'constructs';
import { addTo, ensure } from '../base/collections';
import type { Fields, Manifest } from '../base/manifest';
import type { Fault } from '../base/problems';
import { type Topic, topic } from '../tree/topics';
import type { Traits } from '../tree/traits';
import type { CheckSettings } from './check/settings';
import type { SyncOptions } from './gitops/settings';
import type { SpokeSettings } from './gitops/spoke';
import type { ImageSettings } from './images/settings';
import type { NodeSetup } from './registry/topic';
import type { SecretSettings } from './secrets/settings';

export interface PlatformSettings {
  /** Absolute path that relative paths start from. */
  readonly projectDir: string;
  readonly repo?: string;
  readonly branch: string;
  readonly repoPath: string;
  readonly recipients: readonly string[];
  readonly withoutPreviews?: boolean;
  /** The checks may use the user's cache folder. */
  readonly remembersChecks?: boolean;
}

export interface ClusterSettings extends SpokeSettings, SecretSettings, ImageSettings, CheckSettings {
  readonly name: string;
  readonly kubeVersion: string;
  /** `group/version` of what the cluster serves beyond Kubernetes itself: given, or implied by other props. */
  readonly apis: readonly string[];
  /** `Kind.group` of custom kinds that have no namespace. */
  readonly clusterScopedKinds: readonly string[];
  /** The cluster picks user and group ids, so pods must not fix them. */
  readonly assignsIds: boolean;
  readonly nodeSetup?: NodeSetup;
}

/** Declared by a construct that is a cluster. */
export const CLUSTER = topic<ClusterSettings>('cluster');
/** Declared by a unit. A stock Chart gets the defaults. */
export const UNIT = topic<{ readonly sync?: SyncOptions }>('unit');
/** What a construct depends on in its own unit. */
export const DEPENDS_IN_UNIT = topic<IConstruct>('depends-in-unit');
/** A `group/version` that a construct's own props imply, or that it installs by other means than a CRD. */
export const PROVIDED_APIS = topic<string>('provided-apis');
/** A file for the cluster's folder, such as `_nodes/registries.yaml`. */
export const FILES = topic<{ readonly path: string; readonly text: string }>('files');
/** More for a folder's `kustomization.yaml`: one of the FILES to list, and other fields. */
export const KUSTOMIZE = topic<{ readonly folder: string; readonly resource?: string; readonly fields?: Fields }>(
  'kustomize',
);
/** Shown in `_bootstrap/README.md`. Equal steps are shown once. */
export const MANUAL_STEPS = topic<ManualStep>('manual-steps');
/** A step that many constructs ask for. It is shown after their own, whichever of them comes first. */
export const SHARED_STEPS = topic<ManualStep>('shared-steps');

export interface NamespaceLabels {
  readonly namespace: string | undefined;
  readonly labels: Readonly<Record<string, string>>;
}

export const NAMESPACE_LABELS = topic<NamespaceLabels>('namespace-labels');

export interface ManualStep {
  /** What must already be true, or a step before or after the cluster is connected to Git. */
  readonly when: 'assumed' | 'before' | 'after';
  readonly title: string;
  /** Markdown. */
  readonly text: string;
  /** Each is a list of arguments, quoted when printed, or a finished line of shell. Paths start from the repository's root. */
  readonly commands?: readonly (string | readonly string[])[];
}

export interface Item {
  manifest: Manifest;
  /** The Secret as it was before the secrets step sealed it, with references in place of values. */
  unsealed?: Manifest;
  /** Kept by `textOf`. */
  text?: string;
  traits: Traits;
  readonly owner: IConstruct;
  readonly unit: UnitModel;
}

export interface UnitModel {
  /** Also its folder. Names that start with `_` are ours. */
  readonly name: string;
  /** The name that it had before `movedFrom`, which its Application or Kustomization keeps. */
  formerName?: string;
  readonly owner: IConstruct;
  readonly namespace?: string;
  readonly sync: SyncOptions;
  items: Item[];
  readonly dependsOn: Set<UnitModel>;
  /** Set by the ordering step: the unit's objects by the order in which they are applied. */
  stages: readonly Stage[];
  /** Set by the ordering step: the length of the longest chain of units before this one. */
  depth: number;
}

export interface Stage {
  /** Empty for the main phase; otherwise `.before`, `.before-2`, `.needs` and so on. */
  readonly suffix: string;
  /** The suffix of the stage that its objects belong to: its own, or a later one's, ahead of which it applies them. */
  readonly owner: string;
  readonly items: readonly Item[];
  /** Those that the next stage does not wait for, though their owner does. */
  readonly unawaited?: readonly Item[];
}

export interface Declared<T> {
  readonly value: T;
  readonly owner: IConstruct;
  /** Undefined if the construct is in no unit. */
  readonly unit?: UnitModel;
}

/** A fault, and the construct that has it. */
export interface Finding extends Fault {
  readonly at: IConstruct;
  /** An error that leaves the output whole, so that `silence` may overrule it. */
  readonly silenceable?: true;
}

export class ClusterModel {
  readonly name: string;
  units: UnitModel[] = [];
  readonly findings: Finding[] = [];
  /** `settings.apis`, and what the cluster's constructs and CRDs add. Kubernetes' own groups are not in it. */
  readonly apis: Set<string>;
  private readonly derived = new Map<unknown, unknown>();
  private readonly topics = new Map<string, Declared<unknown>[]>();

  constructor(
    readonly owner: IConstruct,
    readonly settings: ClusterSettings,
    readonly platform: PlatformModel,
  ) {
    this.name = settings.name;
    this.apis = new Set(settings.apis);
  }

  /** Every object, in a new list. */
  get items(): Item[] {
    // Many times faster than `flatMap`.
    return ([] as Item[]).concat(...this.units.map(({ items }) => items));
  }

  declared<T>({ name }: Topic<T>): readonly Declared<T>[] {
    return (this.topics.get(name) ?? []) as Declared<T>[];
  }

  declare<T>({ name }: Topic<T>, value: T, owner: IConstruct = this.owner, unit?: UnitModel): void {
    addTo(this.topics, name, { value, owner, unit });
  }

  /** What `derive` gives for this cluster, worked out on first use. */
  once<T>(derive: (cluster: ClusterModel) => T): T {
    return ensure(this.derived, derive, () => derive(this)) as T;
  }

  report(at: IConstruct, fault: Fault): void {
    this.findings.push({ ...fault, at });
  }

  reportOn(item: Item, fault: Fault): void {
    this.findings.push(findingOn(item, fault));
  }

  addUnit(name: string, owner: IConstruct, namespace?: string, sync: SyncOptions = {}): UnitModel {
    const unit: UnitModel = { name, owner, namespace, sync, items: [], dependsOn: new Set(), stages: [], depth: 0 };
    this.units.push(unit);
    return unit;
  }
}

export interface PlatformModel {
  readonly owner: IConstruct;
  readonly settings: PlatformSettings;
  /** The clusters being synthesized. */
  readonly clusters: ClusterModel[];
  /** Those, and the ones left out by `--cluster`, which have their declarations but no objects. */
  readonly allClusters: ClusterModel[];
  /** Faults outside any cluster. */
  readonly findings: Finding[];
  /** The unit that each chart became. */
  readonly units: Map<IConstruct, UnitModel>;
}

export function addItem(unit: UnitModel, manifest: Manifest, owner = unit.owner, traits: Traits = {}): Item {
  const item: Item = { manifest, owner, unit, traits, text: undefined };
  unit.items.push(item);
  return item;
}

/** The object as its construct made it, before any sealing. */
export function originalOf({ manifest, unsealed }: Item): Manifest {
  return unsealed ?? manifest;
}

/** The unit that a construct lies in. */
export function unitOf(platform: PlatformModel, construct: IConstruct): UnitModel | undefined {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    const unit = platform.units.get(scope);
    if (unit) return unit;
  }
  return undefined;
}

/** A fault of one object, at the place that the object came from. */
export function findingOn(item: Item, fault: Fault): Finding {
  return { source: item.traits.source, ...fault, at: item.owner };
}
