import type { Files } from './limits';

export { readFiles, unpack } from './disk';
export { Budget, type Files } from './limits';
export { readArchive } from './tar';

/** The files below a folder, with paths that start from it. */
export function filesUnder(files: Files, folder: string): Files {
  const prefix = `${folder}/`;
  return new Map(
    [...files].filter(([path]) => path.startsWith(prefix)).map(([path, bytes]) => [path.slice(prefix.length), bytes]),
  );
}

/** If one folder holds everything, as in a packaged chart, its content; otherwise the files as they are. */
export function withoutWrapper(files: Files): Files {
  const paths = [...files.keys()];
  const folder = paths[0]?.split('/')[0];
  return folder && paths.every((path) => path.startsWith(`${folder}/`)) ? filesUnder(files, folder) : files;
}
