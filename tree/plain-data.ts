import { Lazy } from 'cdk8s';
import { fromBigInt } from '../base/big-integers';
import type { Fields } from '../base/manifest';

/** A deep copy that keeps nulls, with cdk8s's wrapped values unwrapped. It throws on what is not data. */
export function plainCopy<T extends object>(data: T): T {
  return copy(data) as T;
}

function copyFields(fields: object): Fields {
  const copied: Fields = {};
  for (const key of Object.keys(fields)) {
    const value = copy((fields as Fields)[key]);
    if (value === undefined) continue;
    if (key === '__proto__')
      Object.defineProperty(copied, key, { value, enumerable: true, writable: true, configurable: true });
    else copied[key] = value;
  }
  return copied;
}

function copy(value: unknown): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') throw new Error(`a ${typeof value} is not data`);
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? fromBigInt(value) : value;
  if (Array.isArray(value)) return value.map(copy);
  if (value instanceof Lazy) return copy(value.produce());
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return copyFields(value);
  // IntOrString and Quantity, of cdk8s-plus and of generated bindings.
  if ('value' in value && (typeof value.value === 'string' || typeof value.value === 'number')) return value.value;
  throw new Error(`an instance of ${value.constructor.name} is not plain data`);
}
