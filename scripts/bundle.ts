// Joins the library into one file, since Node takes longer to load its modules one by one than to run a small synth.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { buildSync } from 'esbuild';

const BUNDLE = resolve('lib/constructs/bundle.js');

buildSync({
  entryPoints: ['constructs/index.ts'],
  outfile: BUNDLE,
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  logLevel: 'warning',
});

// For ES modules, Node finds the names of exports by scanning the entry point's text, which fails on the bundle's.
const lines = Object.keys(require(BUNDLE)).map((name) => `exports.${name} = bundle.${name};\n`);
writeFileSync('lib/constructs/entry.js', `const bundle = require('./bundle.js');\n${lines.join('')}`);
