// The custom APIs that a chart is told of: the Cluster's, those of CRDs outside charts, and those of earlier charts.
// Later charts do not count, since each could then change what the other renders.
import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { kindDefinedBy } from '../../synth/kinds';
import { entryOf } from '../../synth/ledger';
import { isFields, type Manifest } from '../../synth/manifest';
import { PROVIDED_APIS } from '../../synth/model';
import { clusterOf } from '../core/cluster';
import { impliedApis } from '../core/inherited';
import type { Resource } from '../core/resource';

const known = new WeakMap<IConstruct, Set<string>>();

export function customApisFor(chart: IConstruct): Set<string> {
  const cluster = clusterOf(chart);
  if (!cluster) return new Set(impliedApis(chart));
  let apis = known.get(cluster);
  if (!apis)
    known.set(cluster, (apis = new Set([...cluster._settings.apis, ...cluster.node.findAll().flatMap(apisOf)])));
  return apis;
}

/** Tells later charts of the CRDs among these objects. */
export function announceApis(chart: IConstruct, objects: Iterable<Resource>): void {
  const apis = customApisFor(chart);
  for (const object of objects) for (const api of apisOf(object)) apis.add(api);
}

function apisOf(construct: IConstruct): string[] {
  const declared = entryOf(construct)?.declared ?? [];
  const provided = declared.filter(({ topic }) => topic === PROVIDED_APIS.name).map(({ value }) => String(value));
  if (!(construct instanceof ApiObject) || construct.kind !== 'CustomResourceDefinition') return provided;
  const manifest = definitionOf(construct);
  const defined = manifest && kindDefinedBy(manifest);
  return defined?.apis.flatMap((api) => [api, `${api}/${defined.groupKind.split('.')[0]}`]) ?? [];
}

function definitionOf(object: ApiObject): Manifest | undefined {
  const { apiVersion, kind, name } = object;
  // CRDs are large, and rendering one copies it.
  if ('body' in object && isFields(object.body)) return { apiVersion, kind, metadata: { name }, ...object.body };
  try {
    return object.toJson();
  } catch {
    // Collecting the object reports why.
    return undefined;
  }
}
