// When the certificates that a chart generated need renewing. It needs no key; synth, which reads no clock, never asks.
import type { X509Certificate } from 'node:crypto';
import type { Problem } from '../../base/problems';
import { traitsOf } from '../../readers/helm/linked-values';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { RUN_SYNC } from '../../synth/secrets/inventory';
import { clusterOfValue, GROUP_SUFFIX, Store, type StoredValue, valuePath } from '../../synth/secrets/store';
import { namesInUse } from './usage';

/** Starts the fields of a group that take over in the second step of a renewal. */
export const NEXT = 'next:';
const DAY = 86_400_000;

/** In milliseconds since 1970. */
export interface Validity {
  readonly from: number;
  readonly until: number;
}

/** That of the certificate which ends first. Of a bundle, only the first counts: the others are there to be trusted. */
export function validityOf(fields: Iterable<readonly [string, Buffer | string]>): Validity | undefined {
  const certificates = [...fields].flatMap(([field, value]): X509Certificate | [] =>
    field.startsWith(NEXT) ? [] : (traitsOf(Buffer.from(value)).certificate ?? []),
  );
  return earliest(
    certificates.map(({ validFrom, validTo }) => ({ from: Date.parse(validFrom), until: Date.parse(validTo) })),
  );
}

/** A file that does not record it is judged by its public certificates, and by its age. */
export function storedValidity(stored: StoredValue, spec?: ValueSpec): Validity | undefined {
  const byAge =
    spec?.days === undefined ? undefined : { from: stored.modified, until: stored.modified + spec.days * DAY };
  return stored.validity ?? earliest([validityOf(stored.publicFields), byAge]);
}

function earliest(periods: readonly (Validity | undefined)[]): Validity | undefined {
  return periods.filter((period) => period !== undefined).sort((a, b) => a.until - b.until)[0];
}

/** The share of its life that is left. */
export function remainderOf({ from, until }: Validity): number {
  return (until - Date.now()) / Math.max(until - from, 1);
}

export function isDue(validity: Validity | undefined): validity is Validity {
  return validity !== undefined && remainderOf(validity) < 1 / 3;
}

export function isRenewing({ revisions }: StoredValue): boolean {
  return [...revisions.keys()].some((field) => field.startsWith(NEXT));
}

/** A warning for each group that is due, or an error once it has expired. The program need not run. */
export function expiryProblems(
  projectDir: string,
  clusters: readonly string[],
  specs: readonly ValueSpec[] = [],
): Problem[] {
  const store = new Store(projectDir);
  const groups = namesInUse(store).filter(
    (name) => name.endsWith(GROUP_SUFFIX) && clusters.includes(clusterOfValue(name)),
  );
  return groups.flatMap((name): Problem | [] => {
    const stored = store.intactValue(name);
    const spec = specs.find((each) => each.name === name);
    const validity = stored && storedValidity(stored, spec);
    if (!stored || !isDue(validity)) return [];
    const isOver = remainderOf(validity) <= 0;
    const day = new Date(validity.until).toISOString().slice(0, 10);
    const state = isRenewing(stored) ? 'its renewal lacks the second step' : 'it is due for renewal';
    return {
      severity: isOver ? 'error' : 'warning',
      rule: 'certificate-due',
      path: clusterOfValue(name),
      source: valuePath(name),
      cause: `a chart's certificate in ${name} ${isOver ? 'expired' : 'expires'} on ${day}, and ${state}`,
      fix: `${isRenewing(stored) && !isOver ? 'once the cluster has the first step, ' : ''}${RUN_SYNC}`,
    };
  });
}
