// Anyone who can change the program can name a new key there. So a user confirms each before it gets a stored value.
import { SlipwayError } from '../../base/problems';
import { firstFew, shellLine } from '../../base/text';
import { repeatable } from '../command';
import { askYes } from '../terminal';

/** A public key that values are about to be encrypted for, for the first time. */
export interface NewKey {
  /** What `--trust` calls it. */
  readonly name: string;
  readonly description: string;
  readonly values: ReadonlySet<string>;
}

export type Approval = (key: NewKey) => Promise<boolean>;

export const TRUST_FLAG = repeatable('KEY', "Confirm a new recipient, or a new sealing certificate's fingerprint");
const VALUES_SHOWN = 3;

/** Approves the named keys, and asks about any other if there is a terminal. */
export function approvalOf(trusted: readonly string[] = []): Approval {
  // openssl prints a fingerprint in capitals, with colons.
  const plain = (name: string): string => name.trim().toLowerCase().replaceAll(':', '');
  return async (key) =>
    trusted.map(plain).includes(plain(key.name)) ||
    askYes(`${accessOf(key)}.\nDo you know whose key it is? Type yes to go on: `);
}

export async function requireApproval(keys: readonly NewKey[], approves: Approval): Promise<void> {
  const refused: NewKey[] = [];
  for (const key of keys) if (!(await approves(key))) refused.push(key);
  if (refused.length === 0) return;
  throw new SlipwayError(
    `${refused.map(accessOf).join('; ')}. That is not confirmed, so nothing was written`,
    `make sure whose key it is, and not through the repository. Then run this again, with ${shellLine(refused.flatMap(({ name }) => ['--trust', name]))} or in a terminal`,
  );
}

function accessOf({ description, values }: NewKey): string {
  return `${description} is new, and would open ${firstFew([...values].sort(), VALUES_SHOWN)}`;
}
