// Each chart is installed and upgraded twice over: by Helm, and by the steps of our output.
import { afterAll, describe, expect, test } from 'vitest';
import { deleteNamespaces, kubectl, live, unique } from '../../support/cluster';
import { runAsync, scratchDir, writeFiles } from '../../support/project';
import { chartYaml, config, job } from '../imported/charts';
import { chartUnderFlux, sharedChart } from './cases';
import { rollOut } from './flux-steps';

const names: string[] = [];
const newName = () => names[names.push(unique('hooks')) - 1]!;
afterAll(() => {
  kubectl(['delete', 'validatingwebhookconfiguration', ...names, '--ignore-not-found']);
  deleteNamespaces(...names);
});

/** What a release has left, without names that hold its revision, and what only the tool adds. */
function remains(name: string) {
  const { items } = JSON.parse(
    kubectl(['get', 'deployments,jobs,pods,configmaps,serviceaccounts', '-n', name, '-o', 'json']),
  );
  return [...items, live('validatingwebhookconfiguration', name) ?? []]
    .flat()
    .filter(({ metadata }) => !metadata.ownerReferences && !metadata.deletionTimestamp)
    .filter(({ metadata }) => !['default', 'kube-root-ca.crt'].includes(metadata.name))
    .map(({ kind, metadata, data, webhooks, spec }) => ({
      id: `${kind}/${metadata.name}`.replace(name, 'release').replace(/-\d$/, ''),
      uid: metadata.uid,
      content: {
        data,
        webhooks,
        env: (spec?.template?.spec ?? spec)?.containers[0].env?.filter((one: any) => one.name === 'TAG') ?? [],
      },
    }));
}

/** The objects after the upgrade, and whether that made each anew. */
async function upgraded(name: string, release: (tag: string) => Promise<unknown>) {
  await release('1');
  const before = remains(name);
  await release('2');
  return remains(name).map(({ id, uid, content }) => ({
    id,
    content,
    ranAgain: /^(Job|Pod)/.test(id) && !before.some((old) => old.uid === uid),
  }));
}

function ownChart() {
  const folder = scratchDir();
  const hook = (events: string) => `helm.sh/hook: '${events}'`;
  const pod = `---
apiVersion: v1
kind: Pod
metadata: {name: check, annotations: {${hook('post-install,post-upgrade')}}}
spec: {restartPolicy: Never, containers: [{name: main, image: 'localhost/busybox:test'}]}\n`;
  writeFiles(folder, {
    'Chart.yaml': chartYaml(),
    'templates/all.yaml': [
      config('settings', { tag: '.Values.tag' }),
      config('state', { from: '"pre"' }, `annotations: {${hook('pre-install,pre-upgrade')}}`),
      config('state', { from: '"post"' }, `annotations: {${hook('post-install,post-upgrade')}}`),
      job('migrate', hook('pre-install,pre-upgrade')),
      job('seed', hook('pre-install')),
      job('wipe', hook('pre-delete')),
      pod,
      `{{- if .Release.IsUpgrade }}\n${job('convert', hook('post-upgrade'))}${config('later', { tag: '.Values.tag' })}{{- end }}`,
    ].join(''),
  });
  return folder;
}

describe.each([
  ['hook-replaces-object', [true, 'together', false]],
  ['revision-job', [false]],
  ['hook-pod-and-account', ['together']],
  ['own', [true, 'together']],
] as const)('the chart %s', (id, modes) => {
  const chart = id === 'own' ? ownChart() : sharedChart(id);
  const byHelm = new Map<boolean, unknown>();

  async function underHelm(withHooks: boolean) {
    const name = newName();
    return upgraded(name, async (tag) => {
      const flags = ['--create-namespace', '--set-string', `tag=${tag}`, ...(withHooks ? [] : ['--no-hooks'])];
      expect(await runAsync('helm', ['upgrade', '--install', name, chart, '-n', name, ...flags])).toMatchObject({
        status: 0,
      });
    });
  }

  test.each(modes)('leaves what Helm leaves, with hooks: %s', async (hooks) => {
    if (!byHelm.has(Boolean(hooks))) byHelm.set(Boolean(hooks), await underHelm(Boolean(hooks)));
    const name = newName();
    const ours = await upgraded(name, (tag) =>
      rollOut(chartUnderFlux(name, chart, { hooks, values: { tag } }), { dryRuns: false }),
    );
    expect(ours).toEqual(byHelm.get(Boolean(hooks)));
    expect(ours.length).toBeGreaterThan(0);
  });
});
