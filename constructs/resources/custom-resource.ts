import type { Construct } from 'constructs';
import { fieldsAt, type Manifest, valueAt } from '../../base/manifest';
import { readObjects } from '../../readers/manifests';
import { type Readiness, READINESS_SHAPE } from '../../synth/readiness/rule';
import { attempt } from '../../tree/faults';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { setTraits } from '../../tree/traits';
import { projectDirOf } from '../core/platform';
import { refuseProp } from '../core/refuse';
import { IMPORT_PROPS, type Imported, Importer, type ImportProps } from '../imported/importer';
import { API_VERSION, KIND, readyWhen } from './readiness-rule';

/** An object whose name, by default, is the id of its construct. */
export interface CustomManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata?: Readonly<Partial<Manifest['metadata']>>;
  readonly [field: string]: unknown;
}

export interface CustomResourceProps extends ImportProps {
  /** @default - give `path` instead */
  readonly manifest?: CustomManifest;
  /**
   * A YAML or JSON file with the object. `include` picks one from a file that has several.
   * @default - give `manifest` instead
   */
  readonly path?: string;
  /** @default - the rule of its kind, or else the GitOps tool's own check */
  readonly readiness?: Readiness;
  /**
   * The kind has no namespace.
   * @default - as its CRD or the Cluster's `clusterScopedKinds` says
   */
  readonly clusterScoped?: boolean;
  /**
   * Leave the object out, with a note, on a cluster that lacks its API.
   * @default false - that is an error
   */
  readonly optional?: boolean;
}

const MANIFEST: is.Expectation = {
  ...is.fields,
  inspect: (manifest, name, complain) => {
    const check = (expectation: is.Expectation, ...path: string[]): boolean =>
      is.verify(expectation, valueAt(manifest, ...path), [name, ...path].join('.'), complain);
    check(is.required(API_VERSION), 'apiVersion');
    check(is.required(KIND), 'kind');
    check(is.fields, 'metadata');
    check(is.text, 'metadata', 'name');
    check(is.dnsLabel, 'metadata', 'namespace');
    for (const map of ['labels', 'annotations']) check(is.mapOf(is.anyText), 'metadata', map);
  },
};

const SHAPE: is.Shape<CustomResourceProps> = {
  ...IMPORT_PROPS,
  manifest: MANIFEST,
  path: is.text,
  readiness: is.objectOf(READINESS_SHAPE),
  clusterScoped: is.flag,
  optional: is.flag,
};

/**
 * One object of any kind, and the rule that says when it is ready.
 * @example
 * new CustomResource(cluster, 'orders', {
 *   manifest: { apiVersion: 'example.com/v1', kind: 'Database', spec: { size: 3 } },
 *   readiness: { ready: { condition: 'Ready' }, failed: { field: 'status.phase', equals: 'Failed' } },
 * });
 */
export class CustomResource extends Importer<CustomResourceProps> {
  constructor(scope: Construct, id: string, props: CustomResourceProps) {
    super(scope, id, props, SHAPE);
    if ((props?.manifest === undefined) === (props?.path === undefined)) {
      const cause = props?.path === undefined ? 'neither manifest nor path is set' : 'both manifest and path are set';
      refuseProp(this, cause, 'set exactly one of the two');
    }
    inPass('read', this, () => this.build());
  }

  private build(): void {
    const { path, readiness, clusterScoped, optional } = this.props;
    const objects = this.read();
    const adopted = [...this.adopt(objects).keys()];
    if (objects && adopted.length !== 1) {
      const fix = 'pick one with include, or use Manifests and a ReadinessRule';
      refuseProp(this, `'${path ?? 'manifest'}' gives ${adopted.length} objects`, fix);
    }
    for (const resource of adopted) {
      // The user wrote it, so a doubt about it is an error. A status is the controller's to write.
      setTraits(resource, { imported: false, clusterScoped, optional });
      delete resource.body.status;
      if (readiness) readyWhen(resource, readiness);
    }
  }

  private read(): Imported[] | undefined {
    const { manifest, path } = this.props;
    if (manifest) {
      const metadata = { ...fieldsAt(manifest, 'metadata'), name: manifest.metadata?.name ?? this.name };
      return [{ manifest: { ...manifest, metadata }, traits: {} }];
    }
    const objects = path
      ? attempt(this, 'unreadable-manifests', () => readObjects(path, projectDirOf(this)))
      : undefined;
    return objects?.map((object) => ({ manifest: object.manifest, traits: { source: object.source } }));
  }
}
