// From a source to a module that has been run and compared with it.
import { constants, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inTempFolder, onFiles, replaceFile } from '../../base/files';
import type { Problem } from '../../base/problems';
import { Store, valuePath } from '../../synth/secrets/store';
import { moduleOf } from './code/module';
import { type Difference, differencesOf, keepLiveValues, keepPodsRunning } from './compare';
import { Credentials, openSopsFiles } from './credentials';
import { settleLiterals } from './literals';
import type { Source } from './model';
import { Names } from './names';
import { NewFiles } from './new-files';
import { planProgram } from './plan';
import { type Summary, summaryOf } from './report';
import { settled } from './source/units';
import { type Output, Synthesizer } from './synthesize';
import type { Target } from './target';
import { splitAtVariables } from './variables';

export interface Outcome extends Summary {
  /** Paths in the project, besides the module. */
  readonly files: readonly string[];
  readonly credentials: readonly string[];
  readonly parameters: readonly string[];
  readonly notes: readonly string[];
  readonly problems: readonly Problem[];
  readonly differences: readonly Difference[];
}

/** `file` is where the module goes. With none, nothing is written. */
export async function importSource(
  read: Source,
  target: Target,
  keepsLiterals: boolean,
  file?: string,
): Promise<Outcome> {
  const source = settled(read);
  await openSopsFiles(source);
  const stored = new Store(target.projectDir).valueNames().filter((name) => dirname(name) === target.cluster);
  const taken = [...source.units.map(({ name }) => name), ...stored.map((name) => basename(name))];
  const credentials = new Credentials(new Names(taken));
  const files = new NewFiles(target.projectDir, target.isProject);
  const program = planProgram(source, { kubeVersion: target.props.kubeVersion, credentials, files });
  settleLiterals(program, keepsLiterals, source.notes);
  return inTempFolder(async (scratch) => {
    files.writeTo(scratch);
    const synthesizer = new Synthesizer(target, scratch, credentials.values, source.variables);
    let module = moduleOf(program, credentials.values.size > 0);
    const run = (): Promise<Output> => synthesizer.run((module = moduleOf(program, credentials.values.size > 0)));
    let output = await synthesizer.run(module);
    if (keepLiveValues(program, output, credentials)) output = await run();
    if (keepPodsRunning(program, output)) output = await run();
    const values = [...synthesizer.stored.keys()].filter(
      (name) => !existsSync(join(target.projectDir, valuePath(name))),
    );
    if (file !== undefined) {
      onFiles(file, 'the import cannot be written', 'check the folder, its permissions and the free space', () => {
        for (const path of values.map(valuePath)) {
          mkdirSync(dirname(join(target.projectDir, path)), { recursive: true });
          copyFileSync(join(scratch, path), join(target.projectDir, path), constants.COPYFILE_EXCL);
        }
        files.writeTo(target.projectDir);
        replaceFile(file, module.typescript);
      });
    }
    return {
      ...summaryOf(program),
      files: [...files.entries.keys()],
      credentials: [...credentials.values.keys()].map((id) => `${target.cluster}/${id}`),
      parameters: [...source.variables.keys()].sort(),
      notes: source.notes,
      // A parameter with no default had only a stand-in, which no rule can judge.
      problems: [...(source.failures ?? []), ...output.problems]
        .filter(({ cause, severity }) => severity !== 'note' && splitAtVariables(cause).length === 1)
        .map((problem) => ({ ...problem, source: undefined })),
      differences: differencesOf(program, output),
    };
  });
}
