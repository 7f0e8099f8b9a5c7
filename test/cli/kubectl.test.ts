import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inTempFolder } from '#lib/base/files';
import { Kubectl } from '#lib/cli/kubectl';
import { takeOver } from '#lib/cli/take-over/perform';
import { scratchDir, writeFiles } from '../support/project';

afterEach(() => vi.unstubAllEnvs());

const configMap = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'shop' } });

describe('a call of kubectl', () => {
  /** The script is the only kubectl on PATH. */
  function withScript(script?: string) {
    const folder = scratchDir();
    if (script) {
      writeFiles(folder, { kubectl: `#!${process.execPath}\n${script}` });
      chmodSync(join(folder, 'kubectl'), 0o755);
    }
    vi.stubEnv('PATH', folder);
    return new Kubectl('prod');
  }

  test('names the context, and passes objects of any size on standard input', async () => {
    const kubectl = withScript('console.error(process.argv.slice(2).join(" ")); process.stdin.pipe(process.stdout);');
    const large = { ...configMap('large'), data: { text: 'é'.repeat(2 ** 21) } };
    const { ok, stdout, stderr } = await kubectl.run(['apply'], [large]);
    expect([ok, stderr]).toEqual([true, '--context=prod apply']);
    expect(stdout === JSON.stringify(large)).toBe(true);
  });

  test('that fails keeps what it printed', async () => {
    const kubectl = withScript('console.log("some"); console.error("Forbidden"); process.exitCode = 1;');
    expect(await kubectl.run(['get'])).toEqual({ ok: false, stdout: 'some\n', stderr: 'Forbidden' });
  });

  test('says when kubectl is missing', async () => {
    await expect(withScript().run(['get'], [configMap('a')])).rejects.toThrow('kubectl is not on PATH');
  });
});

describe('a temporary folder', () => {
  test('outlives each await, and goes when the work fails', async () => {
    let used = '';
    const work = inTempFolder(async (folder) => {
      await Promise.resolve();
      used = folder;
      throw new Error(`exists: ${existsSync(folder)}`);
    });
    await expect(work).rejects.toThrow('exists: true');
    expect(existsSync(used)).toBe(false);
  });

  test('holds the patches of a take-over, which tries a refused one again', async () => {
    const temporary = scratchDir();
    vi.stubEnv('TMPDIR', temporary);
    const objects = Array.from({ length: 20 }, (_, index) => configMap(`c${index}`));
    const declared = new Map(objects.map((object) => [`ConfigMap/shop/${object.metadata.name}`, object]));
    const patched: string[] = [];
    const kubectl = {
      get: async (some) =>
        some.map((one) => ({ ...one, metadata: { ...one.metadata, resourceVersion: one.metadata.name } })),
      async run(args, [{ metadata }]) {
        await Promise.resolve();
        const patch = JSON.parse(readFileSync(args[2].replace('--patch-file=', ''), 'utf8'));
        expect(patch.metadata.resourceVersion).toBe(metadata.name);
        const isRefused = metadata.name === 'c9' && !patched.includes('c9');
        patched.push(metadata.name);
        return { ok: !isRefused, stderr: '' };
      },
    };
    await takeOver(kubectl, { fieldManager: 'tool' }, { owners: [], objects, declared });
    expect(patched.toSorted()).toEqual([...objects.map(({ metadata }) => metadata.name), 'c9'].sort());
    expect(readdirSync(temporary)).toEqual([]);
  });
});
