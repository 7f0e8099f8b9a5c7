import type { IConstruct } from 'constructs';
import { report } from '../../synth/ledger';

export type Refuse = (cause: string, fix: string) => undefined;

/** Reports errors of one rule, for a function that gives undefined after a fault. */
export function refusing(at: IConstruct, rule: string): Refuse {
  return (cause, fix) => {
    report(at, { rule, cause, fix });
    return undefined;
  };
}
