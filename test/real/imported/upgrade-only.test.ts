// What a chart makes only if `.Release.IsUpgrade`.
import { expect, test } from 'vitest';
import { ChartProject, config, deployment, job, object, secret } from './charts';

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
