import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { askGit } from '../../base/git';
import { fieldsAt, isFields, textAt } from '../../base/manifest';
import { codeOf } from '../../base/problems';
import { PROJECT_FILE } from '../../base/project';
import { parseYaml, readText } from '../../base/yaml/read';
import { BACKENDS } from '../../synth/secrets/drivers';
import type { Command } from '../command';
import { type Choices, choose, INIT_FLAGS } from '../init/choices';
import {
  ciFiles,
  compilerPackages,
  ignoredPaths,
  OUTPUT_ATTRIBUTES,
  programOf,
  projectFiles,
  renovateFiles,
  SCRIPTS,
} from '../init/files';
import { saveFile } from '../save';
import { ensureKey } from '../secrets/keys';
import { paint, print } from '../terminal';

const NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1';

export const init: Command = {
  summary: 'Make a project in this folder, or add what a cdk8s project lacks. No file is overwritten.',
  flags: INIT_FLAGS,
  examples: ['slipway init', 'slipway init --flavor k3s --gitops argocd --secrets sealed --domain example.com'],
  async run(call) {
    const choices = await choose(call);
    // A program of the user's own stays as it is; ours goes beside it, for them to call.
    const foreign = existsSync(PROJECT_FILE) && !usesSlipway('main.ts');
    const beside = foreign ? !usesSlipway('main.js') : !existsSync(PROJECT_FILE) && existsSync('main.ts');
    const key = await ensureKey();
    print(key.created ? `made your key in ${key.file}; back it up` : `using your key in ${key.file}`);
    const files = projectFiles(choices, key.recipient);
    const wanted = foreign ? { '.gitattributes': OUTPUT_ATTRIBUTES } : files;
    const program = beside ? { 'platform.ts': programOf(choices, key.recipient) } : {};
    const kept = new Set<string>();
    const all = { ...wanted, ...program, ...ciFiles(choices), ...renovateFiles(choices) };
    for (const [path, text] of Object.entries(all)) {
      if (!create(path, text)) kept.add(path);
      print(kept.has(path) ? paint('dim', `  ${path} (kept)`) : paint('green', `+ ${path}`));
    }
    if (!foreign && !beside && kept.has('package.json')) addScripts();
    if (!foreign) installCompiler();
    const edits = [...(beside ? movingIn() : kept.has('package.json') ? packageEdits() : []), ...ignoreEdits(choices)];
    if (edits.length > 0) print(['\nEdit by hand:', ...edits].join('\n  - '));
    print(['\nNext:', ...nextSteps(choices)].join('\n  '));
    return 0;
  },
};

/** Neither comes with Slipway, so a folder where npm installed only that lacks them. */
function missingCompiler(): string[] {
  const missing = Object.entries(compilerPackages()).filter(([name]) => !existsSync(`node_modules/${name}`));
  return missing.map(([name, range]) => `${name}@${/\d+/.exec(range)?.[0]}`);
}

function installCompiler(): void {
  const missing = missingCompiler();
  if (missing.length === 0 || !existsSync('node_modules/.package-lock.json')) return;
  const command = `npm install --save-dev --prefer-offline --no-audit --no-fund ${missing.join(' ')}`;
  spawnSync(command, { shell: true, stdio: [0, 2, 2] });
}

/** To the package.json that `npm install` or `npm init` made. A script of the user's own stays. */
function addScripts(): void {
  const text = readText('package.json');
  const manifest = parseYaml(text, 'package.json')[0]?.value;
  const own = Object.entries(fieldsAt(manifest, 'scripts') ?? {}).filter(([, script]) => script !== NPM_PLACEHOLDER);
  const added = Object.keys(SCRIPTS).filter((name) => !own.some(([other]) => other === name));
  if (added.length === 0 || !isFields(manifest)) return;
  const scripts = { ...SCRIPTS, ...Object.fromEntries(own) };
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  saveFile('.', 'package.json', `${JSON.stringify({ ...manifest, scripts }, undefined, indent)}\n`);
  print(paint('yellow', `~ package.json (scripts: ${added.join(', ')})`));
}

function usesSlipway(program: string): boolean {
  return existsSync(program) && readText(program).includes('cdk8s-slipway');
}

function create(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function settingIn(file: string, ...path: string[]): string | undefined {
  return textAt(parseYaml(readText(file), file)[0]?.value, ...path);
}

function movingIn(): string[] {
  const output =
    settingIn(PROJECT_FILE, 'output') === '.stage'
      ? []
      : [`${PROJECT_FILE}: set 'output: .stage', since cdk8s empties its output folder`];
  return [
    "your program: import { platform } from './platform', put your charts under its cluster, and end with platform.synth()",
    ...output,
    "package.json: run 'npm install cdk8s-slipway' if it is not there yet",
  ];
}

function packageEdits(): string[] {
  return [
    ...(settingIn('package.json', 'scripts', 'test') === SCRIPTS.test
      ? []
      : [`package.json: for the snapshot test, run npm pkg set 'scripts.test=${SCRIPTS.test}'`]),
    ...(settingIn('package.json', 'type') === 'module'
      ? ["package.json: the program is CommonJS, so run 'npm pkg delete type'"]
      : []),
  ];
}

function ignoreEdits(choices: Choices): string[] {
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
  const present = new Set(existsSync('.gitignore') ? readText('.gitignore').split('\n').map(bare) : []);
  const missing = ignoredPaths(choices).filter((path) => !present.has(bare(path)));
  const hidesOutput = !choices.separate && present.has('dist');
  const isHiddenAbove = !choices.separate && !hidesOutput && askGit('.', 'check-ignore', 'dist/any') !== undefined;
  return [
    ...(missing.length > 0 ? [`.gitignore: add ${missing.join(', ')}`] : []),
    ...(hidesOutput ? ['.gitignore: remove dist, which is committed'] : []),
    ...(isHiddenAbove ? ['.gitignore: add !/dist/, since a rule from outside the project hides the output'] : []),
  ];
}

function nextSteps(choices: Choices): string[] {
  const missing = existsSync('node_modules/cdk8s-slipway') ? missingCompiler() : [];
  const { starter } = BACKENDS[choices.secrets];
  return [
    ...(existsSync('node_modules/cdk8s-slipway') ? [] : ['npm install']),
    ...(missing.length > 0 ? [`npm install --save-dev ${missing.join(' ')}`] : []),
    ...[starter?.firstStep?.(choices[starter.prop]) ?? []].flat(),
    'npx slipway secrets sync',
    'npx slipway synth',
    `commit ${choices.repo.startsWith('file:') ? '' : 'and push '}to the branch ${choices.branch}, then follow dist/${choices.cluster}/_bootstrap/README.md`,
  ];
}
