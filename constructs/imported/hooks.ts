// What users are told about Helm's hooks, in a chart or in plain files.
import type { IConstruct } from 'constructs';
import { report } from '../../tree/faults';

export function noteIdleHook(at: IConstruct, kind: string, events: readonly string[], source?: string): void {
  if (events.every((event) => event.startsWith('test'))) return;
  report(at, {
    rule: 'skipped-hook',
    severity: 'note',
    cause: `a ${kind} for ${events.join(' and ')} is left out, since as a plain object it would take effect at once`,
    fix: 'do its work by hand when the time comes, or install the chart with a HelmRelease',
    source,
  });
}
