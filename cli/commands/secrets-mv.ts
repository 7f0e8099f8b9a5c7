import { SlipwayError } from '../../synth/problems';
import type { Command } from '../command';
import { moveValue } from '../secrets/change';
import { Keyring } from '../secrets/keys';
import { Program } from '../secrets/program';
import { printReport } from '../secrets/report';
import { Update } from '../secrets/update';
import { Blocked } from '../secrets/vault';

export const mv: Command = {
  summary: 'Give a stored value another name, to follow a rename in the program.',
  args: ['OLD', 'NEW'],
  examples: ['slipway secrets mv prod/db-password prod/shop-db-password'],
  async run({ args: [from = '', to = ''] }) {
    const before = Program.run('none');
    if (before.specs.has(from) && before.specs.has(to)) {
      throw new SlipwayError(`the program still declares ${from}, which would lose its value`, 'remove it there first');
    }
    moveValue(before.store.projectDir, from, to);
    const moved = `moved ${from} to ${to}`;
    const program = new Program(before.store.projectDir, before.inventories);
    const update = new Update(program, await Keyring.load(), "'slipway secrets sync'");
    const next = (note: string): number => printReport({ lines: [moved], notes: [note] });
    if (!program.specs.has(to)) return next(`Rename it in the program too, then run 'slipway secrets sync'.`);
    try {
      await update.sealUsersOf([to]);
    } catch (error) {
      if (!(error instanceof SlipwayError)) throw error;
      return next(
        error instanceof Blocked
          ? `Its Secrets are not sealed yet: ${error.message}`
          : "Run 'slipway secrets sync' next.",
      );
    }
    update.lines.unshift(moved);
    return printReport(update.commit());
  },
};
