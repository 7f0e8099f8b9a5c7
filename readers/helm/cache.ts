// What was worked out about charts, by content.
import { join } from 'node:path';
import { cacheEntry } from '../../base/cache';
import { PACKAGE_ROOT } from '../../base/project';

/** Raise it with any change to what is cached, or to how that is worked out. */
const FORMAT_VERSION = 8;
/** Another release never reads what this one stored. */
const { version: RELEASE } = require(join(PACKAGE_ROOT, 'package.json')) as { version: string };

/** The stored result for these inputs, or else that of `compute`, which is then stored. */
export function cached<T>(inputs: unknown, compute: () => T): T {
  const entry = cacheEntry('helm', [FORMAT_VERSION, RELEASE, inputs]);
  const stored = entry.load();
  if (stored !== undefined) return JSON.parse(stored);
  const text = JSON.stringify(compute());
  entry.store(text);
  // Parsed again, so that a miss cannot give anything that a hit would not.
  return JSON.parse(text);
}
