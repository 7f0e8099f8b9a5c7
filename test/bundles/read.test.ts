import { createHash } from 'node:crypto';
import { AppBundle } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { readBundle } from '#lib/readers/bundles/index';
import { inOrder } from '#lib/readers/bundles/selection';
import { mergeLayers } from '#lib/readers/bundles/values';
import { scratchDir, writeFiles } from '../support/project';
import { newCluster, objectsIn } from '../support/render';
import {
  armada,
  armadaBundle,
  chart,
  chartDocument,
  type Content,
  documents,
  fluxBundle,
  tgzOf,
  withChecksums,
} from './support';

function projectWith(files: Content, more: Content = {}) {
  const projectDir = scratchDir();
  writeFiles(projectDir, { 'b.tgz': tgzOf(files, './'), ...more });
  return projectDir;
}

function read(files: Content, input: object = {}, more: Content = {}) {
  const { bundle, faults } = readBundle({ projectDir: projectWith(files, more), path: 'b.tgz', ...input });
  expect(faults.filter(({ severity }) => severity === 'error')).toEqual([]);
  return bundle!;
}

/** A bundle that is kept and not applied needs no Helm. */
function kept(files: Content, props: object = {}, more: Content = {}, clusterProps: object = {}) {
  const { platform, cluster } = newCluster(clusterProps, { projectDir: projectWith(files, more) });
  new AppBundle(cluster, 'app', { path: 'b.tgz', apply: false, lint: false, ...props });
  return platform;
}

function without(files: Content, ...paths: string[]) {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !paths.includes(path)));
}

const orderOf = (releases: any, disabled: any[] = []) =>
  inOrder(releases, new Set(disabled)).map(({ release, after }) => `${release.id}<${after.map(({ id }) => id).join()}`);

describe('the Armada layout', () => {
  test('groups follow one another, and the charts of a sequenced one do too', () => {
    const { releases } = read(
      withChecksums(armadaBundle({ db: { wait: { timeout: 1800 }, timeout: 5 }, api: { timeout: 60 } })),
    );
    expect(orderOf(releases)).toEqual(['db<', 'cache<db', 'api<db,cache', 'web<db,cache']);
    expect(orderOf(releases, [releases[1]])).toEqual(['db<', 'api<db', 'web<db']);
    expect(releases.map(({ releaseName, timeoutSeconds }) => [releaseName, timeoutSeconds])).toEqual([
      ['acme-db', 1800],
      ['acme-cache', 900],
      ['acme-api', 60],
      ['acme-web', 900],
    ]);
  });

  test('dependencies are subcharts that replace packed ones, and no order or release', () => {
    const files = {
      ...armadaBundle({ db: { dependencies: ['kit'] } }, chartDocument('kit')),
      ...chart('kit', { 'templates/_new.tpl': '' }),
      ...chart('db', {
        'charts/kit/templates/_old.tpl': '',
        'charts/kit-0.0.1.tgz': '',
        'charts/kit-extra-1.0.0.tgz': '',
      }),
    };
    const { releases } = read(files);
    expect(releases.map(({ id }) => id)).toEqual(['db', 'cache', 'api', 'web']);
    expect([...releases[0]!.chart().files.keys()].sort()).toEqual([
      'Chart.yaml',
      'charts/kit-extra-1.0.0.tgz',
      'charts/kit/Chart.yaml',
      'charts/kit/templates/_new.tpl',
    ]);
  });

  test('a chart may be a folder in the bundle, or lie in the charts folder', () => {
    const files = {
      ...without(
        armadaBundle({ db: { source: { type: 'local', location: './src', subpath: 'db' } } }),
        'charts/web-0.1.0.tgz',
      ),
      'src/db/Chart.yaml': 'name: db\nversion: 9.0.0',
    };
    const { releases } = read(files, { charts: 'charts' }, chart('web'));
    expect(releases.map((release) => release.chart().label)).toEqual([
      'b.tgz/src/db',
      'b.tgz/charts/cache-0.1.0.tgz',
      'b.tgz/charts/api-0.1.0.tgz',
      'charts/web-0.1.0.tgz',
    ]);
  });

  test('override documents change charts, groups and the manifest', () => {
    const meta = documents(
      armada('Chart', 'db', { wait: { timeout: 7 }, values: { a: 1 } }),
      armada('ChartGroup', 'front', { chart_group: ['web'] }),
      armada('Manifest', 'shop', { chart_groups: ['front', 'data'] }),
    );
    const { releases } = read(armadaBundle(), { overrideDocuments: ['meta.yaml'] }, { 'meta.yaml': meta });
    expect(orderOf(releases)).toEqual(['web<', 'db<web', 'cache<db']);
    expect(releases[1]).toMatchObject({ timeoutSeconds: 7, overrides: [{ values: { a: 1 } }] });
  });

  test('a wrapping folder, a BOM, CRLF and other spellings of checksums change nothing', () => {
    const files = armadaBundle();
    files['manifest.yaml'] = `\ufeff${String(files['manifest.yaml']).replaceAll('\n', '\r\n')}`;
    const sums = String(withChecksums(files)['checksum.md5']).replace(/^\w+/, (sum) => sum.toUpperCase());
    files['checksum.md5'] = sums.replaceAll('  ./', ' *').replaceAll('\n', '\r\n');
    expect(kept({}, {}, { 'b.tgz': tgzOf(files, 'shop-1.0/') }).check()).toEqual([]);
  });

  test('each setting with no equivalent gets one warning', () => {
    const odd = {
      wait: { labels: { a: 'b' }, resources: [] },
      upgrade: { pre: { delete: [{ type: 'job' }] } },
      test: { enabled: false },
    };
    const files = armadaBundle({
      db: odd,
      api: { ...odd, protected: {}, test: { enabled: true } },
      data: { sequence: true },
    });
    const problems = kept({ ...files, 'plugins/a.whl': '' }).check();
    expect(new Set(problems.map(({ severity, rule }) => `${severity} ${rule}`))).toEqual(
      new Set(['warning bundle-setting-ignored']),
    );
    expect(problems.map(({ cause }) => cause.replace(' has no equivalent, and is ignored for', ':'))).toEqual([
      'its plugins are not run',
      'protected: api',
      'sequence: db, cache',
      'test: api',
      'upgrade.pre: db, api',
      'wait.labels: db, api',
      'wait.resources: db, api',
    ]);
  });
});

describe('the FluxCD layout', () => {
  test('dependsOn is the order, the outer namespace wins, and the source and the Secrets are not objects', () => {
    const { releases, objects } = read(fluxBundle({ web: { targetNamespace: 'edge' } }));
    expect(orderOf(releases)).toEqual(['db<', 'web<db']);
    expect(releases).toMatchObject([
      { releaseName: 'edge-web', namespace: 'edge', timeoutSeconds: 300, group: 'shop' },
      { releaseName: 'db', namespace: 'shop', timeoutSeconds: 3723 },
    ]);
    expect(objects).toEqual([]);
  });

  test('values rank as in Flux: valuesFrom in order, inline values, then targetPath', () => {
    const from = (layer: string) => ({
      kind: 'Secret',
      name: `db-${layer}-overrides`,
      valuesKey: `db-${layer}-overrides.yaml`,
    });
    const pin = { kind: 'ConfigMap', name: 'pin', valuesKey: 'v', targetPath: 'd' };
    const valuesFrom = [pin, from('static'), from('system'), { kind: 'Secret', name: 'absent', optional: true }];
    const { releases } = read({
      ...fluxBundle({ db: { valuesFrom, values: { c: 'inline', d: 'inline' } } }),
      'fluxcd-manifests/base/kustomization.yaml': `resources: [helmrepository.yaml]\nconfigMapGenerator: [{name: pin, literals: ["v='\\"12\\"'"]}]`,
      'fluxcd-manifests/db/db-static-overrides.yaml': '{a: static, b: static, c: static}',
      'fluxcd-manifests/db/db-system-overrides.yaml': '{b: system, c: system}',
    });
    expect(mergeLayers(releases[1]!.layers)).toEqual({ a: 'static', b: 'system', c: 'inline', d: '12' });
  });

  test('a range takes the highest version that fits', () => {
    const spec = { chart: 'db', version: '0.x', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const files = {
      ...fluxBundle({ db: { chart: { spec } } }),
      ...chart('db', {}, '0.10.0'),
      ...chart('db', {}, '1.0.0'),
    };
    expect(read(files).releases[1]!.chart().version).toBe('0.10.0');
  });
});

describe('a faulty bundle', () => {
  const good = armadaBundle();
  const bomb = `a0: &a0 [x]\n${Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n')}`;
  const kustomization = 'fluxcd-manifests/kustomization.yaml';

  test.each<[string, Content, object?]>([
    ['does not match its checksum', { ...withChecksums(good), ...chart('db', { changed: '' }) }],
    ['does not match its checksum', { ...withChecksums(good), 'second.md5': `${'0'.repeat(32)}  manifest.yaml` }],
    ['which is not in the bundle', without(withChecksums(good), 'charts/db-0.1.0.tgz')],
    ['not a digest and a path', { ...good, 'checksum.md5': 'nonsense' }],
    ['its SHA-256 is', good, { sha256: '0'.repeat(64) }],
    ['no YAML file at its top holds', without(good, 'manifest.yaml')],
    ['several Armada manifests', { ...good, 'other.yaml': good['manifest.yaml']! }],
    ['bad YAML', { ...good, 'notes.yaml': 'a: [' }],
    ['bad YAML', { ...good, 'notes.yaml': '['.repeat(5000) }],
    ['aliases expand', { ...good, 'notes.yaml': bomb }],
    ['aliases expand', { ...good, ...chart('db', { 'values.yaml': bomb }) }],
    ['images inside a bundle', { ...good, 'images/a.tar': '' }],
    ["refers to the ChartGroup 'frnt'", armadaBundle({ manifest: { chart_groups: ['frnt'] } })],
    ["refers to the Chart 'dbb'", armadaBundle({ data: { chart_group: ['dbb'] } })],
    ["refers to the Chart 'kit'", armadaBundle({ db: { dependencies: ['kit'] } })],
    ["the Chart 'db' is also at", armadaBundle({}, chartDocument('db'))],
    ["'db' is released twice", armadaBundle({ data: { chart_group: ['db', 'db'] } })],
    ['db -> db', armadaBundle({ db: { dependencies: ['db'] } })],
    ['data.release is missing', armadaBundle({ db: { release: null } })],
    ["data.sequenced is 'yes please'", armadaBundle({ data: { sequenced: 'yes please' } })],
    ['the chart db-0.1.0.tgz is not in the bundle', without(good, 'charts/db-0.1.0.tgz')],
    ["has '..' in its path", { ...good, 'charts/db-0.1.0.tgz': tgzOf({ '../x': '' }) }],
    ["'nolabel', which is not a label", { ...good, 'metadata.yaml': 'labels: {worker: "a=b, nolabel"}' }],
    ["overrides names 'wbe'", good, { overrides: { wbe: {} } }],
    ['is in no group', armadaBundle({}, chartDocument('kit')), { overrides: { kit: {} } }],
    ['cannot be read', good, { overrides: { db: { files: ['gone.yaml'] } } }],
    ['not key=value', good, { overrides: { db: { set: ['hunter2'] } } }],
    ['not a list of strings', good, { overrides: { db: { set: 'password=hunter2' } } }],
    ['path is a URL', good, { path: 'https://example.com/b.tgz' }],
    ['slipway vendor', good, { path: undefined, url: 'https://example.com/b.tgz' }],
    ['no fluxcd-manifests/base/', without(fluxBundle(), 'fluxcd-manifests/base/kustomization.yaml')],
    ["'gone' is not in the bundle", { ...fluxBundle(), [kustomization]: 'resources: [base, db, gone]' }],
    ['is included twice', { ...fluxBundle(), [kustomization]: 'namespace: a\nresources: [base, db, .]' }],
    [
      'patches is not supported',
      { ...fluxBundle(), [kustomization]: 'namespace: a\nresources: [base, db]\npatches: [{}]' },
    ],
    [
      "'db-system-overrides.yaml' is not in the bundle",
      without(fluxBundle(), 'fluxcd-manifests/db/db-system-overrides.yaml'),
    ],
    ["depends on the HelmRelease 'dbb'", fluxBundle({ web: { dependsOn: [{ name: 'dbb' }] } })],
    ['web -> db -> web', fluxBundle({ db: { dependsOn: [{ name: 'web' }] } })],
    [
      "the chart 'db' 0.1.0 is not in",
      { ...without(fluxBundle(), 'charts/db-0.1.0.tgz'), ...chart('db', {}, '0.2.0') },
    ],
    ["the HelmRepository 'charts', which", { ...fluxBundle(), 'fluxcd-manifests/base/kustomization.yaml': '' }],
  ])('is refused with "%s"', (text, files, props) => {
    const problems = kept(files, props).check();
    const [error] = problems.filter(({ severity }) => severity === 'error');
    expect(`${error?.path}: ${error?.cause}; ${error?.fix}`).toMatch(/^dev\/app: /);
    expect(`${error?.cause}; ${error?.fix}`).toContain(text);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  test('has all its faults reported at once, each with its file and line', () => {
    const errors = kept(armadaBundle({ cache: { namespace: 'Shop' }, data: { chart_group: ['dbb'] } })).check();
    expect(errors.map(({ source }) => source).sort()).toEqual(['b.tgz/manifest.yaml:10', 'b.tgz/manifest.yaml:4']);
  });

  test('a right pin passes, and a file with no checksum is a warning', () => {
    const files = { ...withChecksums(good), 'extra.txt': '' };
    const sha256 = createHash('sha256').update(tgzOf(files, './')).digest('hex');
    expect(kept(files, { sha256 }).check()).toMatchObject([
      { severity: 'warning', cause: expect.stringContaining('extra.txt') },
    ]);
  });
});

describe('metadata.yaml', () => {
  test('node labels are kept as data for a bundle that is not applied, and nothing else is written', () => {
    const files = {
      ...armadaBundle(),
      'metadata.yaml': 'labels:\n  controller: a=1, example.com/b=2 c=\n  compute: d=4',
    };
    const output = kept(files, { nodes: { allInOne: true, workers: 'pool=x' } }).render();
    expect(objectsIn(output)).toEqual([]);
    expect(output.get('dev/_nodes/labels-app.yaml')).toBe(`---
nodes:
  - labels:
      a: "1"
      c: ""
      d: "4"
      example.com/b: "2"
    role: controller
    selector: node-role.kubernetes.io/control-plane
  - labels:
      d: "4"
    role: worker
    selector: pool=x
version: 1
`);
  });

  test('the system application has labels by its name', () => {
    const text = kept({ ...armadaBundle(), 'metadata.yaml': 'app_name: stx-openstack' })
      .render()
      .get('dev/_nodes/labels-app.yaml');
    expect(text?.match(/[\w-]+(?=: enabled)/g)).toEqual([
      'openstack-control-plane',
      'openstack-compute-node',
      'openvswitch',
      'sriov',
    ]);
  });

  test('a disabled chart needs no archive until it is enabled', () => {
    const files = { ...without(armadaBundle(), 'charts/db-0.1.0.tgz'), 'metadata.yaml': 'disabled_charts: [db]' };
    expect(kept(files).check()).toMatchObject([{ severity: 'note', cause: 'disabled_charts leaves out db' }]);
    expect(kept(files, { enable: ['db'] }).check()).toMatchObject([{ severity: 'error' }]);
  });

  test.each([
    ['{minimum: 1.30}', '1.29', true],
    ['{minimum: 1.32.2}', '1.32', false],
    ['{minimum: 1.32.2}', '1.32.1', true],
    ['{maximum: v1.33.1}', '1.34', true],
    ['{minimum: "1.9", maximum: "1.34"}', '1.34.3', false],
  ])('supported_k8s_version %s on %s is refused: %s', (range, kubeVersion, refused) => {
    const files = { ...armadaBundle(), 'metadata.yaml': `supported_k8s_version: ${range}` };
    const props = { apply: true, disable: ['db', 'cache', 'api', 'web'] };
    const rules = kept(files, props, {}, { kubeVersion })
      .check()
      .map(({ rule }) => rule);
    expect(rules).toEqual(refused ? ['bundle-kube-version'] : []);
  });
});
