// Each thing that is timed, set up in a scratch folder when a case first needs it.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../base/project';
import { shellLine } from '../base/text';
import { readDefinitions } from '../synth/check/schema/definitions';
import { importSource } from './import-source';
import type { Job } from './measure';

const APPS = join(__dirname, 'apps.js');
const CLI = join(PACKAGE_ROOT, 'lib/cli/main.js');
const CHARTS = 30;

export class Jobs {
  constructor(
    private readonly scratch: string,
    private readonly workload: string,
  ) {}

  /** Into an empty `dist/`, or over the last synth's with one app changed. Only `changed` keeps the cache. */
  ours(kind: string, count: number, start: 'empty' | 'changed' | 'cloned'): Job {
    const cwd = this.folder();
    return {
      cwd,
      env: { SLIPWAY_CACHE_DIR: join(cwd, 'cache') },
      command: (run) => ['node', APPS, kind, String(count), start === 'empty' ? '' : `level${run}`],
      prepare: () => this.setAside(cwd, { empty: ['dist', 'cache'], cloned: ['cache'], changed: [] }[start]),
    };
  }

  /** Checked against the project's own CRD if it lies beside the peers' generator, and else against ours. */
  routes(count: number, withRules: boolean): Job {
    const job = this.ours('routes', count, 'empty');
    const upstream = join(this.workload, '../../crds/gateway-api/httproutes.gateway.networking.k8s.io.yaml');
    const source = existsSync(upstream) ? upstream : join(PACKAGE_ROOT, 'schemas/crds/gateway.networking.k8s.io.json');
    const isLeftOut = (key: string): boolean =>
      key === 'description' || (!withRules && key === 'x-kubernetes-validations');
    const crds = JSON.stringify(readDefinitions('/', source), (key, value: unknown) =>
      isLeftOut(key) ? undefined : value,
    );
    writeFileSync(join(job.cwd, 'crd.json'), crds);
    return job;
  }

  helm(count: number): Job {
    return { cwd: this.peers(count), command: () => ['helm', 'template', 'bench', 'helm'] };
  }

  kustomize(count: number): Job {
    return { cwd: this.peers(count), command: () => ['kustomize', 'build', 'kustomize'] };
  }

  /** Its fastest mode writes a file for each object, and so does not validate the whole tree again for each chart. */
  cdk8s(count: number, fastest = false): Job {
    const cwd = this.peers(count);
    const main = join(cwd, 'cdk8s/main.cjs');
    if (fastest) {
      const program = readFileSync(main, 'utf8');
      writeFileSync(
        main,
        program.replace(
          'new App()',
          "new App({ yamlOutputType: require('cdk8s').YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE })",
        ),
      );
    }
    return {
      cwd,
      command: () => ['node', main],
      env: { NODE_PATH: join(PACKAGE_ROOT, 'node_modules') },
      prepare: () => this.setAside(cwd, ['dist', 'cache']),
    };
  }

  ourCharts(): Job {
    const job = this.ours('charts', CHARTS, 'changed');
    this.createCharts(job.cwd);
    return job;
  }

  helmCharts(): Job {
    const cwd = this.folder();
    this.createCharts(cwd);
    return {
      cwd,
      command: () => ['bash', '-ec', 'for chart in charts/*; do helm template "${chart#*/}" "$chart"; done'],
    };
  }

  /** `slipway synth` on 100 clusters of `count` apps. */
  fleet(count: number, ...flags: string[]): Job {
    const cwd = this.folder();
    writeFileSync(join(cwd, 'cdk8s.yaml'), JSON.stringify({ app: shellLine(['node', APPS, 'fleet', String(count)]) }));
    return { cwd, command: () => ['node', CLI, 'synth', ...flags] };
  }

  /** `slipway import` of this many objects, in the project that `slipway init` makes. */
  importing(count: number): Job {
    const { cwd, env } = this.editLoop();
    writeFileSync(join(cwd, 'source.yaml'), importSource(count));
    return { cwd, env, command: () => ['node', CLI, 'import', 'source.yaml', '--output', 'source.ts', '--dry-run'] };
  }

  /** From an edit of main.ts to dist/, in the project that `slipway init` makes. */
  editLoop(): Job {
    const [cwd, env] = [this.folder(), { XDG_CONFIG_HOME: this.folder() }];
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(PACKAGE_ROOT, join(cwd, 'node_modules/cdk8s-slipway'));
    for (const name of ['typescript', '@types'])
      symlinkSync(join(PACKAGE_ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
    for (const args of [
      ['init', '--yes'],
      ['secrets', 'sync'],
    ])
      execFileSync('node', [CLI, ...args], { cwd, env: { ...process.env, ...env } });
    return { cwd, env, command: () => ['node', CLI, 'synth'], prepare: () => touch(join(cwd, 'main.ts')) };
  }

  /** The same in the project that `cdk8s init` makes, which it installs from the package registry. */
  stockEditLoop(): Job {
    const [cwd, env] = [this.folder(), { CDK8S_CHECK_UPGRADE: 'false' }];
    const cdk8s = join(PACKAGE_ROOT, 'node_modules/cdk8s-cli/bin/cdk8s');
    const template = join(PACKAGE_ROOT, 'node_modules/cdk8s-cli/templates/typescript-app');
    for (const file of ['cdk8s.yaml', 'tsconfig.json', 'main.ts']) {
      writeFileSync(join(cwd, file), readFileSync(join(template, file), 'utf8').replace(/\{\{ *\$base *\}\}/g, 'app'));
    }
    execFileSync(
      'npm',
      ['install', '--prefix', '.', '--silent', 'cdk8s', 'constructs', 'ts-node', 'typescript@5.9', '@types/node@20'],
      { cwd },
    );
    return { cwd, env, command: () => ['node', cdk8s, 'synth'], prepare: () => touch(join(cwd, 'main.ts')) };
  }

  private folder(): string {
    return mkdtempSync(join(this.scratch, 'job-'));
  }

  /** Just after a mass deletion, ext4 is slow to create files, so nothing is deleted until the end. */
  private setAside(cwd: string, names: readonly string[]): void {
    for (const name of names) if (existsSync(join(cwd, name))) renameSync(join(cwd, name), join(this.folder(), name));
  }

  private peers(count: number): string {
    const folder = this.folder();
    execFileSync('node', [this.workload, String(count), folder]);
    return folder;
  }

  private createCharts(cwd: string): void {
    mkdirSync(join(cwd, 'charts'));
    for (let index = 0; index < CHARTS; index++) execFileSync('helm', ['create', `charts/app-${index}`], { cwd });
  }
}

function touch(file: string): void {
  writeFileSync(file, '// edited\n', { flag: 'a' });
}
