import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { OperatorCatalog } from 'cdk8s-slipway';
import { definition } from '../resources/definition';
import { scratchDir, writeFiles } from '../support/project';
import { newCluster, objectsIn } from '../support/render';

export const CRD = definition('example.com');

export function csv(version: string, spec: any = {}, modes = ['OwnNamespace', 'AllNamespaces'], annotations?: any) {
  const types = ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces'];
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: `demo.v${version}`, annotations },
    spec: {
      version,
      installModes: types.map((type) => ({ type, supported: modes.includes(type) })),
      customresourcedefinitions: { owned: [{ name: CRD.metadata.name, kind: 'Thing', version: 'v1' }] },
      ...spec,
    },
  };
}

/** The files of a bundle in `folder`. `annotations` are given without their common prefix. */
export function bundle(folder: string, version: any, annotations: any = {}, crd: any = CRD) {
  const all = { 'mediatype.v1': 'registry+v1', 'package.v1': 'demo', 'channels.v1': 'stable', ...annotations };
  const lines = Object.entries<string>(all).map(
    ([key, value]) => `  operators.operatorframework.io.bundle.${key}: ${value}\n`,
  );
  return {
    [`${folder}/metadata/annotations.yaml`]: `annotations:\n${lines.join('')}`,
    [`${folder}/manifests/csv.yaml`]: JSON.stringify(version),
    [`${folder}/manifests/crd.yaml`]: JSON.stringify(crd),
  };
}

/** A CRD with this many bytes of text that does not compress. */
export function hugeDefinition(bytes: number) {
  const noise = createHash('shake256', { outputLength: Math.ceil(bytes * 0.75) })
    .update('seed')
    .digest('base64');
  const crd: any = structuredClone(CRD);
  crd.spec.versions[0].schema.openAPIV3Schema.description = noise;
  return crd;
}

/** A cluster with a catalog of these files. */
export function catalogOf(files: Record<string, string | Uint8Array>, props: any = {}, clusterProps: any = {}) {
  const projectDir = scratchDir();
  writeFiles(`${projectDir}/operators`, files);
  const { platform, cluster } = newCluster(clusterProps, { projectDir });
  const catalog = new OperatorCatalog(cluster, 'catalog', { path: 'operators', ...props });
  return { platform, cluster, catalog, objects: () => objectsIn(platform.render()) };
}

export function parseLines(text: string): any[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The documents in a catalog's ConfigMaps. */
export function served(objects: any[]) {
  const parts = objects
    .flatMap(({ binaryData = {} }) => Object.entries<string>(binaryData))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return parseLines(gunzipSync(Buffer.concat(parts.map(([, data]) => Buffer.from(data, 'base64')))).toString());
}

/** The manifests that the bundles among some documents carry. */
export function carried(documents: any[]) {
  return documents
    .flatMap(({ properties = [] }) => properties)
    .filter(({ type }) => type === 'olm.bundle.object')
    .map(({ value }) => JSON.parse(Buffer.from(value.data, 'base64').toString()));
}
