// How constructs report an error. Each gives undefined, so a function can return that after a fault.
import type { IConstruct } from 'constructs';
import { faultsOf, report } from '../../tree/faults';

export type Refuse = (cause: string, fix: string) => undefined;

export function refusing(at: IConstruct, rule = 'invalid-prop'): Refuse {
  return (cause, fix) => {
    report(at, { rule, cause, fix });
  };
}

export function refuseProp(at: IConstruct, cause: string, fix: string): undefined {
  return refusing(at)(cause, fix);
}

/** After a bad prop, going on would only add faults that follow from it. */
export function isSound(construct: IConstruct): boolean {
  return !faultsOf(construct).some(({ rule }) => rule === 'invalid-prop');
}
