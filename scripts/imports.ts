// Turns the YAML files of imports/ into CRDs in schemas/crds/, and kinds.yaml alone into the bindings.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Fields, fieldsAt, isFields, listAt, textAt } from '../base/manifest';
import { parseYaml } from '../base/yaml/read';
import { toYaml } from '../base/yaml/write';

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const NAMED_TYPES: Readonly<Record<string, Fields>> = {
  string: { type: 'string' },
  int: { type: 'integer' },
  bool: { type: 'boolean' },
  any: { 'x-kubernetes-preserve-unknown-fields': true },
  port: { anyOf: [{ type: 'integer' }, { type: 'string' }], 'x-kubernetes-int-or-string': true },
  labels: { type: 'object', additionalProperties: { type: 'string' } },
};

function schemaOf(notation: unknown): Fields {
  if (Array.isArray(notation)) return { type: 'array', items: schemaOf(notation[0]) };
  if (!isFields(notation)) {
    const name = typeof notation === 'string' ? notation : 'string';
    return NAMED_TYPES[name] ?? { type: 'string', enum: name.split('|') };
  }
  const keys = Object.keys(notation);
  if (keys.length === 0) return OPEN;
  const bare = (key: string): string => key.replace(/!$/, '');
  const required = keys.filter((key) => key.endsWith('!')).map(bare);
  const properties = Object.fromEntries(keys.map((key) => [bare(key), schemaOf(notation[key])]));
  return { type: 'object', properties, required: required.length > 0 ? required : undefined };
}

function definitionOf(group: string, heading: string, spec: unknown): Fields {
  const [kind = '', version, scope] = heading.split('/');
  const plural = `${kind.toLowerCase().replace(/(?<!a)y$/, 'ie')}s`;
  const head = { apiVersion: NAMED_TYPES.string, kind: NAMED_TYPES.string, metadata: { type: 'object' } };
  const schema = { type: 'object', properties: { ...head, spec: schemaOf(spec), status: OPEN } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: scope ? 'Cluster' : 'Namespaced',
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema: schema } }],
    },
  };
}

/** `a.{b,c}` is `a.b` and `a.c`. */
function expand(path: string): string[] {
  const [, before, choices, after] = /^(.*?)\{(.*?)\}(.*)$/.exec(path) ?? [];
  return choices === undefined ? [path] : choices.split(',').flatMap((choice) => expand(`${before}${choice}${after}`));
}

/** The schemas at some paths. Below an object that is not looked into, it adds just the way to each. */
function schemasAt(spec: Fields, paths: string): Fields[] {
  return expand(paths).map((path) =>
    (path.match(/\[\]|[^.[]+/g) ?? []).reduce((schema: Fields, step: string) => {
      const [holder, key] = step === '[]' ? [schema, 'items'] : [(schema.properties ??= {}) as Fields, step];
      if (!holder[key] && !schema['x-kubernetes-preserve-unknown-fields']) throw new Error(`no such field: ${path}`);
      return (holder[key] ??= { ...NAMED_TYPES.any }) as Fields;
    }, spec),
  );
}

function limitOf(notation: unknown, schema: Fields): Fields {
  if (Array.isArray(notation)) return { required: notation };
  if (isFields(notation)) return notation;
  const range = /^(-?\d+)?\.\.(\d+)?$/.exec(String(notation));
  if (!range) return { enum: String(notation).split(/\| ?/) };
  const [min, max] = range.slice(1).map((bound) => (bound === undefined ? undefined : Number(bound)));
  // Below an object that is not looked into, the type is not stated, and each pair binds only its own type.
  return {
    ...(schema.type === 'integer' ? {} : { minItems: min, maxItems: max }),
    ...(schema.type === 'array' ? {} : { minimum: min, maximum: max }),
  };
}

function read(name: string): Record<string, Fields> {
  return parseYaml(readFileSync(`imports/${name}.yaml`, 'utf8'), name)[0]!.value as Record<string, Fields>;
}

const LIMITS = read('limits');
/** Each file that adds to the schemas, with what one of its entries adds. */
const ADDITIONS: readonly (readonly [Fields, (entry: unknown, schema: Fields) => Fields])[] = [
  [LIMITS, limitOf],
  [read('defaults'), (value) => ({ default: value })],
  [
    read('rules'),
    (rules) => ({
      'x-kubernetes-validations': Object.entries(rules as Fields).map(([message, rule]) => ({ rule, message })),
    }),
  ],
];

function completed(definition: Fields): Fields {
  const copy = JSON.parse(JSON.stringify(definition)) as Fields;
  const kind = textAt(copy, 'spec', 'names', 'kind');
  const root = fieldsAt(listAt(copy, 'spec', 'versions')[0], 'schema', 'openAPIV3Schema')!;
  if (Object.values(LIMITS.needSpec!).includes(kind)) root.required = ['spec'];
  for (const [file, additionOf] of ADDITIONS) {
    for (const [paths, entry] of Object.entries(fieldsAt(file, `${kind}.${textAt(copy, 'spec', 'group')}`) ?? {}))
      for (const schema of schemasAt(fieldsAt(root, 'properties', 'spec')!, paths))
        Object.assign(schema, additionOf(entry, schema));
  }
  return copy;
}

function generate(target: string): void {
  const { shared: _anchors, ...groups } = read('kinds');
  mkdirSync(join(target, 'schemas/crds'), { recursive: true });
  let all = '';
  for (const [group, kinds] of Object.entries(groups)) {
    const definitions = Object.entries(kinds).map(([heading, spec]) => definitionOf(group, heading, spec));
    writeFileSync(
      join(target, `schemas/crds/${group}.json`),
      `[\n${definitions.map((crd) => JSON.stringify(completed(crd))).join(',\n')}\n]\n`,
    );
    all += definitions.map(toYaml).join('');
  }
  const scratch = mkdtempSync(join(tmpdir(), 'slipway-imports-'));
  try {
    writeFileSync(join(scratch, 'crds.yaml'), all);
    const args = [
      'import',
      join(scratch, 'crds.yaml'),
      '--no-save',
      '--language',
      'typescript',
      '--output',
      join(target, 'imports'),
    ];
    execFileSync(process.execPath, ['node_modules/cdk8s-cli/bin/cdk8s', ...args], {
      env: { ...process.env, CDK8S_CHECK_UPGRADE: 'false' },
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

generate(process.argv[2] ?? '.');
