// The StarlingX samples, with stand-ins for the charts that they do not come with.
import { readFileSync } from 'node:fs';
import { AppBundle } from 'cdk8s-slipway';
import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { chart, type Content } from '../../bundles/support';
import { sharedPath } from '../../support/cluster';
import { must, scratchDir, writeFiles } from '../../support/project';
import { newCluster, objectsIn, only } from '../../support/render';

const sample = (path: string) => sharedPath(`samples/armada/${path}`);

/** YAML as Kubernetes reads it, by way of kubectl, so that our reader is not its own judge. */
function judged(texts: string[]): any[] {
  const wrapped = texts.map(
    (text) => `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\nspec:\n${text.replace(/^/gm, '  ')}\n`,
  );
  const args = ['patch', '--local', '-f', '-', '--type', 'merge', '-p', '{}', '-o', 'json'];
  const printed = must('kubectl', args, { input: wrapped.join('---\n') });
  return JSON.parse(`[${printed.replace(/^}\n{/gm, '},{')}]`).map(({ spec }: any) => spec);
}

function armadaSample(name: string) {
  const texts = readFileSync(sample(`${name}/manifest.yaml`), 'utf8').split(/^---.*\n/m);
  const all = judged(texts.filter((text) => loadAll(text, { json: true })[0]));
  const ofType = (type: string) => all.filter(({ schema }) => schema === `armada/${type}/v1`);
  const named = (type: string, wanted: string) => ofType(type).find(({ metadata }) => metadata.name === wanted).data;
  const charts: Content = {};
  for (const { data } of ofType('Chart')) {
    const version = /-([\d.]+)\.tgz$/.exec(data.source.location)![1];
    const kit = { 'templates/_kit.tpl': '{{- define "kit" }}present{{ end }}' };
    const uses = data.dependencies.length > 0 ? '{{ include "kit" . }}' : 'none';
    const echo = `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\ndata: {kit: ${uses}, values: {{ omit .Values "helm-toolkit" | toJson | quote }} }`;
    Object.assign(
      charts,
      chart(data.source.subpath, data.release === 'helm-toolkit' ? kit : { 'templates/echo.yaml': echo }, version),
    );
  }
  const [{ data: manifest }] = ofType('Manifest');
  const groups = manifest.chart_groups.map((group: string) => named('ChartGroup', group));
  const steps: any[][] = groups.flatMap(({ sequenced, chart_group }: any) => {
    const members = chart_group.map((member: string) => named('Chart', member));
    return sequenced ? members.map((member: any) => [member]) : [members];
  });
  return { charts, steps, prefix: manifest.release_prefix };
}

function render(name: string, charts: Content, props: object) {
  const projectDir = scratchDir();
  writeFiles(projectDir, charts);
  const { platform, cluster } = newCluster({ gitops: 'argocd' }, { projectDir });
  new AppBundle(cluster, 'stx', { path: sample(name), charts: 'charts', ...props });
  const objects = objectsIn(platform.render());
  const causes = platform
    .check()
    .filter(({ rule }) => rule.startsWith('bundle-'))
    .map(({ cause }) => cause);
  return { objects, causes };
}

/** Helm drops a null that no default lies under, or keeps it, depending on its version. */
const withoutNulls = (value: any) => JSON.parse(JSON.stringify(value ?? {}, (_, field) => field ?? undefined));
const seenBy = (objects: any[], release: string) =>
  withoutNulls(JSON.parse(only(objects, 'ConfigMap', release).data.values));

test.each([
  ['stx-platform', ['ceph-pools-audit'], 3, ['behavior', 'upgrade.pre', 'upgrades', 'wait.labels']],
  [
    'stx-openstack',
    ['barbican', 'ceph-rgw', 'gnocchi'],
    23,
    ['behavior', 'delete', 'upgrade.pre', 'upgrades', 'wait.labels', 'wait.resources'],
  ],
])('the Armada manifest of %s', (name, enable, count, ignored) => {
  const { charts, steps, prefix } = armadaSample(name);
  const { objects, causes } = render(name, charts, { layout: 'armada', enable });
  expect(causes.map((cause) => cause.split(' ')[0]).sort()).toEqual(ignored);
  expect(objects.filter(({ kind }) => kind === 'ConfigMap')).toHaveLength(count);
  const waves = steps.map((step) =>
    step.map((data) => {
      const release = `${prefix}-${data.release}`;
      expect(seenBy(objects, release)).toEqual(withoutNulls(data.values));
      expect(only(objects, 'ConfigMap', release)).toMatchObject({
        metadata: { namespace: data.namespace },
        data: { kit: data.dependencies.length > 0 ? 'present' : 'none' },
      });
      return Number(
        only(objects, 'Application', `stx-${data.release}`).metadata.annotations['argocd.argoproj.io/sync-wave'],
      );
    }),
  );
  expect(waves).toEqual(steps.map((step, index) => step.map(() => waves[0]![0]! + index)));
});

test('the FluxCD layout of stx-platform, with its placeholders and its disabled chart', () => {
  const charts = {
    ...chart('ceph-csi-rbd', undefined, '3.15.0'),
    ...chart('ceph-csi-cephfs'),
    ...chart('ceph-pools-audit'),
  };
  const byDefault = render('stx-platform', charts, {});
  expect(byDefault.causes).toContain('disabled_charts leaves out ceph-pools-audit');
  expect(byDefault.causes).toContain('it has both an Armada manifest and fluxcd-manifests/, which is used');
  expect(byDefault.objects.filter(({ kind }) => kind === 'ConfigMap')).toHaveLength(2);

  const { objects } = render('stx-platform', charts, { layout: 'flux', enable: ['ceph-pools-audit'] });
  const names = ['rbd-provisioner', 'cephfs-provisioner', 'ceph-pools-audit'];
  const statics = judged(
    names.map((name) =>
      readFileSync(sample(`stx-platform/fluxcd-manifests/${name}/${name}-static-overrides.yaml`), 'utf8'),
    ),
  );
  expect(names.map((name) => seenBy(objects, `stx-${name}`))).toEqual(statics.map(withoutNulls));
  const installed = objects.filter(({ kind }) => kind !== 'Application');
  expect(installed.map(({ kind, metadata }) => `${kind} in ${metadata.namespace}`)).toEqual(
    names.map(() => 'ConfigMap in kube-system'),
  );
});
