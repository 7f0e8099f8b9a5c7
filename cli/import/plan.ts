// Chooses a construct for each object of the source.
import { CRD, isBuiltInGroup, kindDefinedBy } from '../../base/kinds';
import { type Fields, groupKindOf, groupOf, identityOf, type Manifest } from '../../base/manifest';
import { podSpecOf, referencesOf } from '../../base/pods';
import { toYaml } from '../../base/yaml/write';
import type { ExistingObject } from '../../synth/check/settings';
import { type Credentials, isOpenSecret } from './credentials';
import { filled } from './lift/container';
import { liftHelmRelease } from './lift/helm-release';
import { Neighbours } from './lift/neighbours';
import { liftRoute } from './lift/route';
import { tried } from './lift/trial';
import { liftWorkload, WORKLOAD_TYPES } from './lift/workload';
import type { Declaration, Program, Release, Source, SourceUnit, UnitPlan } from './model';
import { Names } from './names';
import type { NewFiles } from './new-files';
import { allObjectsOf, scopeTest } from './source/units';

/** A GitOps tool or Helm runs these on its own terms, which `Manifests` knows. */
const HOOKS = ['helm.sh/hook', 'argocd.argoproj.io/hook'];
const EVERYWHERE = new Set(['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt']);

export interface Planning {
  readonly kubeVersion: string;
  readonly credentials: Credentials;
  readonly files: NewFiles;
}

export function planProgram(source: Source, planning: Planning): Program {
  const all = allObjectsOf(source);
  const isKnownClusterScoped = scopeTest(all);
  const units = source.units.map((unit) => planUnit(unit, planning, isKnownClusterScoped, source.notes));
  const defined = new Set(all.flatMap((object) => kindDefinedBy(object)?.apis ?? []));
  const used = all.filter((object) => !isBuiltInGroup(groupOf(object))).map(({ apiVersion }) => apiVersion);
  const apis = [...new Set(used)].filter((api) => !defined.has(api)).sort();
  return { units, variables: source.variables, existing: outsiders(units), apis };
}

function planUnit(
  unit: SourceUnit,
  planning: Planning,
  isKnownClusterScoped: (object: Manifest) => boolean,
  notes: string[],
): UnitPlan {
  const { kubeVersion, credentials, files } = planning;
  const ids = new Names();
  const [neighbours, all] = [new Neighbours(unit.objects), new Neighbours(unit.objects)];
  const declarations: Declaration[] = [];
  const namespaceProp = (namespace: string | undefined): object => (namespace === unit.namespace ? {} : { namespace });
  const keep = (declaration: Declaration | undefined): boolean => {
    if (!declaration) return false;
    const props = { ...namespaceProp(declaration.objects[0]?.metadata.namespace), ...declaration.props };
    declarations.push({ ...declaration, props });
    ids.reserve(declaration.id);
    neighbours.take(declaration.objects);
    return true;
  };
  const declare = (type: string, id: string, props: Fields, objects: Manifest[]): void => {
    declarations.push({ type, id, props, calls: [], objects });
    neighbours.take(objects);
  };

  for (const object of unit.objects) {
    const { name, annotations = {} } = object.metadata;
    const groupKind = groupKindOf(object);
    const lift =
      groupKind === 'HelmRelease.helm.toolkit.fluxcd.io'
        ? liftHelmRelease
        : groupKind in WORKLOAD_TYPES && liftWorkload;
    if (lift && !ids.has(name) && !HOOKS.some((key) => key in annotations))
      lift(object, neighbours).some((choice) => keep(tried(choice, kubeVersion)));
  }
  for (const ingress of neighbours.rest.filter((object) => groupKindOf(object) === 'Ingress.networking.k8s.io')) {
    const { name } = ingress.metadata;
    const [route, service] = liftRoute(ingress, ids.id(name, `${name}-route`), all) ?? [];
    if (route && service) keep(tried(route, kubeVersion, [service]));
  }
  for (const release of unit.releases) {
    const id = ids.id(release.name, `${release.name}-chart`);
    const props = {
      ...namespaceProp(release.namespace),
      chart: saveChart(release, files),
      releaseName: id === release.name ? undefined : release.name,
      values: filled(credentials.inValues(release, notes)),
    };
    declarations.push({ type: 'HelmChart', id, props, calls: [], objects: release.objects, release });
  }
  // Nobody wants to read a CRD as code.
  const definitions = files.isInProject ? neighbours.rest.filter((object) => groupKindOf(object) === CRD) : [];
  if (definitions.length > 0) {
    const content = new Map([['', Buffer.from(definitions.map(toYaml).join(''))]]);
    const path = files.add(`manifests/${unit.name}-crds`, '.yaml', content);
    declare('Manifests', ids.id('crds'), { path }, definitions);
  }
  for (const object of neighbours.rest.filter((each) => !each.metadata.namespace && !isKnownClusterScoped(each))) {
    const id = ids.id(object.metadata.name, `${object.kind}-${object.metadata.name}`);
    declare('CustomResource', id, { clusterScoped: true, manifest: asWritten(object, unit) }, [object]);
  }
  const { rest } = neighbours;
  if (rest.length > 0) {
    const objects = rest.map((object) => asWritten(isOpenSecret(object) ? credentials.inSecret(object) : object, unit));
    declare('Manifests', ids.id('objects'), { objects }, rest);
  }
  const hasRoutes = declarations.some(({ type, props }) => type === 'Route' || props.expose);
  const props = {
    namespace: unit.namespace === unit.name ? undefined : unit.namespace,
    ingress: hasRoutes ? 'ingress-nginx' : undefined,
  };
  return { name: unit.name, props, dependsOn: unit.dependsOn, declarations };
}

function saveChart({ chartName, files: chart }: Release, files: NewFiles): string {
  return files.add(`charts/${new Names().id(chartName)}`, chart.has('') ? '.tgz' : '', chart);
}

function asWritten({ apiVersion, kind, metadata, ...body }: Manifest, unit: SourceUnit): Manifest {
  const namespace = metadata.namespace === unit.namespace ? undefined : metadata.namespace;
  return { apiVersion, kind, metadata: { ...metadata, namespace }, ...body };
}

/** For a construct of ours, a reference to nothing is an error. */
function outsiders(units: readonly UnitPlan[]): ExistingObject[] {
  const declarations = units.flatMap((unit) => unit.declarations);
  const held = new Set(declarations.flatMap(({ objects }) => objects.map(identityOf)));
  const missing = new Map<string, ExistingObject>();
  for (const object of declarations.filter(({ props }) => 'image' in props).flatMap(({ objects }) => objects)) {
    const { namespace } = object.metadata;
    for (const { kind, name } of referencesOf(podSpecOf(object) ?? {}).filter(({ optional }) => !optional)) {
      const identity = `${kind}/${namespace}/${name}`;
      if (!held.has(identity) && !EVERYWHERE.has(`${kind}/${name}`)) missing.set(identity, { kind, name, namespace });
    }
  }
  return [...missing.values()];
}
