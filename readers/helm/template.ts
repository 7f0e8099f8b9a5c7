// One run of `helm template`.
import { devNull } from 'node:os';
import { toBigInt } from '../../base/big-integers';
import { type Fields, fieldsAt, isFields, textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { parseYaml } from '../../base/yaml/read';
import { toYaml } from '../../base/yaml/write';
import { objectsOf, type SourcedObject } from '../manifests/objects';
import { complaintOf, type Outcome, runProgram } from '../manifests/programs';
import { findHelm } from './program';
import { STAND_IN } from './stand-ins';

/** All that a render depends on, apart from the chart and Helm itself. */
export interface Release {
  readonly name: string;
  readonly namespace: string;
  readonly kubeVersion: string;
  /** `group/version` and `group/version/Kind`. */
  readonly apis: readonly string[];
  readonly values: Fields;
}

export type Render = readonly SourcedObject[];

/** Runs Helm cut off from the user's cluster, plugins and time zone. Values go in on standard input. */
export function runHelm(args: readonly string[], values: Fields, timeZone = 'UTC'): Outcome {
  const own = Object.entries(process.env).filter(([name]) => !/^HELM_(?!VERSION$|HOME$)/.test(name));
  const env = { ...Object.fromEntries(own), KUBECONFIG: devNull, HELM_NO_PLUGINS: '1', TZ: timeZone };
  const given = ['--values', '-', ...largeIntegersIn(values).flatMap((setting) => ['--set', setting])];
  return runProgram(findHelm().path, [...args, ...given], { input: toYaml(values), env });
}

/** As `path=number`. Helm rounds each number of a file to a float, and keeps 64 bits only for `--set`. */
function largeIntegersIn(value: unknown, path = ''): string[] {
  const exact = toBigInt(value);
  if (exact !== undefined) return BigInt.asIntN(64, exact) === exact ? [`${path.slice(1)}=${exact}`] : [];
  if (Array.isArray(value)) return value.flatMap((entry, index) => largeIntegersIn(entry, `${path}[${index}]`));
  return Object.entries(isFields(value) ? value : {}).flatMap(([key, field]) =>
    key ? largeIntegersIn(field, `${path}.${key.replace(/[\\.,=[]/g, '\\$&')}`) : [],
  );
}

/** The objects that a chart gives, each with the path of its template inside the chart. */
export function template(path: string, release: Release, timeZone?: string): SourcedObject[] {
  const { name, namespace, kubeVersion, apis, values } = release;
  const capabilities = ['--kube-version', kubeVersion, ...apis.flatMap((api) => ['--api-versions', api])];
  const args = ['template', name, path, '--namespace', namespace, '--include-crds', ...capabilities];
  const { ok, stdout, stderr } = runHelm(args, values, timeZone);
  if (!ok) throw refusal(complaintOf(stderr).replaceAll(path, '.').replace(STAND_IN, '(credential)'));
  let file = '';
  // A file in crds/ is printed as it is, so only its first document has the comment.
  return stdout.split(/^---\r?\n(?=# Source: )/m).flatMap((text) => {
    file = /^# Source: [^/\n]+\/(.+)/.exec(text)?.[1] ?? file;
    return parseYaml(text.replace(/^# Source: .*\n/, ''), file).flatMap(({ value }) => objectsOf(named(value), file));
  });
}

function refusal(complaint: string): SlipwayError {
  const fix = /missing in charts\/ directory/.test(complaint)
    ? "run 'helm dependency build' on the chart, and commit its charts/ folder"
    : /requires kubeVersion/.test(complaint)
      ? "choose a version of the chart that suits the Cluster's kubeVersion"
      : 'correct the values, or the chart';
  return new SlipwayError(`helm cannot render the chart: ${complaint}`, fix);
}

/** Helm creates a hook that has only a generateName. To be applied from Git, it needs a name. */
function named(value: unknown): unknown {
  const metadata = fieldsAt(value, 'metadata');
  const stem = textAt(metadata, 'generateName');
  if (metadata && stem && !metadata.name) {
    metadata.name = stem.replace(/[-.]+$/, '');
    delete metadata.generateName;
  }
  return value;
}
