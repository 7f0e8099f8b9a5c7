// The steps that run after the patches must agree with them.
import { WebApp } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { only } from '../support/render';
import { render } from '../workloads/support';

const shop = (scope: any, props: object = {}, id = 'shop') =>
  new WebApp(scope, id, { image: 'shop:1', port: 8080, ...props });

test("a job's release follows the main container, whatever a patch adds or renames", () => {
  const props = { containerName: 'main', before: { migrate: { image: 'tools:1' } } };
  const releaseIn = (objects: any[]) => only(objects, 'Job').spec.template.metadata.annotations['slipway/release'];
  const patched = render((cluster) => {
    const containers = [
      { name: 'log', image: 'log:1' },
      { name: 'main', image: 'shop:2' },
    ];
    const patch = { metadata: { name: 'other' }, spec: { template: { spec: { containers } } } };
    shop(cluster, props).patch({ kind: 'Deployment' }, patch);
  });
  expect(only(patched, 'Deployment').spec.template.spec.containers[0].name).toBe('log');
  expect(releaseIn(patched)).toBe(releaseIn(render((cluster) => shop(cluster, { ...props, image: 'shop:2' }))));
});
