import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toYaml } from '#lib/base/yaml/write';
import { patternOf } from '#lib/synth/check/server/patterns';
import { scratchDir, writeFiles } from '../support/project';
import { object, problemsOf } from './support';

function crd(spec: any, group = 'example.com', kind = 'Widget') {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  const names = { kind, plural: `${kind.toLowerCase()}s` };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${names.plural}.${group}`, {
    spec: { group, names, scope: 'Namespaced', versions: [{ name: 'v1', served: true, storage: true, schema }] },
  });
}

const WIDGET = crd({
  type: 'object',
  required: ['size', 'mode'],
  properties: {
    size: { type: 'integer', minimum: 1 },
    mode: { type: 'string', enum: ['fast', 'safe'], default: 'safe' },
    code: { type: 'string', pattern: '^[A-Z]{3}$' },
    password: { type: 'string', pattern: '^.{20,}$' },
    port: { 'x-kubernetes-int-or-string': true },
    extra: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    tags: { type: 'array', items: { type: 'string' }, 'x-kubernetes-list-type': 'set' },
    source: {
      type: 'object',
      properties: { git: { type: 'string' }, oci: { type: 'string' } },
      oneOf: [{ required: ['git'] }, { required: ['oci'] }],
    },
  },
});
const widget = (spec: any, name = 'one') => object('example.com/v1', 'Widget', name, { spec: { size: 1, ...spec } });
const apis = ['example.com/v1'];

test('a default meets a requirement, and an open object takes anything', () => {
  expect(problemsOf([WIDGET, widget({ port: 'http', extra: { a: [null] }, source: { git: 'x' } })])).toEqual([]);
});

test.each([
  ['unknown-field', { sise: 1 }, 'did you mean size?'],
  ['missing-field', { size: undefined }, 'set it'],
  ['wrong-type', { size: '1' }, 'write it as a whole number'],
  ['out-of-range', { size: 0 }, 'set it to at least 1'],
  ['out-of-range', { size: 2 ** 63 }, 'set it to a number that fits in 64 bits'],
  ['invalid-choice', { mode: 'Fast' }, "did you mean 'fast'? Use one of 'fast', 'safe'"],
  ['invalid-value', { code: 'abc' }, 'set it to a string that matches ^[A-Z]{3}$'],
  ['duplicate-entry', { tags: ['a', 'a'] }, 'change or remove one of the two'],
  ['conflicting-fields', { source: { git: 'x', oci: 'y' } }, 'keep one'],
])('a CRD in the cluster gives %s', (rule, spec, fix) => {
  expect(problemsOf([WIDGET, widget(spec)])).toMatchObject([{ rule, fix, path: 'dev/app/o1' }]);
});

test.each([
  ['duration', ['0', '.5h', '1.s', '3 days', '1W'], ['', '30', 'soon', '1y']],
  ['hostname', ['a', 'a-b.example.com', 'bücher.de'], ['a_b', '-a.com', 'a.com.', '10.0.0.1', 'a.com:80']],
  ['mac', ['00:1A:2b:3c:4d:5e', '00-1a-2b-3c-4d-5e', '001a.2b3c.4d5e'], ['00:1a:2b', '00:1a:2b:3c:4d:5g']],
  ['email', ['a@b', 'A <a@example.com>'], ['a', '@b', 'a@']],
  ['date-time', ['2028-02-29T23:00:00Z'], ['2030-02-29T00:00:00Z', '2030-01-01T24:00:00Z']],
])('the format %s takes %j and refuses %j', (format, good, bad) => {
  const own = crd({ type: 'object', properties: { size: { type: 'string', format } } });
  const isRefused = (size: string) => problemsOf([own, widget({ size })]).length > 0;
  expect([...good, ...bad].filter(isRefused)).toEqual(bad);
});

test('a field that is named like a secret is not quoted', () => {
  expect(problemsOf([WIDGET, widget({ password: 'hunter2' })])).toMatchObject([
    { cause: 'Widget/app/one: spec.password is not valid' },
  ]);
});

test('a kind with no schema is counted, and its metadata still checked', () => {
  expect(problemsOf([widget({}), widget({}, 'Two')], { apis })).toMatchObject([
    { rule: 'no-schema', severity: 'note', cause: expect.stringContaining('2 objects of example.com/v1/Widget') },
    { rule: 'invalid-name', severity: 'error' },
  ]);
});

test("a shipped schema applies, unless the cluster has the kind's CRD", () => {
  const certificate = object('cert-manager.io/v1', 'Certificate', 'web', {
    spec: { secretName: 'web', issuerRef: { name: 'ca' }, novelty: true },
  });
  const newer = crd({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }, 'cert-manager.io', 'Certificate');
  expect(problemsOf([certificate])).toMatchObject([{ rule: 'unknown-field' }]);
  expect(problemsOf([certificate, newer])).toEqual([]);
});

const text = toYaml(WIDGET);
test.each([
  ['YAML', text],
  ['YAML with a BOM, CRLF, comments and empty documents', `\ufeff# CRDs\n---\n${text}---\n`.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ["kubectl's List", JSON.stringify({ kind: 'List', items: [WIDGET] })],
])('crds reads %s', (_, content) => {
  const folder = scratchDir();
  writeFiles(folder, { 'nested/widget.yaml': content, 'README.md': ': not YAML {' });
  expect(problemsOf([widget({ size: 0 })], { apis, crds: [folder] })).toMatchObject([{ rule: 'out-of-range' }]);
});

test.each([
  ['absent.yaml', 'cannot be read'],
  ['broken.yaml', 'bad YAML'],
  ['other.yaml', 'no CustomResourceDefinition'],
])('crds refuses %s', (name, cause) => {
  const folder = scratchDir();
  writeFiles(folder, { 'broken.yaml': 'a: [', 'other.yaml': 'kind: ConfigMap' });
  expect(problemsOf([], { crds: [join(folder, name)] })).toMatchObject([
    {
      rule: 'unreadable-crds',
      path: 'dev',
      cause: expect.stringContaining(cause),
      source: expect.stringContaining(name),
    },
  ]);
});

test("Go's patterns are translated, or else left unchecked", () => {
  expect(patternOf('(?i)^(abort|warn)$')?.test('WARN')).toBe(true);
  expect(patternOf('\\A[a\\-z\\_]+\\z')?.test('a-_')).toBe(true);
  expect(['aB', 'a1'].map((text) => patternOf('^[[:alpha:]]+$')?.test(text))).toEqual([true, false]);
  const matches = (pattern: string) => [' ', '\u00a0', '\r', '\n', '.'].map((text) => patternOf(pattern)!.test(text));
  expect(matches('^\\s$')).toEqual([true, false, true, true, false]);
  expect(matches('^[^\\s.]$')).toEqual([false, true, false, false, false]);
  expect(matches('^\\S$')).toEqual([false, true, false, false, true]);
  expect(matches('^.$')).toEqual([true, true, true, false, true]);
  expect(patternOf('\\Qa.b\\E')).toBeUndefined();
});

const GATEWAY = 'gateway.networking.k8s.io/v1';
const MONITORING = 'monitoring.coreos.com/v1';
const withShipped = (apiVersion: string, kind: string, spec: unknown) =>
  problemsOf([object(apiVersion, kind, 'a', { spec })], { apis: [apiVersion], gitops: 'flux' })
    .filter(({ severity, rule }) => severity === 'error' && rule !== 'missing-service')
    .map(({ rule }) => rule);

test.each([
  ['invalid-value', GATEWAY, 'HTTPRoute', { hostnames: ['shop_1.example.com'] }],
  ['too-large', GATEWAY, 'HTTPRoute', { hostnames: Array.from({ length: 17 }, (_, at) => `h${at}.example.com`) }],
  ['invalid-choice', GATEWAY, 'HTTPRoute', { rules: [{ matches: [{ method: 'get' }] }] }],
  ['invalid-value', MONITORING, 'ServiceMonitor', { selector: {}, endpoints: [{ interval: '30' }] }],
  ['missing-field', MONITORING, 'ServiceMonitor', undefined],
  ['missing-field', 'cert-manager.io/v1', 'Issuer', { ca: {} }],
  ['out-of-range', 'route.openshift.io/v1', 'Route', { to: { name: 'a', weight: 257 } }],
])('with no CRD at hand, our own schema gives %s for a %s %s', (rule, apiVersion, kind, spec) => {
  expect(withShipped(apiVersion, kind, spec)).toEqual([rule]);
});

test('our own schema lets a field be null if the server has a default for it', () => {
  expect(withShipped('route.openshift.io/v1', 'Route', { to: { name: 'a', weight: null } })).toEqual([]);
  expect(withShipped('route.openshift.io/v1', 'Route', { to: { name: 'a' }, path: null })).toEqual(['wrong-type']);
});
