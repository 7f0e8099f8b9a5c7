// Joins the library into one file, since Node takes longer to load its modules one by one than to run a small synth.
import { renameSync } from 'node:fs';
import { buildSync } from 'esbuild';

const BUNDLE = 'lib/constructs/bundle.js';
const scratch = `${BUNDLE}.${process.pid}`;

buildSync({
  entryPoints: ['constructs/index.ts'],
  outfile: scratch,
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  logLevel: 'warning',
});
renameSync(scratch, BUNDLE);
