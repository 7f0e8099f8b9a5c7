import { expect, test } from 'vitest';
import { toYaml } from '#lib/base/yaml/write';
import { compare } from '#lib/cli/diff/compare';
import { policyIn } from '../real/checks/policies';
import { FAILING, SUBJECT, TRUE } from './expressions';
import { object, problemsOf } from './support';

function verdictsOn(expression: string) {
  const policy = policyIn('app', 34, [{ apiGroups: [''], resources: ['configmaps'] }, expression]);
  return problemsOf([...policy, SUBJECT]).map(({ severity, rule, cause }) => `${severity} ${rule}: ${cause}`);
}

test.each(Object.values(TRUE).flat())('%s holds', (expression) => {
  expect(verdictsOn(expression)).toEqual([]);
  expect(verdictsOn(`!(${expression}\n)`)).toEqual([expect.stringMatching(/^error admission-policy: .* is false$/)]);
});

test.each(FAILING)('%s is an error', (expression) => {
  expect(verdictsOn(expression)).toEqual([expect.stringMatching(/^error admission-policy: .* its expression fails/)]);
});

test.each([
  "request.userInfo.username == 'admin'",
  "request.?userInfo.?username.orValue('') == 'admin'",
  "authorizer.group('').resource('pods').check('create').allowed()",
  "has(object.metadata.uid) && object.metadata.uid == 'a'",
  "'kustomize.toolkit.fluxcd.io/name' in object.metadata.labels",
  "request.userInfo.username == 'admin' || object.metadata.labels.team == 'a'",
  "[1, 2].exists(n, n == 1 ? object.metadata.labels.team == 'a' : 'admins' in request.userInfo.groups)",
  'object.metadata.name.noSuchFunction()',
  '[?object.?data].size() == 1',
  "'a'.matches('\\\\Qa\\\\E')",
  "'😀{'.matches('^.{$')",
  "double('0x1p2') == 4.0",
  "timestamp('2030-01-01T00:00:00.0001Z') > timestamp('2030-01-01T00:00:00Z')",
  "timestamp('2030-01-01T00:00:00Z') + duration('1us') > timestamp('2030-01-01T00:00:00Z')",
  "duration('24000h1ns') > duration('24000h')",
])('%s is a note, and neither a pass nor an error', (expression) => {
  expect(verdictsOn(expression)).toEqual([expect.stringMatching(/^note unevaluated-rule: ConfigMap\/app\/a was not/)]);
});

test('a policy that is no CEL is an error', () => {
  expect(verdictsOn('object.kind ==')).toContainEqual(
    expect.stringMatching(/^error invalid-value: .*validations\[0\]/),
  );
});

function crdWith(spec: any, root: any = {}) {
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: { type: 'object', ...root, properties: { spec, ...root.properties } } },
  };
  const names = { kind: 'Widget', plural: 'widgets' };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    spec: { group: 'example.com', names, scope: 'Namespaced', versions: [version] },
  });
}

const ports = {
  type: 'array',
  items: { type: 'object', required: ['name'], properties: { name: { type: 'string' }, port: { type: 'integer' } } },
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name'],
};
const [a, b] = [{ name: 'a' }, { name: 'b' }];

function widgets(validations: any[], ...specs: any[]) {
  const properties = {
    size: { type: 'integer', default: 3 },
    ratio: { type: 'number' },
    'time-out': { type: 'string', format: 'duration' },
    namespace: { type: 'string', nullable: true },
    limit: { 'x-kubernetes-int-or-string': true },
    since: { type: 'string', format: 'date-time' },
    words: { type: 'array', items: { type: 'string' } },
    tags: { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'set' },
    ports,
    others: ports,
  };
  const crd = crdWith({ type: 'object', properties, 'x-kubernetes-validations': validations });
  return problemsOf([crd, ...specs.map((spec, index) => object('example.com/v1', 'Widget', `w${index}`, { spec }))]);
}

test.each([
  ['self.size > 2', {}, { size: 2 }],
  ['self.ratio * 2.0 < 3.0', { ratio: 1 }, { ratio: 2 }],
  ["self.time__dash__out < duration('1h')", { 'time-out': '59m' }, { 'time-out': '60m' }],
  ['!has(self.__namespace__)', { namespace: null }, { namespace: 'a' }],
  ["self.limit == 0 || self.limit == '0%'", { limit: '0%' }, { limit: 1 }],
  ['!has(self.ratio) || self.size > 3 ? self.size > 5 : true', { ratio: 1 }, {}],
  ["self.tags == ['a', 'b']", { tags: ['b', 'a'] }, { tags: ['a', 'c'] }],
  ["self.tags != ['a', 'a']", { tags: ['b', 'c'] }, { tags: ['b', 'a'] }],
  ["self.tags in [['a', 'b']]", { tags: ['b', 'a'] }, { tags: ['a'] }],
  ['self.words == self.tags', { words: ['a', 'b'], tags: ['a', 'b'] }, { words: ['a', 'b'], tags: ['b', 'a'] }],
  ["self.tags + ['a'] == ['a', 'b']", { tags: ['b', 'a'] }, { tags: ['c'] }],
  ['self.ports == self.others', { ports: [a, b], others: [b, a] }, { ports: [a], others: [{ ...a, port: 1 }] }],
  [
    '(self.ports + self.others).all(p, has(p.port))',
    { ports: [a], others: [{ ...a, port: 1 }] },
    { ports: [a], others: [] },
  ],
  ['self.since.getHours() == 1', { since: '2030-01-01t01:00:00.000000z' }, { since: '2030-01-01T01:00:00+01:00' }],
])("the CRD's rule %s takes %o and refuses %o", (rule, good, bad) => {
  expect(widgets([{ rule }], good, bad)).toMatchObject([
    { rule: 'crd-rule', cause: expect.stringContaining('Widget/app/w1: spec') },
  ]);
});

test("a finding has the rule's message, field and text", () => {
  const rule = {
    rule: 'self.size < 3',
    message: 'no',
    messageExpression: "'size is ' + string(self.size)",
    fieldPath: '.size',
  };
  expect(widgets([rule], {})).toMatchObject([
    {
      cause: 'Widget/app/w0: spec.size breaks a rule of its CRD: size is 3',
      fix: 'change it so that this holds: self.size < 3',
    },
  ]);
});

test('a rule on changes is left to diff, unless it also speaks of new objects', () => {
  expect(widgets([{ rule: 'self.size < oldSelf.size' }], {})).toEqual([]);
  expect(widgets([{ rule: 'oldSelf.hasValue() || self.size == 1', optionalOldSelf: true }], {})).toHaveLength(1);
});

test('a time finer than a millisecond is a note', () => {
  const rule = "self.since > timestamp('2030-01-01T00:00:00Z')";
  expect(widgets([{ rule }], { since: '2030-01-01T00:00:00.000001Z' })).toMatchObject([{ rule: 'unevaluated-rule' }]);
});

test('a rule that cannot be evaluated is one note, however many objects it covers', () => {
  expect(widgets([{ rule: 'self.size.isPrime()' }], {}, {})).toMatchObject([
    { severity: 'note', rule: 'unevaluated-rule' },
  ]);
});

const widget = (spec: any) => object('example.com/v1', 'Widget', 'a', { spec });
const rulesOf = (found: readonly any[]) => found.map(({ rule }) => rule);

function hazardsOf(crd: any, ...specs: [before: any, after: any]) {
  const [files, next] = specs.map((spec) => new Map([['dev/app/widget-a.yaml', toYaml(widget(spec))]]));
  const contexts = new Map([['dev', { release: 34, crds: [crd] }]]);
  return rulesOf(compare({ files: files! }, next!, { name: 'HEAD', contexts }).hazards);
}

test('a rule on a value that we cannot read is a note', () => {
  const rules = [{ rule: "self < duration('1h')" }];
  const wait = { type: 'string', format: 'duration', 'x-kubernetes-validations': rules };
  const crd = crdWith({ type: 'object', properties: { wait } });
  expect(rulesOf(problemsOf([crd, widget({ wait: '1d' })]))).toEqual(['unevaluated-rule']);
});

test('a policy cannot tell that a custom resource lacks a key, if its defaults are not at hand', () => {
  const policy = policyIn('app', 34, [{ apiGroups: ['example.com'], resources: ['widgets'] }, "!('b' in object.spec)"]);
  expect(rulesOf(problemsOf([...policy, widget({ a: 1 })], { apis: ['example.com/v1'] })).sort()).toEqual([
    'no-schema',
    'unevaluated-rule',
  ]);
});

test('diff compares an entry of a keyed list with the old entry of the same key', () => {
  const port = { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
  const items = { ...ports.items, properties: { ...ports.items.properties, port } };
  const crd = crdWith({ type: 'object', properties: { ports: { ...ports, items } } });
  const [first, second] = [
    { ...a, port: 1 },
    { ...b, port: 2 },
  ];
  const after = (...list: any[]) => hazardsOf(crd, { ports: [first, second] }, { ports: list });
  expect([after(second, first, { name: 'c', port: 3 }), after(first, { ...b, port: 1 })]).toEqual([
    [],
    ['change-refused'],
  ]);
});

test('a rule that the live status decides is a note', () => {
  const size = { type: 'object', properties: { size: { type: 'integer' } } };
  const under = (rule: string) =>
    crdWith(size, { properties: { status: size }, 'x-kubernetes-validations': [{ rule }] });
  const needsRoom = under('self.spec.size == 1 || has(self.status) && self.status.size > 1');
  expect([1, 2].map((size) => rulesOf(problemsOf([needsRoom, widget({ size })])))).toEqual([[], ['unevaluated-rule']]);
  const mayOnlyGrow = under('!has(self.status) || self.spec.size >= self.status.size');
  expect(problemsOf([mayOnlyGrow, widget({ size: 1 })])).toEqual([]);
  expect(hazardsOf(mayOnlyGrow, { size: 2 }, { size: 1 })).toEqual(['change-doubtful']);
});

test('two values that we cannot read are not taken to be equal', () => {
  const properties = { a: { type: 'integer' }, wait: { type: 'string', format: 'duration' } };
  const crd = crdWith({ type: 'object', properties, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] });
  expect(hazardsOf(crd, { a: 1, wait: '1d' }, { a: 1, wait: '2d' })).toEqual(['change-doubtful']);
});
