// A large cluster's sound units are remembered from one synth to the next. That must never change a verdict.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, readTree, scratchDir } from '../support/project';

const crd = (maximum: number) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  spec: {
    group: 'example.com',
    names: { kind: 'Widget' },
    versions: [
      {
        name: 'v1',
        schema: { openAPIV3Schema: { type: 'object', properties: { size: { type: 'integer', maximum } } } },
      },
    ],
  },
});

const PROGRAM = `
const { kubeVersion = '1.34', value = 'text', password = 'first' } = JSON.parse(process.env.INPUT);
const platform = new s.Platform();
const cluster = new s.Cluster(platform, 'dev', {
  gitops: 'none', kubeVersion, allowPlainSecrets: true, crds: ['crd.json'], apis: ['example.com/v1'],
});
const add = (unit, apiVersion, kind, fields) => new cdk8s.ApiObject(unit, 'o' + unit.node.children.length, { apiVersion, kind, ...fields });
const bulk = new s.Unit(cluster, 'bulk');
for (let index = 0; index < 500; index++) add(bulk, 'v1', 'ConfigMap', {});
const app = new s.Unit(cluster, 'app');
add(app, 'v1', 'ConfigMap', { data: { value } });
add(app, 'v1', 'Secret', { stringData: { password } });
add(app, 'v1', 'Service', { spec: { ports: [{ port: 80 }], trafficDistribution: 'PreferClose' } });
add(app, 'example.com/v1', 'Widget', { size: 5 });
add(app, 'example.com/v1', 'Gadget', {});
`;

function afterOneSynth() {
  const [project, cache] = [new Project(PROGRAM), scratchDir()];
  project.write({ 'crd.json': JSON.stringify(crd(9)) });
  const synth = (input: object = {}, folder = cache) =>
    project.slipway(['synth'], { env: { SLIPWAY_CACHE_DIR: folder, INPUT: JSON.stringify(input) } });
  const first = synth();
  expect(first.status).toBe(0);
  const entries = [...readTree(cache).keys()].filter((path) => path.endsWith('.json'));
  expect(entries).toHaveLength(1);
  return { project, synth, first, entry: join(cache, entries[0]) };
}

test.each([
  ['an object', { value: 7 }, 9, /ConfigMap\/app\/o0: data\.value is a number/],
  ['a Secret', { password: 7 }, 9, /Secret\/app\/o1/],
  ['the release', { kubeVersion: '1.29' }, 9, /trafficDistribution is an unknown field/],
  ['a CRD', {}, 4, /size is 5/],
  ['a reference', { value: 'SlipwayRef1' }, 9, /unresolved reference/],
])('after a change of %s, every synth finds what one with no cache does', (_, input, maximum, finding) => {
  const { project, synth } = afterOneSynth();
  project.write({ 'crd.json': JSON.stringify(crd(maximum)) });
  const uncached = synth(input, scratchDir());
  expect(uncached).toMatchObject({ status: 1, stderr: expect.stringMatching(finding) });
  expect([synth(input), synth(input)]).toEqual([uncached, uncached]);
});

test('the notes and the output are the same with the cache, with a damaged one, and where none can be written', () => {
  const { project, synth, first, entry } = afterOneSynth();
  const output = project.tree();
  const notesOf = ({ stderr }: { stderr: string }) =>
    stderr.split('\n').filter((line) => line.includes('no schema to'));
  expect(notesOf(first)).toHaveLength(1);
  const warm = synth();
  writeFileSync(entry, 'damaged');
  for (const run of [warm, synth(), synth({}, project.path('crd.json'))]) {
    expect([run.status, notesOf(run)]).toEqual([0, notesOf(first)]);
    expect(project.tree()).toEqual(output);
  }
});

test("what is stored depends on the objects, but not on a Secret's values", () => {
  const { synth, entry } = afterOneSynth();
  const stored = readFileSync(entry, 'utf8');
  synth({ password: 'second' });
  expect(readFileSync(entry, 'utf8')).toBe(stored);
  synth({ value: 'other' });
  expect(readFileSync(entry, 'utf8')).not.toBe(stored);
});
