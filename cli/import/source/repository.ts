// Reads files, and follows the Kustomizations and Applications among them that point into the same repository.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isFolder } from '../../../base/files';
import { groupKindOf, identityOf, labelOf, type Manifest } from '../../../base/manifest';
import { orRefusal, type Problem, SlipwayError } from '../../../base/problems';
import { readObjects } from '../../../readers/manifests';
import { kustomizationIn } from '../../../readers/manifests/kustomize';
import type { Source, SourceUnit } from '../model';
import { Names } from '../names';
import { APPLICATION } from './application';
import { type Applier, Checkout, Foreign } from './checkout';
import { KUSTOMIZATION } from './kustomization';
import { commonestNamespace, newUnit, unitsByNamespace } from './units';

const APPLIERS: ReadonlyMap<string, Applier> = new Map([
  ['Kustomization.kustomize.toolkit.fluxcd.io', KUSTOMIZATION],
  ['Application.argoproj.io', APPLICATION],
]);

export interface RepositoryOptions {
  /** What a unit is called that has no name of its own. */
  readonly stem: string;
  readonly namespace: string;
  readonly cluster?: string;
  readonly kubeVersion: string;
}

export function readRepository(path: string, options: RepositoryOptions): Source {
  const entry = entryOf(resolve(path), options.cluster);
  const first = readObjects(existsSync(entry) ? entry : path, process.cwd()).map(({ manifest }) => manifest);
  const checkout = new Checkout(isFolder(entry) ? entry : dirname(entry), options.kubeVersion);
  const notes: string[] = [];
  const failures: Problem[] = [];
  const names = new Names([options.stem]);
  const loose = newUnit(options.stem, options.namespace);
  const followed = new Map<string, { object: Manifest; unit: SourceUnit; parent: SourceUnit; siblings: Manifest[] }>();
  const queue: [SourceUnit, Manifest[]][] = [[loose, first]];
  // The loop also sees what it adds. A level's ConfigMaps are known before the next level is built.
  for (const [parent, objects] of queue) {
    checkout.learn(objects, parent.namespace);
    for (const object of objects) {
      const applier = APPLIERS.get(groupKindOf(object));
      if (applier && followed.has(identityOf(object))) continue;
      const built = applier && orRefusal(() => applier.build(object, checkout));
      if (built instanceof Foreign) notes.push(`${labelOf(object)} stays as it is: ${built.reason}`);
      else if (built instanceof SlipwayError)
        failures.push({
          severity: 'error',
          rule: 'unreadable-manifests',
          path: labelOf(object),
          cause: built.reason,
          fix: built.fix,
        });
      if (!built || built instanceof SlipwayError) {
        parent.objects.push(object);
        continue;
      }
      const { name, namespace } = object.metadata;
      const home = built.namespace ?? commonestNamespace(built.objects) ?? options.namespace;
      const unit = {
        ...newUnit(names.id(name, `${namespace}-${name}`), home),
        releases: built.releases,
        isExplicit: built.isExplicit,
      };
      followed.set(identityOf(object), { object, unit, parent, siblings: objects });
      queue.push([unit, built.objects]);
    }
  }
  const creators = new Map([...followed.values()].map((each) => [each.unit, each]));
  for (const { object, unit, parent, siblings } of followed.values()) {
    const needed = APPLIERS.get(groupKindOf(object))!.comesAfter(object, siblings);
    const own = needed.flatMap((each) => followed.get(identityOf(each))?.unit.name ?? []);
    unit.dependsOn = [...(creators.has(parent) ? parent.dependsOn : []), ...own];
  }
  const units = [...unitsByNamespace(loose.objects, options.stem, options.namespace), ...creators.keys()];
  for (const unit of units.slice(0, units.length - creators.size))
    if (unit.name !== options.stem) Object.assign(unit, { name: names.id(unit.name) });
  return { units, variables: checkout.variables, failures, notes };
}

/** At the root of a Flux repository, the folder of one cluster. */
function entryOf(path: string, cluster: string | undefined): string {
  const clusters = join(path, 'clusters');
  if (!isFolder(path) || kustomizationIn(path) || !isFolder(clusters)) return path;
  const folders = readdirSync(clusters).filter((name) => isFolder(join(clusters, name)));
  const chosen = folders.length > 1 ? folders.find((name) => name === cluster) : (folders[0] ?? '');
  if (chosen !== undefined) return join(clusters, chosen);
  const fix = `import one of ${folders.map((name) => join(basename(path), 'clusters', name)).join(', ')}`;
  throw new SlipwayError('the repository describes several clusters', fix);
}
