import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openChart } from '#lib/readers/helm/chart';
import { showPath } from '#lib/readers/helm/reads/index';
import { valuesTypeOf } from '#lib/readers/helm/reads/types';
import { unreadValues } from '#lib/readers/helm/reads/unread';

function chartOf(template: string, more: Record<string, string> = {}) {
  const files = { 'Chart.yaml': 'name: app\nversion: 1.0.0', 'templates/a.yaml': template, ...more };
  return openChart(new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])), 'app');
}

function unread(template: string, values: any, more?: Record<string, string>) {
  return unreadValues(chartOf(template, more), values).map(
    ({ path, guess }) => showPath(path) + (guess ? ` > ${guess}` : ''),
  );
}

const HELPER = '{{- define "app.image" -}}{{ .image.tag }}{{- end }}';

test.each([
  '{{ .Values.image.tag }}',
  '{{- with .Values.image }}{{ .tag | quote }}{{ else }}{{ .Release.Name }}{{ end -}}',
  '{{ $image := .Values.image | default dict }}{{ range list 1 }}{{ $image.tag }}{{ end }}',
  '{{ range .Files }}{{ ($.Values.image).tag }}{{ end }}',
  '{{ with.Values.image }}{{ if.tag }}{{ toYaml .tag }}{{ end }}{{ end }}',
  '{{ index .Values "image" "tag" }}',
  '{{ dig "image" "tag" "none" .Values.AsMap }}',
  '{{ if hasKey .Values.image "tag" }}{{ end }}',
  '{{ toYaml (pick .Values.image "tag") }}',
  `{{ include "app.image" (dict "image" .Values.image "root" $) }}${HELPER}`,
  `{{ template "app.image" .Values }}${HELPER}`,
  `{{ include (printf "%s.image" .Chart.Name) .Values }}${HELPER}`,
  '{{ (mustMergeOverwrite (deepCopy .Values.other) .Values.image).tag }}',
  '{{ range list .Values.image }}{{ .tag }}{{ end }}',
  '{{/* .Values.image.tga }} */}}{{ "}}" }}{{ .Values.image.tag }}',
  '{{ define "r" }}{{ .tag }}{{ include "r" .next }}{{ end }}{{ include "r" .Values.image }}',
])('%s reads image.tag and no more', (template) => {
  expect(unread(template, { image: { tag: 1, tga: 2 } })).toEqual(['image.tga > tag']);
});

test.each([
  '{{ toYaml .Values.labels | nindent 4 }}',
  '{{ range $key, $value := .Values.labels }}{{ $key }}: {{ $value }}{{ end }}',
  '{{ with .Values.labels }}{{ toJson . }}{{ end }}',
  '{{ $all := dict }}{{ $_ := set $all "labels" .Values.labels }}{{ toYaml $all }}',
  '{{ keys .Values.labels | join "," }}',
  '{{ index .Values.labels .Release.Name }}',
  '{{ include "show" (list $ .Values.labels) }}{{ define "show" }}{{ toYaml (last .) }}{{ end }}',
])('%s takes any key', (template) => {
  const labels = { https: 1, team: { nested: 1 }, LOG_B: 1, worker2: 1 };
  expect(unread(template, { labels }, { 'values.yaml': 'labels: { http: 1, LOG_A: 1, worker1: 1 }' })).toEqual([]);
});

test('in a free-form map, only a slip of the finger on a default is doubted', () => {
  const more = { 'values.yaml': 'config: { logLevel: info }' };
  expect(unread('{{ toYaml .Values.config }}', { config: { logLevl: 1, logLevels: 1 } }, more)).toEqual([
    'config.logLevl > logLevel',
  ]);
});

test('the entries of a list or of a map with free keys are checked', () => {
  const template = '{{ range .Values.hosts }}{{ .name }}{{ end }}';
  expect(unread(template, { hosts: [{ name: 1 }, { nmae: 1 }] })).toEqual(['hosts[1].nmae > name']);
  expect(unread(template, { hosts: { 'a.b': { name: 1, other: 1 } } })).toEqual(['hosts["a.b"].other']);
});

test('a chart that hashes all its values still has its misspellings found', () => {
  const template = '{{ toYaml .Values | sha256sum }}{{ .Values.replicas }}';
  expect(unread(template, { replcas: 1, anything: 1 })).toEqual(['replcas > replicas']);
});

test('templates in values and in files read values too', () => {
  const values = { host: '{{ .Values.domain }}', domain: 'a', port: 1, 'x-anchor': {} };
  expect(unread('{{ tpl .Values.host . }}', values, { 'files/a.conf': '{{ .Values.port }}' })).toEqual([]);
});

test('subcharts, their aliases, conditions and libraries, tags and global are followed', () => {
  const more = {
    'Chart.yaml':
      'name: app\ndependencies: [{ name: db, alias: store, condition: store.enabled }, { name: lib, tags: [a] }]',
    'charts/db/Chart.yaml': 'name: db',
    'charts/db/templates/a.yaml': '{{ .Values.size }}{{ include "lib.name" . }}',
    'charts/lib/Chart.yaml': 'name: lib\ntype: library',
    'charts/lib/templates/_a.tpl': '{{ define "lib.name" }}{{ .Values.nameOverride }}{{ end }}',
  };
  const store = { enabled: true, size: 1, sise: 1, nameOverride: 'a', global: { any: 1 } };
  expect(unread('', { store, db: {}, global: { any: 1 }, tags: { a: true } }, more)).toEqual([
    'store.sise > size',
    'db',
  ]);
});

test('no text makes the reader throw or hang', () => {
  const words =
    '{{ }} {{- -}} ( ) | := = , $ $a . .Values.a if else end range with define include dig set merge " ` "a" /* */'.split(
      ' ',
    );
  const template = fc.array(fc.constantFrom(...words), { maxLength: 30 }).map((list) => `{{ ${list.join(' ')} }}`);
  fc.assert(
    fc.property(template, (text) => Array.isArray(unread(text, { a: { b: [1] } }))),
    { seed: 1, numRuns: 1000 },
  );
});

test('the type has the comments and the defaults, and is closed where the chart is', () => {
  const values = 'image:\n  # -- The */ tag.\n  tag: v1\nlabels:\n  app.kubernetes.io/name: a\n';
  expect(
    valuesTypeOf(
      chartOf('{{ .Values.image.tag }}{{ toYaml .Values.labels }}{{ .Values.extra }}', { 'values.yaml': values }),
    ),
  ).toMatchInlineSnapshot(`
    "export type Values = {
      extra?: unknown;
      global?: unknown;
      image?: {
        /**
         * The *\\/ tag.
         * @default "v1"
         */
        tag?: string | number | null;
      } | null;
      labels?: {
        /**
         * @default "a"
         */
        "app.kubernetes.io/name"?: string | number | null;
        [key: string]: unknown;
      } | null;
    };
    "
  `);
});

test('a default that spells a boolean takes a real one too', () => {
  expect(valuesTypeOf(chartOf('', { 'values.yaml': 'ready: "yes"' }))).toContain('ready?: string | number | boolean |');
});
