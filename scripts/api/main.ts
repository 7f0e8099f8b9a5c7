// Writes the record of the public surface and the two reference pages, unless that would drop a promise.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { broken, promisesOf, RECORD_FILE } from './record';
import { apiReference, commandReference } from './reference';
import { readCommands, readSurface } from './surface';

const [entries, commands] = [readSurface(), readCommands()];
const recorded = existsSync(RECORD_FILE) ? readFileSync(RECORD_FILE, 'utf8').split(/\r?\n/).filter(Boolean) : [];
const dropped = broken(recorded, promisesOf(entries, commands, true));
if (dropped.length > 0) {
  process.stderr.write(
    `error: these lines of ${RECORD_FILE} no longer hold:\n${dropped.join('\n')}\n  fix: keep the old form working\n`,
  );
  process.exitCode = 1;
} else {
  writeFileSync(RECORD_FILE, `${promisesOf(entries, commands).join('\n')}\n`);
  writeFileSync('docs/api.md', apiReference(entries));
  writeFileSync('docs/commands.md', commandReference(commands));
}
