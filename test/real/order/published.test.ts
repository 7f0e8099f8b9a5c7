// Installs and upgrades each chart in the folder HOOK_CHARTS twice over: by Helm, and by the steps of our output.
// NAME.yaml beside the chart NAME holds its values. Published charts bring CRDs and webhooks, so this needs an API
// server of its own, with a controller manager and no node. The test ends each job's pod, in place of a kubelet.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { HelmChart } from 'cdk8s-slipway';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseYaml } from '#lib/base/yaml/read';
import { prunedByFlux } from '../../support/flux';
import { runAsync, scratchDir } from '../../support/project';
import { newSecretCluster, syncSecrets } from '../../support/secrets';
import { bareServer } from './bare-server';
import { rollOut } from './flux-steps';

const folder = process.env.HOOK_CHARTS ?? '';
const names = folder ? readdirSync(folder).filter((name) => existsSync(join(folder, name, 'Chart.yaml'))) : [];
const NAMESPACE = 'published';

/** What Helm, a GitOps tool or Slipway notes on an object, what the server assigns, and a Job's time to live. */
const BOOKKEEPING = new RegExp(
  [
    /^(status|metadata\.(uid|resourceVersion|generation|creationTimestamp|managedFields))\b/,
    /\.annotations\.(helm\.sh\/hook|meta\.helm\.sh\/|slipway\/|kustomize\.toolkit\.fluxcd\.io\/|argocd\.argoproj\.io\/|deployment\.kubernetes\.io\/)/,
    /^metadata\.labels\.app\.kubernetes\.io\/managed-by$/,
    /^metadata\.annotations\.deprecated\.daemonset\./,
    /^metadata\.annotations\.pv\.kubernetes\.io\//,
    /^spec\.ttlSecondsAfterFinished$/,
    /controller-uid$|^spec\.(clusterIP|healthCheckNodePort|volumeName$)|\.nodePort$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

function fieldsOf(value: any, path = ''): [string, unknown][] {
  if (typeof value !== 'object' || value === null) return BOOKKEEPING.test(path) ? [] : [[path, value]];
  return Object.entries(value).flatMap(([key, field]) => fieldsOf(field, path ? `${path}.${key}` : key));
}

function differences(theirs: any, ours: any) {
  const [left, right] = [theirs, ours].map((one) => new Map(fieldsOf(one)));
  return [...new Set([...left!.keys(), ...right!.keys()])]
    .filter((path) => !isDeepStrictEqual(left!.get(path), right!.get(path)))
    .map((path) => ({ path, theirs: left!.get(path), ours: right!.get(path) }));
}

/** Helm or the cluster deletes it once it has done its work. */
function isPassing(object: any) {
  const policy: string = object?.metadata.annotations?.['helm.sh/hook-delete-policy'] ?? '';
  return policy.includes('hook-succeeded') || object?.spec?.ttlSecondsAfterFinished != null;
}

describe.runIf(folder)('published charts', () => {
  let server: Awaited<ReturnType<typeof bareServer>>;
  beforeAll(async () => void (server = await bareServer(NAMESPACE)));
  afterAll(() => server?.close());

  test.each(names)('%s leaves what Helm leaves', async (name) => {
    const [projectDir, given] = [scratchDir(), join(folder, `${name}.yaml`)];
    const valuesFiles = existsSync(given) ? [given] : [];
    // The upgrade is to a chart of another version, which changes labels and often images.
    const charts = ['', '.1'].map((suffix) => {
      const chart = join(projectDir, `chart${suffix}`);
      cpSync(join(folder, name), chart, { recursive: true });
      const about = readFileSync(join(chart, 'Chart.yaml'), 'utf8');
      const version = `version: 9.0${suffix || '.0'}`;
      writeFileSync(join(chart, 'Chart.yaml'), about.replace(/^version:.*/m, version));
      return chart;
    });
    const helm = async (...args: string[]) => {
      const result = await runAsync('helm', [...args, '-n', NAMESPACE, ...valuesFiles.flatMap((file) => ['-f', file])]);
      expect(result.status, result.stderr).toBe(0);
      return result.stdout;
    };
    const theirs = await server.observe(charts.map((chart) => () => helm('upgrade', '--install', name, chart)));

    const outputs: Map<string, string>[] = [];
    for (const chart of charts) {
      const build = () => {
        const gitopsOptions = { namespace: `${NAMESPACE}-flux` };
        const props = { gitops: 'flux', gitopsOptions, flavor: 'generic', kubeVersion: `1.${server.release}` };
        const { platform, cluster } = newSecretCluster(props, { projectDir });
        new HelmChart(cluster, name, { chart, namespace: NAMESPACE, valuesFiles });
        return platform;
      };
      await syncSecrets(build());
      outputs.push(build().render());
    }
    const ours = await server.observe([
      () => rollOut(outputs[0]!, { dryRuns: false }),
      async () => {
        await rollOut(outputs[1]!, { dryRuns: false });
        await server.remove(prunedByFlux(outputs[0]!, outputs[1]!, 'dev'));
      },
    ]);

    const render = async (...flags: string[]) => {
      const text = await helm('template', name, charts[1]!, '--kube-version', `1.${server.release}.0`, ...flags);
      const objects = parseYaml(text, name).map(({ value }: any) => value);
      return new Map(objects.map((one) => [`${one.kind}/${one.metadata.name}`, one]));
    };
    const [first, second] = [await render(), await render()];
    const labelOf = ({ kind, metadata }: any) => `${kind}/${metadata.name}`;
    const isRandom = (object: any, path: string) => {
      const label = labelOf(object);
      const fields = differences(first.get(label), second.get(label));
      return fields.some((field) => field.path.replace(/^stringData/, 'data') === path);
    };
    const found: unknown[] = [];
    for (const id of new Set([...theirs.objects.keys(), ...ours.objects.keys()])) {
      const [left, right] = [theirs.objects.get(id), ours.objects.get(id)];
      if (!left && isPassing(first.get(labelOf(right).replace(/-after$/, '')))) continue;
      // Helm leaves an install hook as the first release made it.
      if (left && right && /^((pre|post)-install,? ?)+$/.test(left.metadata.annotations?.['helm.sh/hook'] ?? ''))
        continue;
      // To a chart, each render of ours is an install.
      if (!left && first.has(labelOf(right)) && !(await render('--is-upgrade')).has(labelOf(right))) continue;
      if (!left || !right) found.push(`${id} is only ${left ? "Helm's" : 'ours'}`);
      else found.push(...differences(left, right).flatMap((one) => (isRandom(left, one.path) ? [] : { id, ...one })));
    }
    console.log(`${name}: Helm left ${theirs.objects.size} objects, and we ${ours.objects.size}.`, {
      helm: theirs.jobs,
      ours: ours.jobs,
      found,
    });
    expect.soft(found).toEqual([]);
    // We may run more jobs, since Git does not know an install from an upgrade.
    expect(ours.jobs.map((jobs, step) => jobs.filter((job) => theirs.jobs[step]!.includes(job)))).toEqual(theirs.jobs);
  });
});
