import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually, kubectl, provideVolume } from '../../support/cluster';
import { Client, newImage } from './client';
import { pushSite, Scenario, serves } from './scenario';

const scenario = new Scenario();
const { name, host } = scenario;
const shop = scenario.named('shop');
// The Service named `registry` is what would set REGISTRY_PORT and the like.
const REGISTRY = scenario.registry("users: ['ci'], names: { service: 'registry' }");
let client: Client;

beforeAll(async () => {
  provideVolume();
  scenario.release(REGISTRY);
  client = await scenario.client();
});

test('each user has a password of their own', async () => {
  const password = scenario.password(`${name}-ci-password`);
  await new Client(client.url, password, 'ci').push('app', 'v1');
  expect(await new Client(client.url, password).login()).toBe(401);
  expect(await new Client(client.url, client.password, 'ci').login()).toBe(401);
});

test('deleting is off by default', async () => {
  await expect(client.remove('app', await client.push('app', 'v2'))).rejects.toThrow(/405/);
});

test('an upload through a proxy that ends TLS on another port is sent on by a relative Location', async () => {
  const proxy = createServer((socket) => {
    const onward = connect(443, host).on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  const { address } = await lookup(host, 4);
  await once(proxy.listen(0, address), 'listening');
  onTestFinished(() => void proxy.close());
  const viaPort = new Client(`https://${host}:${(proxy.address() as AddressInfo).port}`, client.password);
  const started = await viaPort.request('POST', '/v2/app/blobs/uploads/');
  expect(started.headers.get('location')).toMatch(/^\/v2\/app\/blobs\/uploads\//);
  const image = newImage();
  await viaPort.push('app', 'v3', image);
  expect(await client.pull('app', 'v3')).toBe(image.digest);
});

test('after a rotation the old password is refused, the new one works, and pods still pull', async () => {
  await pushSite(`${host}/shop:1`, client.password, 'before');
  await pushSite(`${host}/shop:2`, client.password, 'after');
  scenario.release(REGISTRY + scenario.app(shop, "registry.image('shop:1')"));
  await serves(shop, 'before');
  const ci = new Client(client.url, scenario.password(`${name}-ci-password`), 'ci');

  scenario.project.must(['secrets', 'rotate', `${name}/${name}-password`]);
  scenario.deliver();
  const renewed = await scenario.client();
  expect(renewed.password).not.toBe(client.password);
  expect(await client.login()).toBe(401);
  expect(await ci.login()).toBe(200);

  scenario.release(REGISTRY + scenario.app(shop, "registry.image('shop:2')"));
  await serves(shop, 'after');
  client = renewed;
});

test('the variables of a Service named registry do not reach the container', async () => {
  kubectl(['delete', 'pod', scenario.pod, '-n', name]);
  const variables = await eventually(() => scenario.shell('env | cut -d= -f1'));
  expect(variables.split('\n').filter((variable) => variable.startsWith('REGISTRY_'))).toEqual([
    'REGISTRY_HTTP_SECRET',
  ]);
});
