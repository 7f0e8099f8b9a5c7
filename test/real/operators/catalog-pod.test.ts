import { OperatorCatalog } from 'cdk8s-slipway';
import { loadAll } from 'js-yaml';
import { afterAll, expect, test } from 'vitest';
import { bundle, carried, csv, hugeDefinition, parseLines } from '../../operators/inputs';
import { apply, deleteNamespaces, eventually, kubectl, live, sharedPath, unique } from '../../support/cluster';
import { readTree, scratchDir, writeFiles } from '../../support/project';
import { newCluster, objectsIn } from '../../support/render';

const BUSYBOX = 'localhost/busybox:test';
const namespace = unique('catalog');
const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } }]);
afterAll(() => deleteNamespaces(namespace));

/** Runs the catalog's pod with `sleep` in place of opm, and reads every file in the directory that opm is given. */
async function directoryOf(id: string, path: string) {
  const { platform, cluster } = newCluster();
  let directory = '';
  new OperatorCatalog(cluster, id, { path, namespace, image: BUSYBOX, shellImage: BUSYBOX }).patch(
    { kind: 'Deployment' },
    ({ spec }: any) => {
      const {
        args,
        startupProbe: _s,
        readinessProbe: _r,
        livenessProbe: _l,
        ...rest
      } = spec.template.spec.containers[0];
      directory = args[1];
      spec.template.spec.containers = [{ ...rest, command: ['sleep', '600'] }];
      spec.template.spec.terminationGracePeriodSeconds = 0;
    },
  );
  const items = objectsIn(platform.render(), `dev/${id}/`);
  // Client-side, which has the lowest limit on size.
  kubectl(['apply', '-f', '-'], items.map((item) => JSON.stringify(item)).join('\n'));
  await eventually(() => live('deployment', `${id}-server`, namespace).status.readyReplicas === 1);
  const everything = ['find', directory, '!', '-type', 'd', '-exec', 'cat', '{}', '+'];
  return parseLines(kubectl(['exec', '-n', namespace, `deployment/${id}-server`, '-c', 'opm', '--', ...everything]));
}

test.concurrent('every object of every sample comes back equal, and once', async () => {
  const path = sharedPath('samples/olm');
  const documents = await directoryOf('samples', path);
  const inputs: any[] = [...readTree(path).values()].flatMap((text) => loadAll(text)).filter(Boolean);
  const [given, manifests] = [inputs.filter(({ schema }) => schema), inputs.filter(({ kind }) => kind)];
  const packages = new Set(given.map((document) => document.package ?? document.name));
  const isGiven = (document: any) => packages.has(document.package ?? document.name);
  const converted = carried(documents.filter((document) => !isGiven(document)));
  expect([given.length, manifests.length]).not.toContain(0);
  expect([documents.filter(isGiven).length, converted.length]).toEqual([given.length, manifests.length]);
  for (const document of given) expect(documents).toContainEqual(document);
  for (const manifest of manifests) expect(converted).toContainEqual(manifest);
});

test.concurrent('a bundle of over 4 MB that does not compress comes back equal', async () => {
  const [path, crd] = [scratchDir(), hugeDefinition(4_500_000)];
  writeFiles(path, bundle('.', csv('1.0.0'), {}, crd));
  expect(carried(await directoryOf('huge', path))).toEqual([crd, csv('1.0.0')]);
});
