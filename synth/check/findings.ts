import { pathOf } from '../ledger';
import type { Finding, PlatformModel } from '../model';
import type { Problem } from '../problems';

export function toProblems(findings: readonly Finding[], _platform: PlatformModel): Problem[] {
  return findings.map(({ at, severity = 'error', ...fault }) => ({ ...fault, severity, path: pathOf(at) }));
}
