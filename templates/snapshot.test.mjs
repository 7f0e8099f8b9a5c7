// Fails when the output changes. Accept a change with: npm test -- --update
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { platform } from '../lib/main.js';

const file = new URL('snapshot.txt', import.meta.url);

await test('the output matches the snapshot', () => {
  const output = [...platform.render()]
    .map(([path, text]) => `# ${path}\n${/^kind: (Sealed)?Secret$/m.test(text) ? '(a secret)\n' : text}`)
    .join('\n');
  if (process.argv.includes('--update') || (!existsSync(file) && !process.env.CI)) writeFileSync(file, output);
  assert.equal(output, readFileSync(file, 'utf8').replaceAll('\r\n', '\n'));
});
