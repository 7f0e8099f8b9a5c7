import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { jsonStream } from '#lib/readers/olm/files';
import { graphFault } from '#lib/readers/olm/graph';
import { isRange } from '#lib/readers/olm/versions';
import { errorsOf } from '../support/render';
import { bundle, carried, catalogOf, CRD, csv, served } from './inputs';

const documentsOf = (files: any) => served(catalogOf(files).objects());
const causesOf = (files: any) => errorsOf(catalogOf(files).platform).map(({ cause }) => cause);
const channelsOf = (documents: any[]) =>
  Object.fromEntries(
    documents.filter(({ schema }) => schema === 'olm.channel').map(({ name, entries }) => [name, entries]),
  );

describe('package manifests', () => {
  const version = (name: string, spec = {}) => ({
    [`${name}/csv.yaml`]: dump(csv(name, spec)),
    [`${name}/crd.yaml`]: dump(CRD),
  });
  const versions = {
    ...version('1.0.0'),
    ...version('1.1.0'),
    ...version('2.0.0', { replaces: 'demo.v1.0.0', skips: ['demo.v1.1.0'] }),
  };
  const withChannels = (heads: any, defaultChannel?: string) => {
    const channels = Object.entries(heads).map(([name, currentCSV]) => ({ name, currentCSV }));
    return { ...versions, 'demo.package.yaml': JSON.stringify({ packageName: 'demo', defaultChannel, channels }) };
  };

  test('a channel is its head and all that it replaces or skips', () => {
    const channels = channelsOf(documentsOf(withChannels({ new: 'demo.v2.0.0', old: 'demo.v1.0.0' }, 'new')));
    expect(channels).toEqual({
      old: [{ name: 'demo.v1.0.0' }],
      new: [
        { name: 'demo.v1.0.0' },
        { name: 'demo.v1.1.0' },
        { name: 'demo.v2.0.0', replaces: 'demo.v1.0.0', skips: ['demo.v1.1.0'] },
      ],
    });
  });

  test.each([
    [withChannels({ a: 'demo.v2.0.0', b: 'demo.v1.0.0' }), 'demo has no default channel'],
    [withChannels({ a: 'demo.v9.0.0' }), "the currentCSV of the channel a, 'demo.v9.0.0', is in no folder"],
    [withChannels({ a: 'demo.v1.0.0', b: 'demo.v1.1.0' }, 'a'), 'demo.v2.0.0 is stranded'],
    [
      { ...withChannels({ a: 'demo.v2.0.0' }), '1.0.0/crd.yaml': '' },
      'owns the CRD things.example.com, which is not in its folder',
    ],
    [{ ...withChannels({ a: 'demo.v2.0.0' }), '1.0.0/csv.yaml': '' }, 'holds 0 ClusterServiceVersions'],
  ])('fault %#', (files, cause) => expect(causesOf(files)).toEqual([expect.stringContaining(cause)]));
});

describe('bundles', () => {
  test('carry their manifests, APIs, needs and images, and no image of their own', () => {
    const deployments = [{ spec: { template: { spec: { containers: [{ image: 'example.com/demo:1' }] } } } }];
    const annotations = {
      'olm.skipRange': '<1.0.0',
      'olm.properties': '[{"type":"olm.maxOpenShiftVersion","value":"4.18"}]',
    };
    const version = csv('1.0.0', { install: { spec: { deployments } } }, undefined, annotations);
    const dependencies = [
      { type: 'olm.package', value: { packageName: 'base', version: '>=1.0.0' } },
      { type: 'olm.gvk', value: { group: 'base.io', kind: 'Base', version: 'v1' } },
    ];
    const documents = documentsOf({ ...bundle('.', version), 'metadata/dependencies.yaml': dump({ dependencies }) });
    const { properties, ...rest } = documents.find(({ schema }) => schema === 'olm.bundle');
    expect(rest).toEqual({
      schema: 'olm.bundle',
      package: 'demo',
      name: 'demo.v1.0.0',
      relatedImages: [{ name: '', image: 'example.com/demo:1' }],
    });
    expect(properties.slice(0, -2)).toEqual([
      { type: 'olm.gvk', value: { group: 'example.com', kind: 'Thing', version: 'v1' } },
      { type: 'olm.gvk.required', value: dependencies[1].value },
      { type: 'olm.maxOpenShiftVersion', value: '4.18' },
      { type: 'olm.package', value: { packageName: 'demo', version: '1.0.0' } },
      { type: 'olm.package.required', value: { packageName: 'base', versionRange: '>=1.0.0' } },
    ]);
    expect(carried(documents)).toEqual([CRD, version]);
    expect(channelsOf(documents)).toEqual({ stable: [{ name: 'demo.v1.0.0', skipRange: '<1.0.0' }] });
  });

  test('take the default channel from the newest one', () => {
    const documents = documentsOf({
      ...bundle('demo/9', csv('9.0.0'), { 'channel.default.v1': 'stable' }),
      ...bundle('demo/10', csv('10.0.0', { replaces: 'demo.v9.0.0' }), {
        'channels.v1': 'stable, fast',
        'channel.default.v1': 'fast',
      }),
      'demo/ci.yaml': 'reviewers: []',
    });
    expect(documents).toContainEqual({ schema: 'olm.package', name: 'demo', defaultChannel: 'fast' });
    expect(Object.keys(channelsOf(documents))).toEqual(['fast', 'stable']);
  });

  test.each([
    [{ ...bundle('a', csv('1.0.0')), ...bundle('b', csv('2.0.0')) }, 'has several heads: demo.v1.0.0, demo.v2.0.0'],
    [
      { ...bundle('a', csv('1.0.0')), ...bundle('b', csv('1.0.0')) },
      'is also defined at operators/a/manifests/csv.yaml:1',
    ],
    [bundle('a', csv('1.0')), 'spec.version of demo.v1.0 is "1.0"'],
    [bundle('a', csv('1.0.0'), { 'package.v1': '' }), 'package.v1 is missing'],
    [bundle('a', csv('1.0.0'), { 'channels.v1': '4.10' }), 'channels.v1 is read as 4.1, not as text'],
    [bundle('a', csv('1.0.0'), { 'mediatype.v1': 'helm' }), "mediatype.v1 is 'helm'"],
    [{ ...bundle('a', csv('1.0.0')), 'a/manifests/bad.yaml': 'a: [' }, 'bad YAML'],
    [{ 'README.md': '' }, "'operators' holds no operator"],
  ])('fault %#', (files, cause) => expect(causesOf(files)).toEqual([expect.stringContaining(cause)]));
});

describe('file-based catalogs', () => {
  const own = (version: string) => ({ type: 'olm.package', value: { packageName: 'demo', version } });
  const entry = (name: string, more = {}) => ({
    schema: 'olm.bundle',
    package: 'demo',
    name,
    image: 'example.com/bundle:1',
    properties: [own(`${name.charCodeAt(0)}.0.0`)],
    ...more,
  });
  const PACKAGE = { schema: 'olm.package', name: 'demo', defaultChannel: 'stable' };
  const channel = (...entries: any[]) => ({ schema: 'olm.channel', package: 'demo', name: 'stable', entries });
  const graph = (...entries: any[]) => [PACKAGE, channel(...entries), ...entries.map(({ name }) => entry(name))];
  const single = (more: any) => [PACKAGE, channel({ name: 'a' }), entry('a', more)];
  const asJson = (documents: any[]) => ({
    'catalog.json': documents.map((document) => JSON.stringify(document, null, 2)).join('\n'),
  });
  const deprecating = (reference: any) => ({
    schema: 'olm.deprecations',
    package: 'demo',
    entries: [{ reference, message: 'old' }],
  });

  test('come back as they are, from a stream of JSON or from YAML', () => {
    const documents = [
      ...graph({ name: 'a', replaces: 'gone' }, { name: 'b', replaces: 'a' }),
      deprecating({ schema: 'olm.bundle', name: 'a' }),
      { schema: 'our.notes', text: '}' },
    ];
    const read = documentsOf(asJson(documents));
    expect(new Set(read)).toEqual(new Set(documents));
    expect(
      documentsOf(Object.fromEntries(documents.map((document, index) => [`${9 - index}/x.yaml`, dump(document)]))),
    ).toEqual(read);
  });

  test('leave out what .indexignore names', () => {
    const ignore = '# notes\r\n*.yaml\r\n!keep.yaml\r\n/objects/\r\n';
    const [first, ...rest] = single({});
    const files = {
      '.indexignore': ignore,
      'a/b.yaml': 'no: schema',
      'objects/c.json': '{}',
      'a/objects/keep.yaml': dump(first),
    };
    expect(documentsOf({ ...files, ...asJson(rest) })).toHaveLength(3);
  });

  test.each([
    [[{ ...PACKAGE, defaultChannel: undefined }, ...single({}).slice(1)], 'demo has no default channel'],
    [
      [{ ...PACKAGE, defaultChannel: 'beta' }, ...single({}).slice(1)],
      'the default channel of demo, beta, does not exist',
    ],
    [graph(), 'the channel stable of demo is empty'],
    [graph({ name: 'a', replaces: 'b' }, { name: 'b', replaces: 'a' }), 'has no head'],
    [graph({ name: 'a' }, { name: 'b' }), 'has several heads: a, b'],
    [
      graph({ name: 'a', replaces: 'b' }, { name: 'b', replaces: 'a' }, { name: 'c', replaces: 'b' }),
      'cycle: c -> b -> a -> b',
    ],
    [
      graph({ name: 'a' }, { name: 'b', replaces: 'a' }, { name: 'c', skips: ['b'] }),
      'stranded bundles, with no upgrade path to c: a',
    ],
    [graph({ name: 'a', skipRange: '^1.0.0' }), "bad skipRange '^1.0.0'"],
    [graph({ name: 'a', skips: 'b' }), "entries[0].skips is 'b'"],
    [[PACKAGE, channel({ name: 'a' }, { name: 'a' }), entry('a')], 'a is listed twice'],
    [
      [PACKAGE, channel({ name: 'a' }, { name: 'ab', replaces: 'a' }), entry('a'), entry('ab')],
      'a and ab have the same version',
    ],
    [[PACKAGE, channel({ name: 'a' })], 'the entry a has no bundle'],
    [[...single({}), entry('b')], 'b is stranded: it is in no channel'],
    [single({}).slice(1), 'has no olm.package document'],
    [single({ image: undefined }), 'has neither an image nor objects'],
    [single({ image: 'Not An Image' }), 'names the image "Not An Image"'],
    [single({ properties: [] }), 'has 0 olm.package properties'],
    [single({ properties: [own('v1')] }), 'has the version "v1"'],
    [single({ properties: [own('1.0.0'), { type: 'olm.bundle.object', value: { data: '!' } }] }), 'holds no manifest'],
    [
      [...single({}), deprecating({ schema: 'olm.channel', name: 'beta' })],
      "'olm.channel beta' is deprecated twice, or is not in the package",
    ],
    [[...single({}), { name: 'x' }], 'the document has no schema'],
  ])('fault %#: what opm refuses is refused, with its place', (documents, cause) => {
    const errors = errorsOf(catalogOf(asJson(documents)).platform);
    expect(errors).toMatchObject([
      {
        path: 'dev/catalog',
        cause: expect.stringContaining(cause),
        source: expect.stringMatching(/^operators\/catalog.json:\d+$/),
      },
    ]);
  });

  test('a field of any shape gives an error or a catalog, never a crash', () => {
    const places = [
      '0.name',
      '0.defaultChannel',
      '1.entries',
      '1.entries.0',
      '1.entries.0.skips',
      '2.image',
      '2.properties',
      '2.properties.0',
      '2.properties.0.value',
      '2.relatedImages',
    ];
    const property = fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
      const documents = structuredClone(single({}));
      const keys = place.split('.');
      keys.slice(0, -1).reduce((parent: any, key) => parent[key], documents)[keys.at(-1)!] = value;
      expect(() => causesOf(asJson(documents))).not.toThrow();
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
  });
});

test.each([
  ...['<1.0.0', '>=1.0.0 <2.0.0-rc.1', '>= 1.0.0  < 2.0.0', '1.x || >=2.1.x', '!=1.0.0+b', '>=4.1.0-0 <4.1.2'].map(
    (range) => [range, true],
  ),
  ...['', '>=1.0', '~1.0.0', '<v1.0.0', '1.0.0 - 2.0.0', '<1.0.0 ||', '>=1.0.0,<2.0.0', '<01.0.0'].map((range) => [
    range,
    false,
  ]),
])('the range %j is valid: %s', (range, valid) => expect(isRange(range)).toBe(valid));

test('any stream of JSON objects is split into those objects', () => {
  const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.property(fc.array(object), fc.constantFrom('', '\n', '\r\n '), (objects, gap) => {
    const texts = objects.map((value) => JSON.stringify(value));
    expect(jsonStream(texts.join(gap))!.map(({ value }) => JSON.stringify(value))).toEqual(texts);
  });
  fc.assert(property, { seed: 6 });
});

test('a chain is sound in any order, and is not once a link is cut', () => {
  const chain = Array.from({ length: 8 }, (_, index) => ({ name: `v${index}`, replaces: `v${index - 1}` }));
  const property = fc.property(
    fc.shuffledSubarray(chain, { minLength: 8 }),
    fc.integer({ min: 1, max: 6 }),
    (entries, cut) => {
      expect(graphFault(entries)).toBeUndefined();
      expect(graphFault(entries.filter(({ name }) => name !== `v${cut}`))?.[0]).toContain('several heads');
    },
  );
  fc.assert(property, { seed: 6 });
});
