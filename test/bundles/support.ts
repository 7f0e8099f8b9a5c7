import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';

export type Content = Record<string, string | Uint8Array>;

export interface Entry {
  path: string;
  content?: string | Uint8Array;
  type?: any;
  linkpath?: string;
}

/** A tar archive of exactly these entries, whatever their paths are. */
export function tarOf(entries: Entry[]) {
  const blocks = entries.flatMap(({ content = '', type = 'File', ...entry }) => {
    const [body, header] = [Buffer.from(content), Buffer.alloc(512)];
    new Header({ ...entry, type, size: body.length, mode: 0o644, mtime: new Date(0) }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export function tgzOf(files: Content, prefix = '') {
  return gzipSync(tarOf(Object.entries(files).map(([path, content]) => ({ path: prefix + path, content }))));
}

export function withChecksums(files: Content): Content {
  const lines = Object.entries(files).map(
    ([path, content]) => `${createHash('md5').update(content).digest('hex')}  ./${path}\n`,
  );
  return { ...files, 'checksum.md5': lines.join('') };
}

/** It writes its values into a ConfigMap. */
const ECHO = `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { values: {{ toJson .Values | quote }} }
`;

/** The entry of a packed chart in a bundle. */
export function chart(
  name: string,
  files: Content = { 'templates/echo.yaml': ECHO },
  version = '0.1.0',
  more = '',
): Content {
  const all = { 'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n${more}`, ...files };
  return { [`charts/${name}-${version}.tgz`]: tgzOf(all, `${name}/`) };
}

export function echoChart(name: string, defaults: object, more: Content = {}) {
  return chart(name, { 'templates/echo.yaml': ECHO, 'values.yaml': JSON.stringify(defaults), ...more });
}

export function documents(...all: object[]) {
  return all.map((one) => `---\n${JSON.stringify(one)}\n`).join('');
}

export function armada(type: string, name: string, data: object) {
  return { schema: `armada/${type}/v1`, metadata: { schema: 'metadata/Document/v1', name }, data };
}

export function chartDocument(name: string, data: object = {}) {
  const source = { type: 'tar', location: `http://charts.invalid/${name}-0.1.0.tgz`, subpath: name };
  return armada('Chart', name, {
    chart_name: name,
    release: name,
    namespace: 'shop',
    source,
    dependencies: [],
    ...data,
  });
}

/** A sequenced group of db and cache, and then a group of api and web. `changes` go into the charts' documents. */
export function armadaBundle(changes: Record<string, object> = {}, ...extra: object[]): Content {
  const names = ['db', 'cache', 'api', 'web'];
  return {
    'manifest.yaml': documents(
      ...names.map((name) => chartDocument(name, changes[name])),
      armada('ChartGroup', 'data', { sequenced: true, chart_group: ['db', 'cache'], ...changes.data }),
      armada('ChartGroup', 'front', { chart_group: ['api', 'web'] }),
      armada('Manifest', 'shop', { release_prefix: 'acme', chart_groups: ['data', 'front'], ...changes.manifest }),
      ...extra,
    ),
    ...Object.assign({}, ...names.map((name) => chart(name))),
  };
}

/** `db`, and `web` after it. `changes` go into the releases' specs. */
export function fluxBundle(changes: Record<string, object> = {}): Content {
  const release = (name: string, spec: object): Content => {
    const holders = ['static', 'system'].map((layer) => `${name}-${layer}-overrides`);
    return {
      [`fluxcd-manifests/${name}/kustomization.yaml`]: documents({
        namespace: 'inner',
        resources: ['helmrelease.yaml'],
        secretGenerator: holders.map((holder) => ({ name: holder, files: [`${holder}.yaml`] })),
        generatorOptions: { disableNameSuffixHash: true },
      }),
      [`fluxcd-manifests/${name}/helmrelease.yaml`]: documents({
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        metadata: { name, labels: { chart_group: 'shop' } },
        spec: {
          chart: { spec: { chart: name, version: '0.1.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
          valuesFrom: holders.map((holder) => ({ kind: 'Secret', name: holder, valuesKey: `${holder}.yaml` })),
          ...spec,
          ...changes[name],
        },
      }),
      ...Object.fromEntries(holders.map((holder) => [`fluxcd-manifests/${name}/${holder}.yaml`, ''])),
      ...chart(name),
    };
  };
  return {
    'metadata.yaml': 'app_name: shop\napp_version: 1.0-1\n',
    'fluxcd-manifests/kustomization.yaml': 'namespace: shop\nresources: [base, web, db]\n',
    'fluxcd-manifests/base/kustomization.yaml': 'resources: [helmrepository.yaml]\n',
    'fluxcd-manifests/base/helmrepository.yaml': documents({
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'HelmRepository',
      metadata: { name: 'charts' },
      spec: { url: 'http://charts.invalid' },
    }),
    ...release('db', { timeout: '1h2m3s' }),
    ...release('web', { dependsOn: [{ name: 'db' }] }),
  };
}
