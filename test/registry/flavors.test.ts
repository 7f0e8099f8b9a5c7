import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FLAVORS } from '#lib/constructs/core/flavors';
import { ROOT } from '../support/project';

test("the docs' table is that of the code", () => {
  const page = readFileSync(join(ROOT, 'docs/flavors.md'), 'utf8');
  const cell = (value?: string) => (value ? `\`${value}\`` : 'none');
  for (const [name, { ingress, ingressClass, shipsIngress, defaultStorageClass }] of Object.entries(FLAVORS)) {
    const cells = [
      cell(name),
      cell(ingress),
      cell(ingressClass),
      shipsIngress ? 'yes' : 'no',
      cell(defaultStorageClass),
    ];
    expect(page).toContain(`| ${cells.join(' | ')} |`);
  }
});
