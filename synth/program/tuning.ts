// Each step of a synth runs once, so the code that V8 optimizes is ready only when the step is nearly over. And what
// a step allocates dies at once or lives to the end, so a larger young generation would only cost page faults.
import type { IConstruct } from 'constructs';
import { getState, rootOf, setState, stateKey } from '../../tree/state';

/** V8's flags from so many units on. */
const TUNINGS = new Map([
  // With fewer, V8 optimizes little, and loading its module would cost more than it saves.
  [50, '--no-opt --no-parallel-scavenge --semi-space-growth-factor=1'],
  // From here on, a step lasts long enough for optimized code to pay for its compiling.
  [3000, '--opt --no-turbo-inlining --semi-space-growth-factor=2'],
]);
const DEFAULTS = '--opt --turbo-inlining --parallel-scavenge --semi-space-growth-factor=2';
const UNITS = stateKey<number>('unit-count');

/** Call it for each new unit. The flags hold until the program next waits for something. */
export function tuneForOnePass(unit: IConstruct): void {
  const root = rootOf(unit);
  const units = (getState(root, UNITS) ?? 0) + 1;
  setState(root, UNITS, units);
  const flags = TUNINGS.get(units);
  // Turning the optimizer on in a process that was started without one would crash it.
  if (!flags || /jitless|lite.mode|no.?opt/.test([...process.execArgv, process.env.NODE_OPTIONS].join())) return;
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  setFlagsFromString(flags);
  setImmediate(setFlagsFromString, DEFAULTS);
}
