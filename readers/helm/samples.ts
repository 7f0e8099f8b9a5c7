// The renders from which a chart's unstable fields are worked out.
import { SlipwayError, unlessRefused } from '../../base/problems';
import type { Files } from '../archive';
import { allFilesOf, type Chart, onDisk } from './chart';
import { mapStrings, stringsIn } from './fields';
import {
  type Calls,
  callsOf,
  isTemplate,
  replaceCalls,
  replaceCallsIn,
  REVEALING,
  SHIFTED,
  STEADY,
  UNCUT,
} from './functions';
import { isIdleHook } from './hooks';
import { FILLINGS, otherSpellings, type Spellings, withOtherStandIns } from './stand-ins';
import type { Release, Render } from './template';
import { renderRollout } from './upgrade';

export interface Samples {
  /** With the same values. The first is the chart as it is; one is enough if nothing in the chart can vary. */
  readonly renders: readonly Render[];
  /** Hooks that never run here. They are in no render. */
  readonly idle: Render;
  /** A render in which each salted hash shows what went into it; undefined if the chart makes none. */
  readonly unsalted?: Render;
  /** Makes two renders in which each digest shows what went into it; undefined if the chart makes none, or refuses. */
  readonly reveal?: () => readonly Render[] | undefined;
  /** Two renders that differ only in their stand-ins; undefined if there are none. */
  readonly contrast?: { readonly first: Render; readonly second: Render; readonly spellings: Spellings };
}

/** Helm has no other way to move the clock. These are a day apart at any time. */
const FAR_ZONES = ['Etc/GMT+12', 'Etc/GMT-14'];

export function sample(chart: Chart, release: Release, credentials: number): Samples {
  const files = allFilesOf(chart);
  const calls = callsOf(files, stringsIn(release.values));
  return onDisk(chart, (path) => {
    const all = renderRollout(path, release);
    const first = active(all);
    const renders = [first, ...(calls.unsteady ? laterRenders(path, files, release, calls) : [])];
    for (const render of renders) requireSameObjects(first, render, 'from one render to the next');
    const idle = all.filter(({ manifest }) => isIdleHook(manifest));
    const reveal = calls.hashes ? () => revealedRenders(files, release, first) : undefined;
    const isSalted = calls.names.has('bcrypt') || calls.names.has('htpasswd');
    if (credentials === 0 && !isSalted) return { renders, idle, reveal };
    if (!calls.unsteady) return { renders, idle, contrast: contrastOf(path, release, credentials, first, first) };
    const steady = { ...release, values: mapStrings(release.values, (text) => replaceCalls(text, STEADY)) };
    return onDisk({ files: replaceCallsIn(files, STEADY) }, (copy) => {
      const unsalted = unlessRefused(() => active(renderRollout(copy, steady)));
      const contrast = credentials > 0 ? contrastOf(copy, steady, credentials, first, unsalted) : undefined;
      return { renders, idle, reveal, unsalted, contrast };
    });
  });
}

function laterRenders(path: string, files: Files, release: Release, { names, hiddenClock }: Calls): Render[] {
  if (hiddenClock) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1001 - (Date.now() % 1000));
  const [west, east] = hiddenClock ? FAR_ZONES : [];
  const shift = (): Render =>
    onDisk({ files: replaceCallsIn(files, SHIFTED, isTemplate) }, (copy) => renderRollout(copy, release, west));
  const shifted = [...SHIFTED.keys()].some((name) => names.has(name)) ? unlessRefused(shift) : undefined;
  return [shifted ?? renderRollout(path, release, west), renderRollout(path, release, east)].map(active);
}

function revealedRenders(files: Files, release: Release, real: Render): Render[] | undefined {
  const renderWith = (replacements: typeof REVEALING): Render[] =>
    onDisk({ files: replaceCallsIn(files, replacements) }, (copy) => {
      const values = mapStrings(release.values, (text) => replaceCalls(text, replacements));
      const renders = [1, 2].map(() => active(renderRollout(copy, { ...release, values })));
      for (const render of renders) requireSameObjects(real, render, 'with its digests');
      return renders;
    });
  return (
    unlessRefused(() => renderWith(new Map([...REVEALING, ...UNCUT]))) ?? unlessRefused(() => renderWith(REVEALING))
  );
}

function contrastOf(
  path: string,
  release: Release,
  credentials: number,
  real: Render,
  first?: Render,
): Samples['contrast'] {
  for (const filling of first ? FILLINGS : []) {
    const values = withOtherStandIns(release.values, credentials, filling);
    const second = unlessRefused(() => active(renderRollout(path, { ...release, values })));
    if (!first || !second) continue;
    for (const render of [first, second]) requireSameObjects(real, render, 'with a credential');
    return { first, second, spellings: otherSpellings(credentials, filling) };
  }
  throw new SlipwayError(
    'the chart does not render with a second credential, so what it does with one cannot be told',
    'put the credential in a Secret of your own, and pass the chart the name of that Secret',
  );
}

function active(render: Render): Render {
  return render.filter(({ manifest }) => !isIdleHook(manifest));
}

/** Helm orders objects by kind and template, so they pair up by place even if their names are random. */
function requireSameObjects(first: Render, other: Render, when: string): void {
  const [longer, shorter] = other.length > first.length ? [other, first] : [first, other];
  const odd = longer.find(({ manifest }, index) => manifest.kind !== shorter[index]?.manifest.kind);
  if (!odd) return;
  throw new SlipwayError(
    `whether the chart makes ${odd.manifest.kind}/${odd.manifest.metadata.name} changes ${when}`,
    'set a value that settles it, or install the chart with a HelmRelease',
  );
}
