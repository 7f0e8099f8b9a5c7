import type { Finding } from './model';

/** Errors of the earlier steps that leave the output whole, so that a user who knows better may overrule them. */
const ADVISORY_RULES: ReadonlySet<string> = new Set(['missing-api', 'shared-exclusive-claim']);

/**
 * Lets an error be silenced. No other can be: it may mean that an object is incomplete, or a secret in the clear.
 * The finding is marked, not its rule's name, which a user's rule could borrow.
 */
export function silenceable(finding: Finding): Finding {
  return { ...finding, silenceable: true };
}

export function isSilenceable(finding: Finding): boolean {
  return (finding.severity ?? 'error') !== 'error' || finding.silenceable === true || ADVISORY_RULES.has(finding.rule);
}
