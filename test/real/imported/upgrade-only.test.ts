// What a chart makes only if `.Release.IsUpgrade`.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { only } from '../../support/render';
import { secretData } from '../../support/secrets';
import { ChartProject, chartYaml, config, deployment, job, object, secret } from './charts';

const hook = (events: string) => `helm.sh/hook: '${events}'`;
const inUpgrade = (text: string, otherwise = '') =>
  `{{- if .Release.IsUpgrade }}\n${text}{{- else }}\n${otherwise}{{- end }}\n`;
const chartOf = (text: string, files = {}) =>
  new ChartProject(config('settings', { tag: '.Values.tag' }), { 'templates/jobs.yaml': text, ...files }).with(
    { values: { tag: '1' }, preUpgradeNeeds: [] },
    { gitops: 'flux' },
  );

/** Each job by its name: its script, and whether it runs again when the chart's objects change. */
function jobsOf(objects: any[]) {
  const jobs = objects.filter(({ kind }) => kind === 'Job');
  return Object.fromEntries(
    jobs.map(({ metadata, spec: { template } }) => [
      metadata.name,
      [template.spec.containers[0].command[2], Boolean(template.metadata?.annotations?.['slipway/chart-revision'])],
    ]),
  );
}

test.each([
  ['a hook', inUpgrade(job('migrate', hook('pre-upgrade'), 'up')), { migrate: ['up', true] }],
  [
    'a hook behind a negation and a variable',
    `{{- $root := . }}{{- if not $root.Release.IsInstall }}\n${job('migrate', hook('pre-install,pre-upgrade'), 'up')}{{- end }}`,
    { migrate: ['up', true] },
  ],
  ['an ordinary job', inUpgrade(job('migrate-{{ .Release.Revision }}', '', 'up')), { 'migrate-1': ['up', true] }],
  [
    'a hook with another command',
    job('db', hook('pre-install,pre-upgrade'), '{{ ternary "up" "init" .Release.IsUpgrade }}'),
    { db: ['init', false], 'db-upgrade': ['up', true] },
  ],
  [
    'a job that is a hook only then',
    inUpgrade(job('db', hook('pre-upgrade'), 'up'), job('db', '', 'up')),
    { db: ['up', false], 'db-upgrade': ['up', true] },
  ],
  [
    "an upgrade hook's own command",
    job('db', hook('pre-upgrade'), '{{ ternary "up" "never" .Release.IsUpgrade }}'),
    { db: ['up', true] },
  ],
  ['no job of an install', inUpgrade('', job('seed', hook('post-install,post-upgrade'))), { seed: ['true', false] }],
  ['no hook for another event', inUpgrade(job('a', hook('pre-install')) + job('b', hook('pre-delete'))), {}],
])('an upgrade brings %s', (_, text, expected) => {
  expect(jobsOf(chartOf(text).objects())).toEqual(expected);
});

test('hooks that a helper switches on come as they would without it', () => {
  const account = object('v1', 'ServiceAccount', 'migrate', '', `annotations: {${hook('pre-upgrade')}}`);
  const hooks = job('migrate', hook('pre-upgrade')) + account;
  const project = chartOf(`{{- if include "migrates" . }}\n${hooks}{{- end }}`, {
    'templates/_helpers.tpl': '{{- define "migrates" }}{{ if .Release.IsUpgrade }}yes{{ end }}{{ end }}',
  });
  expect(project.files()).toEqual(chartOf(hooks).files());
  expect(project.objects().map(({ kind }) => kind)).toContain('Job');
});

test.each([
  ['itself', '(lookup "v1" "Secret" "app" "db").data.password'],
  ['through a helper', 'include "stored" .'],
])('a Secret that asks the cluster in an upgrade, %s, keeps its generated value', async (_, stored) => {
  const project = chartOf(inUpgrade(job('migrate', hook('pre-upgrade'))), {
    'templates/secret.yaml': inUpgrade(
      secret('db', { password: stored }),
      secret('db', { password: 'randAlphaNum 16' }),
    ),
    'templates/_helpers.tpl': '{{- define "stored" }}{{ fail "no password" }}{{ end }}',
  });
  project.clusterProps = {};
  const objects = await project.synced();
  expect(Object.keys(jobsOf(objects))).toEqual(['migrate']);
  expect(atob(objects.find(({ kind }) => kind === 'Secret').data.password)).toMatch(/^\w{16}$/);
});

test('a job of an upgrade that cannot be rendered is an error', () => {
  const project = chartOf(inUpgrade(job('migrate', hook('pre-upgrade'), '{{ required "set from" .Values.from }}')));
  expect(project.problems('helm-render')).toMatchObject([
    { severity: 'error', path: 'dev/app', cause: expect.stringMatching(/jobs of an upgrade.*set from/) },
  ]);
});

test('a workload that waits for what an upgrade looks up is an error, until the values give that', () => {
  const gated = (text: string) => `{{- if or .Release.IsUpgrade .Values.port }}\n${text}{{- end }}`;
  const project = chartOf(gated(deployment('db', 'login', 'a: b')), {
    'templates/ports.yaml': gated(config('ports', { port: '.Values.port | default (lookup "v1" "Service" "a" "b")' })),
  });
  expect(project.problems('helm-render')).toMatchObject([
    { severity: 'error', cause: expect.stringMatching(/Deployment\/db only in an upgrade.*templates\/ports\.yaml/) },
  ]);
  expect(project.with({ values: { port: 30000 } }).problems('helm-render')).toEqual([]);
});

const migration = job('migrate', hook('pre-upgrade'), 'up');
const helper = (name: string, body: string) => `{{- define "${name}" }}${body}{{ end }}\n`;

test.each<[string, Record<string, string>]>([
  ['another helper that fails', {}],
  [
    'a Secret that needs the cluster',
    { 'templates/secret.yaml': inUpgrade(secret('db', { a: 'include "stored" .' })) },
  ],
])('a helper switches a job on beside %s', (_, files) => {
  const project = chartOf(`{{- if include "migrates" . }}\n${migration}{{- end }}`, {
    ...files,
    'templates/_helpers.tpl':
      helper('migrates', '{{ if .Release.IsUpgrade }}{{/* never fail */}}required{{ end }}') +
      helper('stored', '{{ fail "no password" }}'),
  });
  expect(jobsOf(project.objects())).toEqual({ migrate: ['up', true] });
});

test('a template in a file or in the values tells an upgrade too', () => {
  const inFile = chartOf('{{ tpl (.Files.Get "job.yaml") . }}', { 'job.yaml': inUpgrade(migration) });
  const inValues = chartOf('{{ tpl .Values.extra . }}').with({ values: { extra: inUpgrade(migration) } });
  for (const project of [inFile, inValues]) expect(jobsOf(project.objects())).toEqual({ migrate: ['up', true] });
});

test.each([
  ['not (lookup "v1" "ConfigMap" .Release.Namespace (printf "%s" "settings"))', []],
  ['ne (lookup "v1" "ConfigMap" "app" "settings" | dig "data" "tag" "") "1"', []],
  ['lookup "v1" "ConfigMap" "app" "settings"', ['migrate']],
  ['"settings" | lookup "v1" "ConfigMap" "app"', ['migrate']],
  ['(lookup "v1" "ConfigMap" "" "").items', ['migrate']],
  ['lookup "v1" "ConfigMap" "other" "settings"', []],
  ['include "isOld" .', []],
])('in an upgrade, a job finds what the install made: %s', (condition, expected) => {
  const project = chartOf(inUpgrade(`{{- if ${condition} -}}\n{{ "\\n" }}${migration}{{- end }}\n`), {
    'templates/_helpers.tpl': helper('isOld', '{{ if not (lookup "v1" "ConfigMap" "app" "settings") }}yes{{ end }}'),
  });
  expect(Object.keys(jobsOf(project.objects()))).toEqual(expected);
});

test.each([
  ['generated', 'randAlphaNum 16', /^\w{16}$/],
  ['given', '.Values.password', /^pa\$&s$/],
])('a hook that looks up a %s password gets that of the install', async (_, source, expected) => {
  const found = '(lookup "v1" "Secret" "app" "db").data.password | b64dec';
  const fields = { password: found, url: `${found} | printf "db://shop:%s@db"` };
  const project = chartOf(inUpgrade(secret('copy', fields, `annotations: {${hook('pre-upgrade')}}`)), {
    'templates/secret.yaml': secret('db', { password: source }),
  }).with((password: string) => ({ values: { password } }));
  const objects = await project.synced('pa$&s');
  const { password } = secretData(only(objects, 'Secret', 'db'));
  expect(password).toMatch(expected);
  expect(secretData(only(objects, 'Secret', 'copy'))).toEqual({ password, url: `db://shop:${password}@db` });
});

test('a hook for upgrades alone has the fields of an upgrade', () => {
  const mode = (name: string, events: string) =>
    config(name, { install: '.Release.IsInstall' }, `annotations: {${hook(events)}}`);
  const objects = chartOf(mode('later', 'pre-upgrade') + mode('both', 'pre-install,pre-upgrade')).objects();
  expect(['later', 'both'].map((name) => only(objects, 'ConfigMap', name).data.install)).toEqual(['false', 'true']);
});

test('a packed subchart with CRLF brings its job of an upgrade', () => {
  const text = inUpgrade(`{{- if lookup "v1" "ConfigMap" "app" "settings" }}\n${migration}{{- end }}\n`);
  const project = chartOf('', {
    'charts/db/Chart.yaml': chartYaml('1.0.0', 'db'),
    'charts/db/templates/job.yaml': text.replaceAll('\n', '\r\n'),
  });
  const cwd = `${project.dir}/chart/charts`;
  spawnSync('helm', ['package', 'db'], { cwd });
  rmSync(`${cwd}/db`, { recursive: true });
  expect(jobsOf(project.objects())).toEqual({ migrate: ['up', true] });
});
