import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { countOf } from '../../base/problems';
import { decodeText } from '../../base/yaml/read';
import type { Reading } from './reading';

const RULE = 'bundle-checksum';
const LIST = /^[^/]+\.(md5|sha256)$/;
const GNU_LINE = /^(?<sum>[0-9a-f]{32}|[0-9a-f]{64})[ \t]+\*?(?<path>.+)$/i;
const BSD_LINE = /^(?:MD5|SHA256) ?\((?<path>.+)\) ?= (?<sum>[0-9a-f]{32}|[0-9a-f]{64})$/i;

/** Verifies every line of every `*.md5` and `*.sha256` at the top, and names the files that none lists. */
export function verifyChecksums(reading: Reading): void {
  const lists = [...reading.files.keys()].filter((path) => LIST.test(path));
  if (lists.length === 0) return;
  const listed = new Set([...lists, ...lists.flatMap((list) => verifyList(reading, list))]);
  const unlisted = [...reading.files.keys()].filter((path) => !listed.has(path));
  if (unlisted.length === 0) return;
  const names = unlisted.slice(0, 5).join(', ') + (unlisted.length > 5 ? ', ...' : '');
  const cause = `it has no checksum for ${countOf(unlisted.length, 'file')}: ${names}`;
  reading.warn(reading.labelOf(lists[0]!), cause, 'list them, or pin the whole tarball with sha256', RULE);
}

/** Returns the paths that it lists. */
function verifyList(reading: Reading, list: string): string[] {
  const label = reading.labelOf(list);
  const lines = reading.attempt(() => decodeText(reading.files.get(list)!, label))?.split(/\r?\n|\r/) ?? [];
  return lines.flatMap((raw, index) => {
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];
    const fail = (cause: string, fix: string): undefined => reading.error(`${label}:${index + 1}`, cause, fix, RULE);
    const { sum, path: given } = (GNU_LINE.exec(line) ?? BSD_LINE.exec(line))?.groups ?? {};
    if (!sum || !given) return fail('the line is not a digest and a path', 'write the file with md5sum') ?? [];
    const path = posix.normalize(given.replaceAll('\\', '/'));
    const content = reading.files.get(path);
    const hash = createHash(sum.length === 32 ? 'md5' : 'sha256');
    if (!content) {
      fail(`it lists ${path}, which is not in the bundle`, 'get the whole bundle, or remove the line');
    } else if (path !== list && hash.update(content).digest('hex') !== sum.toLowerCase()) {
      fail(`${path} does not match its checksum`, 'get the bundle again; if you changed the file, update the checksum');
    }
    return [path];
  });
}
