import { randomBytes } from 'node:crypto';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { eventually, live, provideVolume, synced } from '../../support/cluster';
import { type Client, keepPushing, newImage } from './client';
import { Scenario } from './scenario';

const scenario = new Scenario('argocd');
const STUCK = '/var/lib/registry/docker/registry/v2/repositories/stuck';
let client: Client;

beforeAll(async () => {
  provideVolume();
  const collection = "{ schedule: '* * * * *', deleteUntagged: true, timeout: cdk8s.Duration.seconds(40) }";
  await synced(scenario.name, scenario.release(scenario.registry(`garbageCollection: ${collection}`)));
  client = await scenario.client();
});

/** Repeats a step that a scheduled collection may refuse. */
const patiently = (step: () => Promise<unknown>) => eventually(() => step().then(() => true));
const count = async (pattern: RegExp) => (await scenario.said()).filter((line) => pattern.test(line)).length;
const kilobytes = async () => parseInt(await scenario.shell('du -sk /var/lib/registry/docker/registry/v2/blobs'));

async function collectNow(outcome = /^done/) {
  const before = await count(outcome);
  await scenario.shell('touch /tmp/collect');
  await eventually(async () => (await count(outcome)) > before);
}

/** A pipe in place of a link holds the collector up for good. */
async function jamCollector() {
  const folder = `${STUCK}/_manifests/revisions/sha256/${'0'.repeat(64)}`;
  await scenario.shell(`mkdir -p ${folder} ${STUCK}/_layers && mkfifo ${folder}/link && touch /tmp/collect`);
  return eventually(async () => {
    const [, pid] = /(\d+) registry garbage-collect/.exec(await scenario.shell('ps -o pid,args'))!;
    expect(await client.startUpload()).toBe(405);
    return pid!;
  });
}

test('the schedule frees space while a client keeps pushing, and every push that succeeded pulls whole', async () => {
  const [big, shared] = [randomBytes(30_000_000), randomBytes(100_000)];
  const garbage = newImage([big, shared]);
  await patiently(() => client.push('app', 'old', garbage));
  const full = await kilobytes();
  const generation = live('statefulset', scenario.name, scenario.name).metadata.generation;

  const pusher = keepPushing(client, 'app', [shared]);
  onTestFinished(pusher.stop);
  await patiently(() => client.remove('app', garbage.digest));
  await eventually(async () => (await kilobytes()) < full - 10_000);
  await collectNow();
  const soFar = pusher.pushed.size;
  await eventually(() => pusher.pushed.size > soFar + 2);
  await pusher.stop();

  expect(soFar).toBeGreaterThan(0);
  expect(pusher.failures.join()).toContain(': 405');
  for (const [tag, digest] of pusher.pushed) {
    await eventually(async () => expect(await client.pull('app', tag)).toBe(digest));
  }
  // Nothing was changed for self-healing to undo.
  expect(live('statefulset', scenario.name, scenario.name).metadata.generation).toBe(generation);
  expect(live('pod', scenario.pod, scenario.name).status.containerStatuses[0].restartCount).toBe(0);
  expect((await synced(scenario.name)).history).toHaveLength(1);
});

test('an image can be pushed, deleted, collected, pushed again and pulled', async () => {
  const image = newImage();
  await patiently(() => client.push('again', 'v1', image));
  await patiently(() => client.remove('again', image.digest));
  await collectNow();
  await eventually(async () => (await client.startUpload()) === 202);
  expect(await client.has('again', image.blobs[0]!)).toBe(false);
  await patiently(() => client.push('again', 'v1', image));
  await eventually(async () => expect(await client.pull('again', 'v1')).toBe(image.digest));
});

test('a manifest whose layers were collected since the client saw them is refused', async () => {
  const image = newImage();
  await eventually(async () => {
    await client.pushBlobs('late', image);
    return client.has('late', image.blobs[0]!);
  });
  await collectNow();
  await eventually(() =>
    expect(client.pushManifest('late', 'v1', image.manifest))
      .rejects.toThrow(/BLOB_UNKNOWN/)
      .then(() => true),
  );
});

test('a collector that is killed, or hangs, leaves the registry writable, and pulls go on meanwhile', async () => {
  const image = newImage();
  await patiently(() => client.push('kept', 'v1', image));
  const pid = await jamCollector();
  expect(await client.pull('kept', 'v1')).toBe(image.digest);
  await scenario.shell(`kill -9 ${pid}`);
  await eventually(async () => (await count(/^failed: status 137/)) > 0);
  await patiently(() => client.push('kept', 'v2'));

  await collectNow(/^failed: out of time/);
  await scenario.shell(`rm -r ${STUCK}`);
  await patiently(() => client.push('kept', 'v3'));
});
