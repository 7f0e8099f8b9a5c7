import { expect, test } from 'vitest';
import { FLAVORS, renderMainJob } from '../support/flavors';

// The external back end has no ciphertext, so only the revisions are random.
const secrets = { backend: 'external', store: 'vault' };

test.each(FLAVORS)('the output for %s matches its snapshot', async (flavor) => {
  const files = await renderMainJob(flavor, { secrets, gitops: FLAVORS.indexOf(flavor) % 2 ? 'argocd' : 'flux' });
  const shown = [...files].filter(([path]) => !/\/kustomization\.yaml$|\.json$/.test(path));
  const text = shown.map(([path, content]) => `# ${path}\n${content}`).join('\n');
  await expect(text.replace(/(revision: ).*/g, '$1(random)')).toMatchFileSnapshot(`snapshots/${flavor}.txt`);
});
