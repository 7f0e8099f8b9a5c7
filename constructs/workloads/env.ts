import type { IConstruct } from 'constructs';
import { type Fields, isFields, valueAt } from '../../base/manifest';
import { hasReference } from '../../synth/secrets/references';
import * as is from '../../tree/props';
import { refuseProp } from '../core/refuse';
import type { Contents } from './contents';
import {
  isPlusPart,
  type NamedObject,
  objectOfKind,
  type ObjectRef,
  objectRef,
  type PlusPart,
  plusPart,
  renderPlus,
  use,
  type User,
  useSecret,
} from './objects';
import { entriesOf } from './ports';

export interface SecretRef {
  readonly secret: ObjectRef;
  /**
   * What makes the Secret in the cluster, such as an operator's resource. The workload comes after it.
   * @default - the Secret must be in the platform, or among the Cluster's `existing`
   */
  readonly madeBy?: IConstruct;
  /** @default false */
  readonly optional?: boolean;
}

/** A value that the cluster supplies. */
export type ValueSource =
  | (SecretRef & { readonly key: string })
  | { readonly configMap: ObjectRef; readonly key: string; readonly optional?: boolean }
  /** A field of the pod, such as `metadata.name` or `status.podIP`. */
  | { readonly field: string }
  | PlusEnvValue;

/** A cdk8s-plus `EnvValue`. */
export interface PlusEnvValue {
  readonly value?: unknown;
  readonly valueFrom?: unknown;
}

/**
 * A string, which arrives as written, or parts that the kubelet joins. `{ env }` is another of the variables.
 * `{ expand }` is text as Kubernetes spells it, in which the kubelet replaces each `$(NAME)`.
 */
export type PodText =
  | string
  | { readonly expand: string }
  | readonly (string | ValueSource | { readonly env: string })[];

export type EnvValue = PodText | number | boolean | ValueSource;

/** Every key of an object, as variables. A cdk8s-plus Secret, ConfigMap or `EnvFrom` will do too. */
export type EnvSource =
  | (SecretRef & { readonly prefix?: string })
  | { readonly configMap: ObjectRef; readonly prefix?: string; readonly optional?: boolean }
  | NamedObject
  | PlusPart;

/** An object that has the first prop of its shape, which tells it from the other choices. */
export function variant(shape: Readonly<Record<string, is.Expectation>>): is.Expectation {
  const [key = ''] = Object.keys(shape);
  const expected = `{ ${Object.keys(shape).join(', ')} }`;
  return { ...is.objectOf(shape), expected, accepts: (value) => isFields(value) && value[key] !== undefined };
}

/** Picks a choice as `variant` does: a prop that is undefined is not there. */
export function has<T extends object, K extends string>(value: T, key: K): value is Extract<T, Record<K, unknown>> {
  return valueAt(value, key) !== undefined;
}

function isPlusEnvValue(value: unknown): boolean {
  if (!isFields(value) || Object.keys(value).some((key) => key !== 'value' && key !== 'valueFrom')) return false;
  return value.valueFrom === undefined ? typeof value.value === 'string' : isFields(value.valueFrom);
}

const ENV_NAME = is.textThat("letters, digits, '_', '-' and '.', with no digit first", (name) =>
  /^[-._a-zA-Z][-._a-zA-Z0-9]*$/.test(name),
);
const KEY = is.required(is.textThat("a key of letters, digits, '_', '-' and '.'", (key) => /^[-.\w]+$/.test(key)));

const VALUE_SOURCE = is.either(
  variant({ secret: objectRef('Secret'), madeBy: is.construct, key: KEY, optional: is.flag }),
  variant({ configMap: objectRef('ConfigMap'), key: KEY, optional: is.flag }),
  variant({ field: is.text }),
  is.satisfying('a cdk8s-plus EnvValue', isPlusEnvValue),
);

export const POD_TEXT = is.either(is.anyText, variant({ expand: is.anyText }), {
  ...is.listOf(is.either(is.anyText, VALUE_SOURCE, variant({ env: ENV_NAME }))),
  expected: 'a list of parts',
});

export const ENV = is.mapOf(
  is.either(POD_TEXT, is.satisfying('a number', Number.isFinite), is.flag, VALUE_SOURCE),
  ENV_NAME,
);

export const ENV_SOURCES = is.listOf(
  is.either(
    objectOfKind('Secret', 'ConfigMap'),
    plusPart('EnvFrom', (part) => 'prefix' in part),
    variant({ secret: objectRef('Secret'), madeBy: is.construct, prefix: ENV_NAME, optional: is.flag }),
    variant({ configMap: objectRef('ConfigMap'), prefix: ENV_NAME, optional: is.flag }),
  ),
);

/** The kubelet replaces `$(NAME)` and halves `$$`. A `$` at the end is doubled only if more text follows. */
export function escapeExpansion(text: string, isLast = true): string {
  return text.replace(isLast ? /\$(?=[$(])/g : /\$(?=[$(]|$)/g, '$$$$');
}

export function envSourceOf(user: User, source: EnvSource): Fields {
  if ('node' in source)
    return { [source.kind === 'Secret' ? 'secretRef' : 'configMapRef']: { name: use(user, source) } };
  if (isPlusPart(source)) return renderPlus('EnvFromSource', source);
  const { prefix, optional } = source;
  return has(source, 'secret')
    ? { prefix, secretRef: { name: useSecret(user, source), optional } }
    : { prefix, configMapRef: { name: use(user, source.configMap), optional } };
}

/** The variables of one container. */
export class Environment {
  /** In order: the kubelet knows only the variables above the one that it expands. */
  private readonly variables = new Map<string, Fields>();
  private readonly pending: Map<string, EnvValue>;
  private helpers = 0;

  constructor(
    private readonly scope: User,
    private readonly contents: Contents,
    env: Readonly<Record<string, EnvValue | undefined>> = {},
    private readonly hasSources = false,
  ) {
    this.pending = new Map(entriesOf(env));
  }

  /** Takes over another container's variables, but for those that this one sets itself. */
  inherit(base: Environment): void {
    this.helpers = base.helpers;
    for (const [name, variable] of base.variables) {
      // One that is set anew keeps its place, above those that are joined from it.
      if (this.pending.has(name)) this.need(name);
      else if (!this.variables.has(name)) this.variables.set(name, variable);
    }
  }

  /** Text for `command` or `args`. Secret values and sources reach it through variables. */
  expandable(text: PodText): string {
    if (typeof text !== 'string' && !isParts(text)) return text.expand;
    const parts = typeof text === 'string' ? [text] : text;
    const expand = (part: (typeof parts)[number], index: number): string => {
      if (typeof part === 'string' && !hasReference(part)) return escapeExpansion(part, index === parts.length - 1);
      if (typeof part !== 'string' && has(part, 'env')) return `$(${this.need(part.env)})`;
      const name = `SLIPWAY_VALUE_${++this.helpers}`;
      this.define(name, part);
      return `$(${name})`;
    };
    return parts.map(expand).join('');
  }

  toJson(): Fields[] | undefined {
    for (const name of this.pending.keys()) this.need(name);
    return this.variables.size > 0 ? [...this.variables.values()] : undefined;
  }

  private need(name: string): string {
    const value = this.pending.get(name);
    if (value !== undefined) {
      this.pending.delete(name);
      this.define(name, value);
    } else if (!this.variables.has(name) && !this.hasSources) {
      refuseProp(
        this.scope,
        `{ env: '${name}' } names a variable that is not in env, or that needs itself`,
        'define it in env',
      );
    }
    return name;
  }

  private define(name: string, value: EnvValue): void {
    this.variables.set(name, { name, ...this.resolve(name, value) });
  }

  private resolve(name: string, value: EnvValue): Fields {
    if (typeof value === 'string' && hasReference(value)) {
      return { valueFrom: this.contents.addSecretValue(name, value) };
    }
    if (typeof value !== 'object') return { value: escapeExpansion(String(value)) };
    if (isParts(value) || has(value, 'expand')) return { value: this.expandable(value) };
    if (has(value, 'field')) {
      const apiVersion = this.contents.subject.isBare ? undefined : 'v1';
      return { valueFrom: { fieldRef: { apiVersion, fieldPath: value.field } } };
    }
    if (has(value, 'key')) {
      const { key, optional } = value;
      return has(value, 'secret')
        ? { valueFrom: { secretKeyRef: { name: useSecret(this.scope, value), key, optional } } }
        : { valueFrom: { configMapKeyRef: { name: use(this.scope, value.configMap), key, optional } } };
    }
    // In cdk8s-plus, `$(NAME)` is meant to be expanded.
    if (typeof value.value === 'string' && hasReference(value.value)) return this.resolve(name, value.value);
    return { value: value.value, valueFrom: value.valueFrom };
  }
}

function isParts(value: EnvValue): value is Extract<PodText, readonly unknown[]> {
  return Array.isArray(value);
}
