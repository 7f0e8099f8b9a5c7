import type * as Age from 'age-encryption' with { 'resolution-mode': 'import' };

/** Loading it takes a tenth of a second, which only work with keys should pay. */
export function loadAge(): Promise<typeof Age> {
  return import('age-encryption');
}
