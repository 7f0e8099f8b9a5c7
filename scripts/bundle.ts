// Joins the library into a few files, since Node takes longer to load its modules one by one than to run a small synth.
// What every synth needs is one file. Each other subject, and each module behind a `require`, is read on first use.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import type { Plugin } from 'rolldown' with { 'resolution-mode': 'import' };

const FOLDER = resolve('lib/bundle');
const SUBJECTS = [...readFileSync('constructs/index.ts', 'utf8').matchAll(/'\.\/(.+)'/g)].map(([, name]) => name!);

const splitAtRequire: Plugin = {
  name: 'split-at-require',
  transform(code, file) {
    return code.replace(/\brequire\('(\.[^']+)'\)/g, (_, path: string) => {
      const id = resolve(dirname(file), `${path}.ts`);
      const fileName = relative('.', id).replace(/[\\/]/g, '-').replace(/ts$/, 'js');
      this.emitFile({ type: 'chunk', id, fileName });
      return `require('./${fileName}')`;
    });
  },
};

async function bundle(): Promise<void> {
  const { build } = await import('rolldown');
  rmSync(FOLDER, { recursive: true, force: true });
  await build({
    input: Object.fromEntries(SUBJECTS.map((name) => [name, resolve(`constructs/${name}/index.ts`)])),
    platform: 'node',
    external: (id) => id.endsWith('.js') || !(id.startsWith('.') || isAbsolute(id)),
    makeAbsoluteExternalsRelative: false,
    preserveEntrySignatures: 'allow-extension',
    plugins: [splitAtRequire],
    output: {
      dir: FOLDER,
      format: 'cjs',
      strict: true,
      topLevelVar: true,
      comments: false,
      generatedCode: { symbols: false },
      codeSplitting: { groups: [{ name: 'synth', test: /constructs[\\/]core[\\/]/ }] },
    },
  });
}

function writeEntry(): void {
  const names = SUBJECTS.map((subject) => Object.keys(require(`${FOLDER}/${subject}.js`)));
  const lines = [
    'function offer(load, names, subject) {',
    '  for (const name of names)',
    '    Object.defineProperty(exports, name, { enumerable: true, get: () => (subject ??= load())[name] });',
    '}',
    ...SUBJECTS.map((subject, index) => `offer(() => require('./${subject}.js'), ${JSON.stringify(names[index])});`),
    '// For ES modules, Node finds the names of exports by scanning this text.',
    `0 && (module.exports = { ${names.flat().join(', ')} });`,
  ];
  writeFileSync(`${FOLDER}/entry.js`, `${lines.join('\n')}\n`);
}

void bundle().then(writeEntry);
