import type { Construct } from 'constructs';
import { surroundsPods } from '../../base/hooks';
import type { Manifest } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { eventsOf, isIdleHook, type Placed, placeHooks, type Sourced } from '../../readers/helm/hooks';
import { readObjects } from '../../readers/manifests';
import { objectsOf } from '../../readers/manifests/objects';
import { attempt, report } from '../../tree/faults';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { projectDirOf } from '../core/platform';
import { refusing } from '../core/refuse';
import { noteIdleHook } from './hooks';
import { IMPORT_PROPS, Importer, type ImportProps } from './importer';
import { HOOK_PROPS, type HookProps, orderUpgradeHooks } from './upgrade-hooks';
import { FILE_URL, SHA256, vendored } from './vendored';

export interface ManifestsProps extends ImportProps, HookProps {
  /**
   * A YAML or JSON file, or a folder of them. A folder with a `kustomization.yaml` is built.
   * @default - give `url` instead
   */
  readonly path?: string;
  /**
   * A file that `slipway vendor` downloads into the repository.
   * @default - give `path` instead
   */
  readonly url?: string;
  /**
   * The SHA-256 sum that the download must have.
   * @default - that of the first download, which the lock file keeps
   */
  readonly sha256?: string;
  /**
   * The objects themselves, as Kubernetes spells them.
   * @default - give `path` instead
   */
  readonly objects?: readonly Manifest[];
}

const SHAPE: is.Shape<ManifestsProps> = {
  ...IMPORT_PROPS,
  ...HOOK_PROPS,
  path: is.text,
  url: FILE_URL,
  sha256: SHA256,
  objects: is.listOf(is.fields),
};

/**
 * Objects from YAML or JSON files, read as Kubernetes reads them.
 * @example
 * new Manifests(cluster, 'metallb', { path: 'manifests/metallb.yaml' })
 *   .patch({ kind: 'Deployment', name: 'controller' }, { spec: { replicas: 2 } });
 */
export class Manifests extends Importer<ManifestsProps> {
  constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id, props, SHAPE);
    const path = this.locate(props);
    inPass('read', this, () => {
      const objects = attempt(this, 'unreadable-manifests', () => (path ? this.read(path) : this.given()));
      const adopted = this.adopt(objects && withHooksPlaced(objects));
      if (objects) orderUpgradeHooks(this, adopted, this.props);
      for (const [resource, { manifest, traits }] of adopted) {
        if (!isIdleHook(manifest)) continue;
        // Only now, so that a selector may name it.
        this.node.tryRemoveChild(resource.node.id);
        noteIdleHook(this, manifest.kind, eventsOf(manifest), traits.source);
      }
    });
  }

  private locate(given: ManifestsProps | undefined): string | undefined {
    const { path, url, sha256 } = this.props;
    const refuse = refusing(this);
    if (given?.objects !== undefined)
      return (path ?? url ?? sha256) ? refuse('objects is set beside a path or a URL', 'keep one of them') : undefined;
    if (given?.path === undefined && given?.url === undefined) {
      return refuse('path is missing', 'set it to a file or a folder, or set url');
    }
    if (path && url) return refuse('both path and url are set', 'remove one of the two');
    if (path && sha256) return refuse('sha256 is set, but it only applies to url', 'remove it');
    if (path && FILE_URL.accepts(path)) return refuse('path is a URL', "pass it as url, and run 'slipway vendor'");
    return url ? vendored(this, { url, sha256 }) : path;
  }

  private given(): Sourced[] | undefined {
    return this.props.objects?.flatMap((object, index) =>
      objectsOf(object, `objects[${index}]`).map(({ manifest }) => ({ manifest })),
    );
  }

  private read(path: string): Sourced[] {
    const objects = readObjects(path, projectDirOf(this), (source) => {
      const cause = 'this file is empty, so any object that it held leaves the output';
      report(this, { rule: 'empty-file', severity: 'warning', cause, fix: 'restore the file, or delete it', source });
    });
    // Taken as it is, a folder emptied by mistake would prune everything that it held.
    if (objects.length === 0) throw new SlipwayError(`'${path}' holds no object`, 'correct the path, or remove this');
    return objects;
  }
}

/** The files may be the output of `helm template`. An account or the like comes before every job as it is. */
function withHooksPlaced(objects: readonly Sourced[]): Placed[] {
  const idle = objects.filter(({ manifest }) => isIdleHook(manifest));
  return [
    ...placeHooks(objects.filter(({ manifest }) => !isIdleHook(manifest))).map((placed) =>
      placed.traits.hook && surroundsPods(placed.manifest)
        ? { ...placed, traits: { source: placed.traits.source } }
        : placed,
    ),
    ...idle.map(({ manifest, source }) => ({ manifest, traits: { source }, events: [] })),
  ];
}
