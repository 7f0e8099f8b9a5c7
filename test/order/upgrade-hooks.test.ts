// An upgrade hook runs in the first install too, so it must come after what it cannot do without.
import { Manifests } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { diffFiles } from '../diff/support';
import * as t from './support';

const APP = { image: 'app:1', env: [{ name: 'DATABASE', value: 'postgres://db:5432' }] };
const ARGO_HOOK = { 'argocd.argoproj.io/hook': 'Sync' };

const hook = (name: string, events: string, container: object = {}, more: object = {}, pod: object = {}) =>
  t.job(name, container, pod, { 'helm.sh/hook': events, ...more });
const weight = (value: number) => ({ 'helm.sh/hook-weight': String(value) });

function served(kind: string, name: string, container: object, more: object = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, ...container }] } };
  return [
    t.object('apps/v1', kind, name, { spec: { selector: { matchLabels: labels }, template, ...more } }),
    t.object('v1', 'Service', name, { spec: { selector: labels, ports: [{ port: 80 }] } }),
  ];
}

const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: t.claim('data').spec }];
const DB = served('StatefulSet', 'db', { image: 'postgres:17' }, { serviceName: 'db', volumeClaimTemplates });
const RELEASE = [...DB, ...served('Deployment', 'app', APP)];

function build(objects: any[], props: object = {}, gitops = 'flux') {
  const { platform, cluster } = t.setUp(gitops);
  new Manifests(cluster, 'app', { objects, ...props });
  return platform;
}

const findings = (platform: any) => platform.check().filter(({ rule }: any) => rule.startsWith('upgrade-hook'));

/** Each step that runs a pod, as the names in it. */
function order(platform: any) {
  const names = (step: string[]) =>
    step.flatMap((label) => /^(?:Job|Depl|Stat|Cluster\/).*?([\w-]+)$/.exec(label)?.[1] ?? []);
  return t
    .stepsOf(platform.render())
    .map((step) => names(step).join('+'))
    .filter(Boolean)
    .join(' ');
}

describe.each(t.TOOLS)('under %s', (gitops) => {
  test("a migration comes after its database and the install's job, and before its app", () => {
    const jobs = [
      t.job('init-migrations', APP, {}, ARGO_HOOK),
      hook('up-migrations', 'pre-upgrade', APP, ARGO_HOOK),
      hook('finish-migrations', 'post-upgrade', APP, ARGO_HOOK),
    ];
    const platform = build([...RELEASE, ...jobs], {}, gitops);
    expect(order(platform)).toBe('db init-migrations up-migrations app finish-migrations');
    const files = platform.render();
    expect(t.placesIn(files)('Service/db')).toBeLessThan(t.placesIn(files)('Job/init-migrations'));
    expect([...files.values()].join()).not.toContain('argocd.argoproj.io/hook: Sync');
    expect(findings(platform)).toEqual([]);

    const jobFirst = build([...RELEASE, ...jobs], { preUpgradeNeeds: [] }, gitops).render();
    expect([diffFiles(jobFirst, files).hazards, diffFiles(files, jobFirst).hazards]).toEqual([[], []]);
  });
});

test.each([
  ['is a post-install hook too', [hook('up', 'post-install,pre-upgrade', APP)], 'db up app up-after'],
  ['has an image of its own', [hook('migrate', 'pre-upgrade', { args: ['sh', '-c', 'psql -h db'] })], 'db migrate app'],
  [
    'shares variables that name its app',
    [
      hook('up', 'pre-upgrade', { ...APP, args: ['http://web'] }),
      ...served('Deployment', 'web', { ...APP, args: ['http://web'] }),
    ],
    'db up app+web',
  ],
  [
    'reaches its database through a proxy',
    [
      hook('up', 'pre-upgrade', { image: 'web:1', args: ['pool:5432'] }),
      ...served('Deployment', 'web', { image: 'web:1', args: ['pool:5432'] }),
      ...served('Deployment', 'pool', { args: ['db:5432'], image: 'pool:1' }),
    ],
    'pool+db up app+web',
  ],
  [
    'uses the database of an operator',
    [
      hook('up', 'pre-upgrade', { image: 'web:1', args: ['pg-rw:5432'] }),
      ...served('Deployment', 'web', { image: 'web:1', args: ['pg-rw:5432'] }),
      t.object('example.com/v1', 'Cluster', 'pg'),
    ],
    'pg up app+web+db',
  ],
])('a pre-upgrade job that %s', (_, objects, expected) => {
  const platform = build([...RELEASE, ...objects]);
  expect([order(platform), findings(platform)]).toEqual([expected, []]);
});

test('a post-install migration moves ahead with its rights', () => {
  const role = t.object('rbac.authorization.k8s.io/v1', 'Role', 'reader', {
    metadata: { annotations: { 'helm.sh/hook': 'post-install' } },
  });
  const objects = [hook('migrate', 'pre-upgrade', APP), hook('schema', 'post-install', APP)];
  const place = t.placesIn(build([...RELEASE, ...objects, role]).render());
  const places = ['StatefulSet/db', 'Job/schema', 'Job/migrate', 'Deployment/app'].map(place);
  expect(places).toEqual([...new Set(places)].sort((a, b) => a - b));
  expect(place('Role/reader')).toBeLessThanOrEqual(place('Job/schema'));
});

test.each(['pre', 'post'])("%s-upgrade jobs follow an install's, and pass no job that is a hook for both", (when) => {
  const [install, upgrade] = [`${when}-install`, `${when}-upgrade`];
  const events = [install, upgrade, upgrade, install, `${install},${upgrade}`, upgrade, install];
  const jobs = events.map((event, index) => hook('abcdefg'[index]!, event, {}, weight(index >> 1)));
  expect(order(build(jobs))).toBe('a d b c e g f');
});

describe('a job that needs what it may be meant to precede is refused', () => {
  const job = (container: object, pod?: object) => hook('prepare', 'pre-upgrade', container, {}, pod);

  test.each([
    ['a backup', [job({ image: 'postgres:17', args: ['sh', '-c', 'pg_dump -h db'] })], 'StatefulSet/db'],
    ["a backup in the app's image", [job({ ...APP, args: ['backup'] })], 'StatefulSet/db'],
    ['a call to the app', [job({ args: ['curl', 'http://app/drain'] })], 'Deployment/app'],
    ["such a call in the app's image", [job({ image: 'app:1', args: ['http://app/drain'] })], 'Deployment/app'],
    ['kubectl', [job({ image: 'kubectl:1', args: ['scale', 'deploy/app'] })], 'Deployment/app'],
    ["a StatefulSet's pod", [job({ command: ['kubectl', 'exec', 'db-0'] })], 'StatefulSet/db'],
    ["a StatefulSet's claim", [job({}, t.mountsClaim('data-db-0'))], 'StatefulSet/db'],
    ['a migration of each release', [job({ ...APP, args: ['migrate'] }), t.job('migrate', APP)], 'Job/migrate'],
  ])('%s', (_, objects, needed) => {
    const [problem, ...others] = findings(build([...RELEASE, ...objects]));
    expect([problem.rule, problem.severity ?? 'error', others]).toEqual(['upgrade-hook-order', 'error', []]);
    expect(problem.cause).toContain(`Job/prepare is a pre-upgrade hook that seems to need ${needed},`);

    // Each choice that the error names ends it.
    const named = [...problem.fix.matchAll(/kind: '(\w+)', name: '(\w+)'/g)].map(([, kind, name]) => ({ kind, name }));
    const sides = [named, []].map((preUpgradeNeeds) => {
      const place = t.placesIn(build([...RELEASE, ...objects], { preUpgradeNeeds }).render());
      return Math.sign(place(needed) - place('Job/prepare'));
    });
    expect(sides).toEqual([-1, 1]);
  });
});

test('a job that names no workload runs first, with a warning unless that was chosen', () => {
  const objects = [...RELEASE, hook('check', 'pre-upgrade')];
  expect(order(build(objects))).toBe('check app+db');
  expect(findings(build(objects))).toMatchObject([{ rule: 'upgrade-hook', severity: 'warning' }]);
  expect(findings(build(objects, { preUpgradeNeeds: [] }))).toEqual([]);
  expect(() => build(objects, { preUpgradeNeeds: [{ kind: 'Job', name: 'x' }] }).render()).toThrow('matches no object');
});
