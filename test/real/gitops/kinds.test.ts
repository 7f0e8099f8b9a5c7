import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { parseYaml } from '#lib/base/yaml/read';
import { patternOf } from '#lib/synth/check/server/patterns';
import { seeded } from '../../checks/seeded';
import { sharedPath } from '../../support/cluster';
import { ROOT } from '../../support/project';

const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
const ours = readdirSync(join(ROOT, 'schemas/crds')).flatMap((file) => readJson(join(ROOT, 'schemas/crds', file)));
const upstreamFiles = readdirSync(sharedPath('crds'), { recursive: true, encoding: 'utf8' });

function upstreamOf(name: string, version: string) {
  const file = sharedPath(`crds/${upstreamFiles.find((path) => path.includes(`/${name}.`))}`);
  if (file.endsWith('.json')) return { scope: 'Namespaced', schema: readJson(file) };
  const { spec } = parseYaml(readFileSync(file, 'utf8'), file)[0].value as any;
  return {
    scope: spec.scope,
    schema: spec.versions.find((one: any) => one.name === version && one.served).schema.openAPIV3Schema,
  };
}

const { pick } = seeded(1);
const PARTS = [
  ...'a Z 0 12 123456 . - _ : / * *. ms s m h d w y us µs B Ki 0a: 0a:1B:2c:3d:4e:5f warn Abort'.split(' '),
  ...['http', 'https', 'ssh', 'oci', 'socks5'].map((scheme) => `${scheme}://`),
];
const TEXTS = Array.from({ length: 20_000 }, (_, at) => Array.from({ length: at % 6 }, () => pick(PARTS)).join(''));

/** Patterns that take nearly any text, and bounds that only a 64-bit number has. */
const LEFT_OUT = /\.(listeners\[\]\.protocol|addresses\[\]\.type|nativeHistogramMinBucketFactor|priority)$/;

/** Where we state a type we state all limits. Below an object that we do not look into, only some. */
function limitsThatDiffer(mine: any, theirs: any) {
  const isWhole = Boolean(mine.type ?? mine.anyOf);
  const needed = (schema: any) =>
    schema.required?.filter((key: string) => theirs.properties[key].default === undefined);
  const limits: Record<string, (schema: any) => unknown> = {
    choices: (schema) => schema.enum?.toSorted().join(),
    required: (schema) => (schema === mine ? schema.required : needed(schema))?.toSorted().join() || undefined,
    pattern: ({ pattern }) => pattern && TEXTS.filter((text) => patternOf(pattern)!.test(text)).join(),
    default: (schema) => schema.default !== undefined && inspect(schema.default, { sorted: true, depth: null }),
    length: (schema) => mine.maxLength && schema.maxLength,
    bounds: (schema) =>
      (theirs.type === 'array' ? [schema.minItems, schema.maxItems] : [schema.minimum, schema.maximum])
        .join(' ')
        .trimEnd() || undefined,
  };
  return Object.entries(limits).flatMap(([name, of]) => (of(mine) !== of(theirs) && (isWhole || of(mine)) ? name : []));
}

/** The places where our schema would refuse what theirs accepts, or the other way round. */
function differences(mine: any, theirs: any, path: string): string[] {
  if (!theirs) return [`${path} does not exist`];
  if (mine.type && mine.type !== theirs.type) return [`${path} is a ${theirs.type}`];
  const isClosed = mine.properties && !mine['x-kubernetes-preserve-unknown-fields'];
  return [
    ...(LEFT_OUT.test(path) ? [] : limitsThatDiffer(mine, theirs)).map((name) => `${path} differs in its ${name}`),
    ...(mine.items ? differences(mine.items, theirs.items, `${path}[]`) : []),
    ...Object.keys(isClosed ? theirs.properties : {})
      .filter((key) => !mine.properties[key])
      .map((key) => `${path}.${key} is missing`),
    ...Object.entries(mine.properties ?? {}).flatMap(([key, field]) =>
      differences(field, theirs.properties[key], `${path}.${key}`),
    ),
  ];
}

test.each(ours.map((crd) => [crd.metadata.name, crd.spec]))(
  'our schema of %s agrees with its project',
  (name, spec) => {
    const [version] = spec.versions;
    const { scope, schema } = upstreamOf(name, version.name);
    expect(spec.scope).toBe(scope);
    const { required = [], properties } = version.schema.openAPIV3Schema;
    expect(required.includes('spec')).toBe(schema.required?.includes('spec') ?? false);
    expect(differences(properties.spec, schema.properties.spec, 'spec')).toEqual([]);
  },
);
