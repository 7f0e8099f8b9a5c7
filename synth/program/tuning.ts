import type { IConstruct } from 'constructs';

/** Below this, V8 optimizes little, and loading its module would cost more than it saves. */
const MANY_UNITS = 50;
/** From here on, a step lasts long enough for optimized code to pay for its compiling. */
const VERY_MANY_UNITS = 3000;

/** Each step of a synth runs once, so the code that V8 optimizes is ready only when the step is nearly over. */
export function tuneForOnePass(root: IConstruct): void {
  const units = root.node.children.reduce((sum, { node }) => sum + node.children.length, 0);
  if (units < MANY_UNITS) return;
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  setFlagsFromString(units < VERY_MANY_UNITS ? (process.env.FL ?? '--no-opt') : '--no-turbo-inlining');
}
