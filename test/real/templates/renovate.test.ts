// Renovate needs Node 24 and 600 packages, so this runs on request: set RENOVATE to its program.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGitea } from '../../support/gitea';
import { must, Project, ROOT, runAsync, scratchDir, writeFiles } from '../../support/project';
import { PlainClient, startRegistry } from '../images/loopback';
import { config } from '../imported/charts';
import { chartRepository } from '../imported/repository';

const { RENOVATE } = process.env;
const manual = fs.readFileSync(join(ROOT, 'docs/vendoring.md'), 'utf8');
const { allowedCommands } = JSON.parse(/^\{ "allowedCommands".*/m.exec(manual)![0]);

/** Installs from this checkout, since the node's network has no package registry. */
function linkPackages(folder: string, clone: string) {
  const manifest = JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));
  const names = ['cdk8s', 'constructs', 'typescript', '@types/node'];
  manifest.devDependencies = Object.fromEntries(names.map((name) => [name, `file:${ROOT}/node_modules/${name}`]));
  manifest.dependencies = { 'cdk8s-slipway': `file:${ROOT}` };
  // The links of a lock file are relative, so it is made where Renovate will clone the project.
  for (const cwd of [folder, clone]) {
    writeFiles(cwd, { 'package.json': JSON.stringify(manifest), '.npmrc': 'offline=true\naudit=false\n' });
    must('npm', ['install', '--ignore-scripts'], { cwd });
  }
  fs.renameSync(join(clone, 'package-lock.json'), join(folder, 'package-lock.json'));
  fs.rmSync(clone, { recursive: true });
}

test.runIf(RENOVATE).each(['', 'ops/'])(
  "Renovate's pull requests hold each update with its locks and its output, for a project in ./%s",
  async (subfolder) => {
    const [gitea, charts, registry] = await Promise.all([startGitea(), chartRepository(), startRegistry()]);
    onTestFinished(gitea.stop);
    onTestFinished(charts.close);
    const images = new PlainClient(`http://${registry}`, '');
    const publish = (version: string) => {
      const archive = charts.publish(version, config('a', { version: '.Chart.Version' }));
      must('helm', ['push', archive, `oci://${registry}/charts`, '--plain-http']);
    };
    publish('1.0.0');
    await images.push('shop', '1.0.0');
    await images.push('tool', 'stable');

    const repo = await gitea.createRepo('ops');
    const project = new Project();
    for (const name of ['cdk8s.yaml', '.gitignore', 'node_modules']) fs.rmSync(project.path(name), { recursive: true });
    project.write({ [`${subfolder}README.md`]: '' });
    project.commit();
    const cwd = project.path(subfolder);
    project.must(['init', '--yes', '--renovate', '--ci', 'none', '--repo', repo.url], { cwd });
    const baseDir = scratchDir();
    linkPackages(cwd, join(baseDir, 'repos/gitea/ops/ops', subfolder));
    const main = join(cwd, 'main.ts');
    const program = fs
      .readFileSync(main, 'utf8')
      .replace('Registry,', 'HelmChart,')
      .replace(
        /const registry[^]*expose: true \}\);/,
        `
        new HelmChart(cluster, 'http', { repo: '${charts.url}', chart: 'demo', version: '^1' });
        new HelmChart(cluster, 'oci', {
          version: '1.0.0',
          chart: 'demo',
          repo: 'oci://${registry}/charts',
          values: { sidecar: { version: '0.1.0' } },
        });
        new WebApp(cluster, 'shop', { image: '${registry}/shop:1.0.0', port: 8080 });
        new WebApp(cluster, 'tool', { image: '${registry}/tool:stable', port: 8080 });`,
      );
    fs.writeFileSync(main, program);
    for (const command of ['vendor', 'images pin', 'synth'])
      expect(await project.slipwayAsync(command.split(' '), { cwd })).toMatchObject({ status: 0 });
    must('npm', ['run', 'test:update'], { cwd });
    project.commit();
    project.git('push', '-q', repo.pushUrl, 'main');

    publish('1.1.0');
    const digests = { shop: await images.push('shop', '1.1.0'), tool: await images.push('tool', 'stable') };
    const settings = {
      platform: 'gitea',
      endpoint: gitea.origin,
      token: gitea.token,
      repositories: ['ops/ops'],
      allowedCommands,
      baseDir,
      binarySource: 'global',
      enabledManagers: ['custom.regex'],
      fetchChangeLogs: 'off',
      prHourlyLimit: 0,
      hostRules: [
        { matchHost: `http://${registry}`, insecureRegistry: true },
        { matchHost: `https://${registry}`, insecureRegistry: true },
      ],
    };
    const env = { RENOVATE_CONFIG: JSON.stringify(settings) };
    const { status, stdout } = await runAsync(RENOVATE!, [], { cwd: scratchDir(), env });

    expect(status, stdout).toBe(0);

    const changes: string[] = [];
    for (const { head, title, body } of await gitea.api('GET', `${repo.path}/pulls`)) {
      project.git('fetch', '-q', repo.pushUrl, head.ref);
      project.git('checkout', '-q', 'FETCH_HEAD');
      expect(project.must(['check'], { cwd }), `${title}\n${body}`).toContain('is up to date');
      must('npm', ['test'], { cwd });
      const added = project.git('diff', 'main', '--', `${subfolder}dist`).match(/^\+ +(version|- image|image): .*/gm);
      changes.push(`${title}: ${added?.map((line) => line.split(': ')[1]).join(' ')}`);
    }
    expect(changes.sort()).toEqual([
      expect.stringContaining(`/shop:1.1.0@${digests.shop}`),
      expect.stringContaining(`/tool:stable@${digests.tool}`),
      expect.stringMatching(/ demo .*: "1.1.0" "1.1.0"$/),
    ]);
  },
);
