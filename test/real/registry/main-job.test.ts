import { expect, test } from 'vitest';
import { eventually, kubectl, live, provideVolume, synced } from '../../support/cluster';
import { Client } from './client';
import { pushSite, Scenario, serves } from './scenario';

const scenario = new Scenario('argocd');

test('Argo CD brings up a registry and an app that pulls from it, and the images outlive the unit', async () => {
  const { name, host } = scenario;
  const shop = scenario.named('shop');
  const both = scenario.registry() + scenario.app(shop, "registry.image('shop:1.4.2')");
  provideVolume();
  const commit = scenario.release(both);
  await synced(name, commit);
  const client = await scenario.client();
  expect(await new Client(client.url, 'wrong').login()).toBe(401);
  await expect(pushSite(`${host}/shop:1.4.2`, 'wrong', 'no')).rejects.toThrow(/401|UNAUTHORIZED/);

  await pushSite(`${host}/shop:1.4.2`, client.password, 'open for business', 200);
  const manifest: any = await (await client.request('GET', '/v2/shop/manifests/1.4.2')).json();
  expect(manifest.layers.at(-1).size).toBeGreaterThan(200_000_000);
  const digest = await client.pull('shop', '1.4.2');
  // The pod has been failing to pull; a new one spares us its back-off.
  await eventually(() => live('deployment', shop, shop));
  kubectl(['delete', 'pods', '--all', '-n', shop, '--wait=false']);
  await serves(shop, 'open for business');
  await synced(shop, commit);
  await synced(`${name}.root`, commit);

  const ready = live('pod', scenario.pod, name).status.conditions.find(({ type }: any) => type === 'Ready');
  expect(live('application', shop, 'argocd').metadata.creationTimestamp >= ready.lastTransitionTime).toBe(true);

  const claim = live('pvc', `${name}-data`, name).metadata.uid;
  // Without the Registry, the app is all that is left.
  scenario.release(scenario.app(shop, `'${host}/shop:1.4.2'`));
  await eventually(() => !live('application', name, 'argocd') && !live('pod', scenario.pod, name));
  expect(live('pvc', `${name}-data`, name).metadata).not.toHaveProperty('deletionTimestamp');

  await synced(name, scenario.release(both));
  expect(live('pvc', `${name}-data`, name).metadata.uid).toBe(claim);
  expect((await scenario.client()).password).toBe(client.password);
  expect(await client.pull('shop', '1.4.2')).toBe(digest);
  expect(live('secret', `${name}-pull-secret`, shop).type).toBe('kubernetes.io/dockerconfigjson');
});
