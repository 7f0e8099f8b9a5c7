import * as is from '../../synth/props';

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

export const SMALL: ComputeResources = { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '1Gi' } };

/** A resource that the user names at all gets no default, which could put a request above its limit. */
export function resourcesOf(given: ComputeResources | undefined, defaults = SMALL): ComputeResources {
  if (!given) return defaults;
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
