import { Size, SizeRoundingBehavior } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { fieldsAt, textAt } from '../../base/manifest';
import * as is from '../../tree/props';
import { refuseProp } from '../core/refuse';

/** Quantities by resource, such as `{ cpu: '100m', memory: '256Mi' }`. */
export type Quantities = Readonly<Record<string, string | number | undefined>>;

export interface ComputeResources {
  readonly requests?: Quantities;
  readonly limits?: Quantities;
}

const AMOUNT = is.either(
  is.quantity,
  is.satisfying('a number, at least 0', (value) => Number.isFinite(value) && Number(value) >= 0),
);

export const COMPUTE_RESOURCES = is.objectOf<ComputeResources>({
  requests: is.mapOf(AMOUNT),
  limits: is.mapOf(AMOUNT),
});

/** The `ContainerResources` of cdk8s-plus. */
export interface PlusResources {
  readonly cpu?: Bounds<{ readonly amount: string }>;
  readonly memory?: Bounds<Size>;
  readonly ephemeralStorage?: Bounds<Size>;
}

interface Bounds<T> {
  readonly request?: T;
  readonly limit?: T;
}

export const SIZE = is.satisfying('a cdk8s Size', (value) => value instanceof Size);

const bounds = (bound: is.Expectation): is.Expectation =>
  is.objectOf<Bounds<unknown>>({ request: bound, limit: bound });

export const PLUS_RESOURCES: is.Expectation = {
  ...is.objectOf<PlusResources>({
    cpu: bounds(is.satisfying('a cdk8s-plus Cpu', (cpu) => textAt(cpu, 'amount') !== undefined)),
    memory: bounds(SIZE),
    ephemeralStorage: bounds(SIZE),
  }),
  expected: 'resources as cdk8s-plus takes them',
  accepts: isPlusResources,
};

function isPlusResources(value: unknown): value is PlusResources {
  return ['cpu', 'memory', 'ephemeralStorage'].some((name) => fieldsAt(value, name));
}

export function quantityOf(size: Size): string {
  return `${Math.ceil(size.toMebibytes({ rounding: SizeRoundingBehavior.NONE }))}Mi`;
}

function fromPlus({ cpu, memory, ephemeralStorage }: PlusResources): ComputeResources {
  const side = (bound: keyof Bounds<unknown>): Quantities => ({
    cpu: cpu?.[bound]?.amount,
    memory: memory?.[bound] && quantityOf(memory[bound]),
    'ephemeral-storage': ephemeralStorage?.[bound] && quantityOf(ephemeralStorage[bound]),
  });
  return { requests: side('request'), limits: side('limit') };
}

export const SMALL: ComputeResources = { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '1Gi' } };

/** A resource that the user names at all gets no default, which could put a request above its limit. */
export function resourcesOf(
  resources: ComputeResources | PlusResources | undefined,
  defaults = SMALL,
): ComputeResources {
  if (!resources) return defaults;
  const given = isPlusResources(resources) ? fromPlus(resources) : resources;
  const isNamed = (name: string): boolean => (given.requests?.[name] ?? given.limits?.[name]) !== undefined;
  const side = (key: keyof ComputeResources): Quantities | undefined => {
    const entries = [
      ...Object.entries(defaults[key] ?? {}).filter(([name]) => !isNamed(name)),
      ...Object.entries(given[key] ?? {}).filter(([, amount]) => amount !== undefined),
    ];
    return entries.length > 0 ? Object.fromEntries(entries.map(([name, amount]) => [name, `${amount}`])) : undefined;
  };
  return { requests: side('requests'), limits: side('limits') };
}

/** Only what the prop says. */
export function givenResources(resources: ComputeResources | PlusResources | undefined): ComputeResources | undefined {
  return isPlusResources(resources) ? resourcesOf(resources, {}) : resources;
}

/** The API server takes `512` as bytes and `512m` as half a byte, and no container starts with that. */
export function checkMemoryLimit(scope: IConstruct, { limits }: ComputeResources): void {
  if (!/^[1-9]\d{0,5}m?$/.test(String(limits?.memory))) return;
  const cause = `resources.limits.memory is '${limits?.memory}', which is less than a megabyte`;
  refuseProp(scope, cause, "give it a unit, as in '512Mi'");
}
