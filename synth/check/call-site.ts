// Finds the line of the user's program that made a construct.
import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { IConstruct } from 'constructs';
import { PACKAGE_ROOT } from '../../base/project';
import { CALL_SITE } from '../../tree/faults';
import { getState } from '../../tree/state';

interface Frame {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

interface Mapping {
  readonly map: SourceMap;
  /** What the map's sources are relative to. */
  readonly base: URL;
}

const FRAME = /^\s+at (?:async )?(?:.*? \((.+):(\d+):(\d+)\)|(.+):(\d+):(\d+))$/;
const OWN_FOLDERS = ['bundle', 'constructs', 'synth', 'readers', 'imports', 'tree', 'base'].map(
  (folder) => resolve(PACKAGE_ROOT, 'lib', folder) + sep,
);

/** A path from the project's folder, with `/` on every system. */
export function inProject(projectDir: string, path: string): string {
  return relative(projectDir, path).replaceAll(sep, '/');
}

/** The function that it returns gives `file:line` for a construct, or for the nearest one around it that has any. */
export function siteFinder(projectDir: string): (construct: IConstruct) => string | undefined {
  const mappings = new Map<string, Mapping | undefined>();
  return (construct) => {
    for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
      const frame = usersFrame(getState(scope, CALL_SITE)?.stack);
      if (!frame) continue;
      if (!mappings.has(frame.file)) mappings.set(frame.file, mappingOf(frame.file));
      const { file, line } = original(frame, mappings.get(frame.file));
      return `${inProject(projectDir, file)}:${line}`;
    }
    return undefined;
  };
}

function usersFrame(stack: unknown): Frame | undefined {
  // A program may set Error.prepareStackTrace to give anything.
  for (const text of typeof stack === 'string' ? stack.split('\n') : []) {
    const [place, line, column] = FRAME.exec(text)?.slice(1).filter(Boolean) ?? [];
    const file = place?.startsWith('file:') ? fileURLToPath(place) : place;
    if (!file || !isAbsolute(file) || file.includes(`${sep}node_modules${sep}`)) continue;
    if (!OWN_FOLDERS.some((folder) => file.startsWith(folder))) return { file, line: +line!, column: +column! };
  }
  return undefined;
}

function mappingOf(file: string): Mapping | undefined {
  try {
    const link = /^\/\/# sourceMappingURL=(.+)$/m.exec(readFileSync(file, 'utf8'))?.[1]?.trim();
    if (!link) return undefined;
    const inline = /^data:[^,]*;base64,(.*)$/.exec(link)?.[1];
    const url = new URL(inline ? '' : link, pathToFileURL(file));
    const payload = JSON.parse(inline ? Buffer.from(inline, 'base64').toString() : readFileSync(url, 'utf8'));
    const root = payload.sourceRoot ? String(payload.sourceRoot).replace(/\/?$/, '/') : '';
    return { map: new SourceMap(payload), base: new URL(root, url) };
  } catch {
    // The compiled file's line is still of use.
    return undefined;
  }
}

function original(frame: Frame, mapping: Mapping | undefined): Pick<Frame, 'file' | 'line'> {
  const entry = mapping?.map.findEntry(frame.line - 1, frame.column - 1);
  if (!mapping || !entry || !('originalSource' in entry) || !entry.originalSource) return frame;
  const url = new URL(entry.originalSource, mapping.base);
  return url.protocol === 'file:' ? { file: fileURLToPath(url), line: entry.originalLine + 1 } : frame;
}
