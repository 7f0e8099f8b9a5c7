import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { Manifests } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { readObjects } from '#lib/readers/manifests/index';
import { widgetDefinition } from '../support/objects';
import { scratchDir, writeFiles } from '../support/project';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';

const config = (name: string, more = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${more}`;
const json = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

function read(files: Record<string, string | Uint8Array>, path = '.') {
  const folder = scratchDir();
  writeFiles(folder, files);
  return readObjects(path, folder);
}
const placesIn = (files: Record<string, string>) =>
  read(files).map(({ manifest, source }) => `${manifest.metadata.name} ${source}`);

function imported(text: string, props: object = {}) {
  const projectDir = scratchDir();
  writeFiles(projectDir, { 'in.yaml': text });
  const { platform, cluster } = newCluster({}, { projectDir });
  const manifests = new Manifests(cluster, 'app', { path: 'in.yaml', ...props });
  return { platform, manifests, objects: () => objectsIn(platform.render(), 'dev/app/') };
}

describe('reading', () => {
  const text = `# é\n---\n${config('a', 'data:\n  text: |\n    é\n    two\n')}---\n\n---\n# nothing\n---\n${config('b')}...\n`;
  const utf16 = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  test.each([
    ['as it is', text],
    ['with a BOM', `\ufeff${text}`],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['from PowerShell', utf16],
    ['in big-endian UTF-16', Buffer.from(utf16).swap16()],
  ])('a file saved %s', (_, content) => {
    expect(read({ 'x.yaml': content })).toEqual([
      { manifest: { ...json('a'), data: { text: 'é\ntwo\n' } }, source: 'x.yaml:3' },
      { manifest: json('b'), source: 'x.yaml:16' },
    ]);
  });

  test('defaultMode: 0775 is 509', () => {
    const pod = `apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers: [{name: c, image: 'a:1'}]\n  volumes:\n    - name: v\n      configMap: {name: c, defaultMode: 0775}\n`;
    expect(only(imported(pod).objects(), 'Pod').spec.volumes[0].configMap.defaultMode).toBe(509);
  });

  test('anchors and merge keys', () => {
    const [{ manifest }] = read({ 'x.yaml': config('a', '  labels: &l {a: b, c: d}\ndata:\n  <<: *l\n  c: e\n') });
    expect(manifest.data).toEqual({ a: 'b', c: 'e' });
  });

  test('each item of a list has its own line, and a typed list gives it its kind', () => {
    const list = `apiVersion: v1\nkind: ConfigMapList\nitems:\n  - metadata: {name: a}\n\n  - metadata:\n      name: b\n`;
    expect(read({ 'x.yaml': `${list}---\napiVersion: v1\nkind: List\nitems: []\n` })).toEqual([
      { manifest: json('a'), source: 'x.yaml:4' },
      { manifest: json('b'), source: 'x.yaml:6' },
    ]);
  });

  test('a custom kind may end in List', () => {
    expect(placesIn({ 'x.yaml': 'apiVersion: a.io/v1\nkind: AllowList\nmetadata: {name: a}' })).toEqual(['a x.yaml:1']);
  });

  test('JSON objects one after another, with tabs', () => {
    const stream = [json('a'), json('b} {')].map((object) => JSON.stringify(object, null, '\t')).join('\n');
    expect(placesIn({ 'x.json': stream })).toEqual(['a x.json:1', 'b} { x.json:8']);
  });

  test('a folder is read in the order of its paths, without hidden and other files', () => {
    const files = { 'b.YML': config('b'), 'a/z.yaml': config('z'), '.git/c.yaml': config('c'), 'README.md': '# x' };
    expect(placesIn(files)).toEqual(['z a/z.yaml:1', 'b b.YML:1']);
  });

  test('a link back to the folder is not followed again', () => {
    const folder = scratchDir();
    writeFiles(folder, { 'a.yaml': config('a') });
    symlinkSync(folder, join(folder, 'loop'));
    expect(readObjects('.', folder)).toHaveLength(1);
  });

  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');
  test.each([
    [`${config('a')}---\ndata: [1,\n  b: }\n`, /^x.yaml:7: bad YAML/],
    [`${config('a')}---\nkind: Secret\n`, /^x.yaml:6: the document has no apiVersion/],
    [`${config('a')}---\na: [\n1]\nb: 'open\nc: d\n`, /^x.yaml:[79]: bad YAML/],
    ['password: *hunter2', /bad YAML: unidentified alias\n/],
    [config('{{ .Release.Name }}'), /^x.yaml:4: bad YAML: a value starts with '\{\{'/],
    ['- a\n', /^x.yaml:1: the document is a list/],
    ['apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}', /give it a name in place of generateName/],
    [config('a', '  labels: {enabled: yes}\n'), /metadata.labels.enabled of the ConfigMap is not a string/],
    [`a0: &a0 x\n${bomb}`, /aliases expand to more than/],
    ['a: &a [*a]', /aliases expand to more than/],
    ['['.repeat(100_000), /bad YAML/],
    [new Uint8Array([0x61, 0x3a, 0x20, 0xe9]), /neither UTF-8 nor UTF-16/],
  ])('bad input %# is refused', (content, message) => {
    expect(() => read({ 'x.yaml': content })).toThrow(message);
  });

  test('a chart among the manifests is named as one', () => {
    const files = { 'a.yaml': config('a'), 'web/Chart.yaml': 'apiVersion: v2\nname: web' };
    expect(() => read(files)).toThrow(/^web: it is a Helm chart[^]*HelmChart/);
  });

  test.each(['https://example.com/a.yaml', 'github.com/a/b/c?ref=v1', 'git@example.com:a/b.git'])(
    'a kustomization that would download %s is refused',
    (remote) => {
      const files = {
        'top/kustomization.yaml': 'resources: [../base]',
        'base/kustomization.yaml': `resources:\n- ${remote}`,
      };
      expect(() => read(files, 'top')).toThrow(/^base\/kustomization.yaml:2: .* never uses the network/);
    },
  );
});

describe('Manifests', () => {
  const three = [config('a', '  labels: {tier: x}\n'), config('b', '  namespace: other\n'), config('c')].join('---\n');
  const names = (objects: any[]) => objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);

  test("objects get the unit's namespace, and a stated one is kept", () => {
    expect(names(imported(three).objects())).toEqual(['app/a', 'other/b', 'app/c']);
  });

  test('include selects and exclude drops', () => {
    const props = { include: [{ namespace: 'app' }], exclude: [{ labels: { tier: 'x' } }] };
    expect(names(imported(three, props).objects())).toEqual(['app/c']);
  });

  test('a namespace drops no cluster-scoped object, in exclude or in include', () => {
    const crd = widgetDefinition(Testing.chart(), 'Cluster').toJson();
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'a' } };
    const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' } };
    const text = [crd, role, widget, json('a')].map((each) => JSON.stringify(each)).join('\n---\n');
    const kindsWith = (prop: string) =>
      imported(text, { [prop]: [{ namespace: 'app' }] })
        .objects()
        .map(({ kind }) => kind);
    expect(kindsWith('exclude')).toEqual(['ClusterRole', 'CustomResourceDefinition', 'Widget']);
    expect(kindsWith('include')).toEqual(['ClusterRole', 'ConfigMap', 'CustomResourceDefinition', 'Widget']);
  });

  test('a patch changes the objects that match', () => {
    const { manifests, objects } = imported(three);
    manifests.patch({ name: 'c' }, { data: { k: 'v' } });
    expect(objects().map(({ data }) => data)).toEqual([undefined, undefined, { k: 'v' }]);
  });

  test('a patch or a selector that matches nothing is an error', () => {
    const { platform, manifests } = imported(three, { exclude: [{ name: 'd' }] });
    manifests.patch({ kind: 'Secret' }, {});
    expect(
      errorsOf(platform)
        .map(({ rule }) => rule)
        .sort(),
    ).toEqual(['unmatched-patch', 'unmatched-selector']);
  });

  test('an unreadable file is the only error, and gives its line', () => {
    const { platform, manifests } = imported('a: b\n c: d');
    manifests.patch({ name: 'a' }, {});
    expect(errorsOf(platform)).toMatchObject([{ path: 'dev/app', source: 'in.yaml:2' }]);
  });

  test('an object given twice names both places', () => {
    const [{ cause, source }] = errorsOf(imported(`${config('a')}---\n${config('a')}`).platform);
    expect([source, cause]).toEqual(['in.yaml:6', expect.stringContaining('in.yaml:1')]);
  });

  test('what a server wrote into an exported object is left out', () => {
    const written = `  uid: x\n  resourceVersion: '7'\n  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{}'\n`;
    expect(imported(config('a', written)).objects()[0].metadata).toEqual({ name: 'a', namespace: 'app' });
  });

  test("Helm's delete hook in a plain file is left out", () => {
    const { platform, objects } = imported(config('a', '  annotations: {helm.sh/hook: pre-delete}\n'));
    expect(platform.check()).toMatchObject([{ rule: 'skipped-hook', severity: 'note', source: 'in.yaml:1' }]);
    expect(objects()).toEqual([]);
  });

  test('a Secret in the clear is an error', () => {
    const { platform } = imported('apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: b}');
    expect(errorsOf(platform)).toMatchObject([{ rule: 'plain-secret', source: 'in.yaml:1' }]);
  });

  test.each([
    [{ path: undefined }, 'path is missing'],
    [{ path: 'nowhere' }, "no file or folder 'nowhere'"],
    [{ path: 'https://example.com/a.yaml' }, 'path is a URL'],
    [{ url: 'https://example.com/a.yaml' }, 'both path and url'],
    [{ path: undefined, url: 'https://me:hunter2@example.com/a.yaml' }, "url is 'https://***@"],
    [{}, 'holds no object'],
  ])('%j is refused', (props, cause) => {
    expect(errorsOf(imported('# empty', props).platform)).toMatchObject([{ cause: expect.stringContaining(cause) }]);
  });

  test('it works in a stock Chart', () => {
    const folder = scratchDir();
    writeFiles(folder, { 'a.yaml': config('a') });
    const chart = Testing.chart();
    new Manifests(chart, 'app', { path: folder });
    expect(Testing.synth(chart)).toEqual([json('a')]);
  });
});

test('a file of a folder that has become empty is named in a warning', () => {
  const projectDir = scratchDir();
  const object = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
  writeFiles(projectDir, { 'in/a.yaml': object, 'in/b.yaml': '\ufeff\r\n', 'in/c.yaml': '# off for now\n' });
  const { platform, cluster } = newCluster({}, { projectDir });
  new Manifests(cluster, 'in', { path: 'in' });
  expect(platform.check()).toMatchObject([{ rule: 'empty-file', severity: 'warning', source: 'in/b.yaml' }]);
});
