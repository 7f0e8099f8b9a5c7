import { realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { ensure } from '../../base/collections';
import { SlipwayError } from '../../base/problems';
import { findProgram, runProgram } from '../manifests/programs';
import { cached } from './cache';

export interface Helm {
  readonly path: string;
  /** Such as `4.2.0`, without the mark of whoever built it. */
  readonly version: string;
}

const INSTALL = "install Helm 3 or 4, for instance with 'brew install helm': see https://helm.sh/docs/intro/install/";
/** Helm itself is several times as large; a script or a version manager's shim is not. */
const SMALLEST_BINARY = 20e6;

const found = new Map<string | undefined, Helm>();

export function findHelm(): Helm {
  return ensure(found, process.env.PATH, () => {
    const path = findProgram('helm');
    if (!path) throw new SlipwayError('charts need helm, which is not on PATH', INSTALL);
    return { path, version: versionOf(path) };
  });
}

/** Starting Helm takes longer than reading all cached charts, so the version of an unchanged binary is kept. */
function versionOf(path: string): string {
  const real = realpathSync(path);
  const { size, mtimeMs, ctimeMs, ino } = statSync(real);
  const isShim = size < SMALLEST_BINARY || !basename(real).startsWith('helm');
  return isShim ? askVersion(path) : cached(['version', real, size, mtimeMs, ctimeMs, ino], () => askVersion(path));
}

function askVersion(path: string): string {
  const { stdout } = runProgram(path, ['version', '--short']);
  const version = /\bv?(\d+\.\d+(\.\d+)?(-[\w.]+)?)/.exec(stdout)?.[1];
  if (version && /^[34]\./.test(version)) return version;
  throw new SlipwayError(version ? `${path} is Helm ${version}` : `${path} does not tell its version`, INSTALL);
}
