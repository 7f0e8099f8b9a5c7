import type { Construct } from 'constructs';
import { clusterScopedKindsOf } from '../../base/kinds';
import { groupKindOf, labelOf, type Manifest } from '../../base/manifest';
import { report } from '../../tree/faults';
import * as is from '../../tree/props';
import { setTraits, type Traits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { OBJECT_SELECTOR, type ObjectSelector, selects, selectsManifest } from '../core/patch';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';

export interface ImportProps extends CommonProps {
  /**
   * Keep only the objects that match one of these. It is an error if one matches nothing.
   * Cluster-scoped objects count as lying in this construct's namespace.
   * @default - all
   */
  readonly include?: readonly ObjectSelector[];
  /**
   * Drop the objects that match one of these. It is an error if one matches nothing.
   * A `namespace` matches no cluster-scoped object.
   * @default - none
   */
  readonly exclude?: readonly ObjectSelector[];
}

export const IMPORT_PROPS: is.Shape<ImportProps> = {
  ...COMMON_PROPS,
  include: is.listOf(OBJECT_SELECTOR),
  exclude: is.listOf(OBJECT_SELECTOR),
};

export interface Imported {
  readonly manifest: Manifest;
  readonly traits: Traits;
}

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'selfLink', 'managedFields'];
/** It repeats the whole object, a Secret's data included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The base of constructs whose objects someone else wrote. */
export abstract class Importer<P extends ImportProps> extends BuiltInComponent<P> {
  /** Makes a construct of each wanted object. Pass undefined if the input could not be read. */
  protected adopt<T extends Imported>(objects: readonly T[] | undefined): Map<Resource, T> {
    const adopted = new Map<Resource, T>();
    if (!objects) return adopted;
    for (const object of objects) {
      const label = labelOf(object.manifest).replaceAll('/', ':');
      const id = this.node.tryFindChild(label) ? `${label}:${adopted.size}` : label;
      const resource = new Resource(this, id, applicable(object.manifest, this.namespace));
      setTraits(resource, { ...object.traits, imported: true });
      adopted.set(resource, object);
    }
    const all = [...adopted.keys()];
    const { include, exclude } = this.props;
    // `include` takes cluster-scoped objects by namespace: to stop that would prune them.
    const included = matching(this, 'include', include, all);
    const excluded = exclude && matching(this, 'exclude', exclude, all, this.clusterScopedKinds(objects));
    for (const resource of all) {
      if (included?.has(resource) !== false && !excluded?.has(resource)) continue;
      this.node.tryRemoveChild(resource.node.id);
      adopted.delete(resource);
    }
    return adopted;
  }

  /** Whether `include` and `exclude` let an object through. */
  protected keeps({ apiVersion, kind, metadata }: Manifest): boolean {
    const object = { apiVersion, kind, metadata: { ...metadata, namespace: metadata.namespace || this.namespace } };
    const matches = (selector: ObjectSelector): boolean => selectsManifest(selector, object);
    const drops = (selector: ObjectSelector): boolean =>
      matches(selector) && !(selector.namespace && this.clusterScopedKinds([]).has(groupKindOf(object)));
    return this.props.include?.some(matches) !== false && !this.props.exclude?.some(drops);
  }

  /** The CRDs of other constructs do not count, since they may not have been read yet. */
  private clusterScopedKinds(objects: readonly Imported[]): Set<string> {
    const manifests = objects.map(({ manifest }) => manifest);
    return clusterScopedKindsOf(manifests, clusterOf(this)?._settings.clusterScopedKinds);
  }
}

export function matching(
  at: Construct,
  prop: string,
  selectors: readonly ObjectSelector[] | undefined,
  all: readonly Resource[],
  inNoNamespace?: ReadonlySet<string>,
): Set<Resource> | undefined {
  const matches = selectors?.flatMap((selector) => {
    const chosen = all.filter(
      (resource) => selects(selector, resource) && !(selector.namespace && inNoNamespace?.has(groupKindOf(resource))),
    );
    if (chosen.length > 0) return chosen;
    const alike = all.filter(({ kind }) => kind === selector.kind);
    const names = (alike.length > 0 ? alike : all).map(({ kind, name }) => `${kind}/${name}`);
    report(at, {
      rule: 'unmatched-selector',
      cause: `${JSON.stringify(selector)} in ${prop} matches no object`,
      fix: `remove it, or select one of ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', ...' : ''}`,
    });
    return [];
  });
  return matches && new Set(matches);
}

/** The object with a namespace, and without what a server wrote into it before it was exported. */
function applicable(manifest: Manifest, namespace: string | undefined): Manifest {
  const metadata = { ...manifest.metadata, namespace: manifest.metadata.namespace || namespace };
  for (const field of SERVER_FIELDS) Reflect.deleteProperty(metadata, field);
  const { [LAST_APPLIED]: _, ...annotations } = metadata.annotations ?? {};
  return { ...manifest, metadata: { ...metadata, annotations, labels: metadata.labels ?? undefined } };
}
