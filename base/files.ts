// Files and folders on disk.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { codeOf, messageOf, SlipwayError } from './problems';

/** Part of the name of whatever is still being written. The writer's process id follows. */
export const SCRATCH_MARK = '.slipway-tmp';

export function isFolder(path: string): boolean {
  return fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** With '/' on every system. */
export function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

/** Runs work on files. A failure of the system becomes a SlipwayError about `name`, with no absolute path in it. */
export function onFiles<T>(name: string, cause: string, fix: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    const known = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
    throw new SlipwayError(`${cause}: ${known?.join(': ') ?? messageOf(error)}`, fix, name);
  }
}

export function onTempFiles<T>(work: () => T): T {
  const fix = 'make room there, or set TMPDIR to another folder';
  return onFiles(tmpdir(), 'the folder for temporary files cannot be used', fix, work);
}

/** Runs work in a private temporary folder, which is removed when the work returns, or its promise settles. */
export function inTempFolder<T>(work: (folder: string) => T): T {
  return onTempFiles(() => {
    const folder = fs.mkdtempSync(join(tmpdir(), 'slipway-'));
    const remove = (): void => fs.rmSync(folder, { recursive: true, force: true });
    let result: T | undefined;
    try {
      result = work(folder);
      return result instanceof Promise ? (result.finally(remove) as T) : result;
    } finally {
      if (!(result instanceof Promise)) remove();
    }
  });
}

/** A path in `folder` that no other writer uses. */
export function scratchIn(folder: string): string {
  return join(folder, `${SCRATCH_MARK}-${process.pid}-${process.hrtime.bigint()}`);
}

/** Replaces a file in one step, so that neither a kill nor a reader beside us meets half of it. */
export function replaceFile(file: string, content: string | Uint8Array, options?: fs.WriteFileOptions): void {
  const scratch = scratchIn(dirname(file));
  fs.mkdirSync(dirname(file), { recursive: true });
  try {
    fs.writeFileSync(scratch, content, options);
    fs.renameSync(scratch, file);
  } finally {
    fs.rmSync(scratch, { force: true });
  }
}

/** Removes what a killed writer left in a folder. */
export function removeAbandoned(folder: string, except?: string): void {
  for (const name of fs.readdirSync(folder)) {
    if (name.startsWith(SCRATCH_MARK) && name !== except && !isOtherProcess(Number(name.split('-')[2])))
      fs.rmSync(join(folder, name), { recursive: true, force: true });
  }
}

function isOtherProcess(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return pid !== process.pid && pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
