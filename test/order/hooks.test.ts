import { Manifests } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { objectsIn, only } from '../support/render';
import * as t from './support';

const hook = (events: string, weight?: number, policy?: string) => ({
  'helm.sh/hook': events,
  ...(weight !== undefined && { 'helm.sh/hook-weight': String(weight) }),
  ...(policy && { 'helm.sh/hook-delete-policy': policy }),
});
const job = (name: string, annotations: object, container = {}) => t.job(name, container, {}, annotations);

function render(gitops: string, objects: any[]) {
  const { platform, cluster } = t.setUp(gitops);
  new Manifests(cluster, 'app', { objects });
  return platform.render();
}

describe.each(t.TOOLS)("Helm's hooks under %s", (gitops) => {
  test('run one at a time, by weight and then by name', () => {
    const files = render(gitops, [
      t.deployment(),
      job('b', hook('pre-install')),
      t.object('example.com/v1', 'Widget', 'c', { metadata: { annotations: hook('pre-install') } }),
      t.pod('a', { serviceAccountName: 'z' }, hook('pre-install')),
      t.account('z', hook('pre-install')),
      job('z', hook('pre-install', -1)),
      job('y', hook('post-install')),
      job('x', hook('post-install,post-upgrade')),
      job('wipe', hook('pre-delete')),
    ]);
    const order = ['ServiceAccount/z', 'Job/z', 'Pod/a', 'Job/b', 'Widget/c', 'Deployment/web', 'Job/x', 'Job/y'];
    expect(t.stepsOf(files)).toEqual(order.map((label) => [label]));
    expect([...files.values()].join()).not.toContain('helm.sh/hook');
  });
});

test.each([
  ['post-install,post-upgrade', undefined, 'hook'],
  ['post-install', undefined, 'hook'],
  ['post-install', 'before-hook-creation,hook-succeeded', 'ordinary'],
  ['pre-install', 'hook-succeeded', 'ordinary'],
  ['pre-install,post-install', undefined, 'hook'],
])('of an ordinary object and a hook for %s (%s) with one name, the %s copy stays', (events, policy, expected) => {
  const copy = (from: string, annotations?: object) =>
    t.object('v1', 'ConfigMap', 'a', { metadata: { annotations }, data: { from } });
  const copies = [copy('ordinary'), copy('hook', hook(events, 0, policy))];
  for (const objects of [copies, copies.toReversed()])
    expect(only(objectsIn(render('flux', objects)), 'ConfigMap').data.from).toBe(expected);
});

test('a Pod that is an upgrade hook changes in a field that cannot be updated, so that it runs again', () => {
  const podWith = (image: string) =>
    only(objectsIn(render('flux', [t.deployment({ image }), t.pod('a', {}, hook('pre-install,pre-upgrade'))])), 'Pod');
  expect(podWith('web:1').spec.containers[0].env).not.toEqual(podWith('web:2').spec.containers[0].env);
});

describe('a post-install job comes with the pods', () => {
  const names = { args: ['create', '--secret-name=tls'] };
  const init = (container: object) =>
    t.deployment({}, { initContainers: [{ name: 'init', image: 'tool:1', ...container }] });
  const stepCount = (...objects: any[]) => t.stepsOf(render('flux', objects)).length;

  test.each([
    ['that use a Secret which it makes', t.reader('web', 'tls')],
    ['whose init container names it', init({ args: ['wait', 'job/run-migrations'] })],
    ['that wait for its migration', init({ name: 'wait-for-migrations' })],
  ])('%s', (_, workload) => {
    expect(stepCount(workload, job('run-migrations', hook('post-install'), names))).toBe(1);
  });

  test('that it calls before they are ready', () => {
    const peers = (publishNotReadyAddresses: boolean) =>
      t.object('v1', 'Service', 'peers', {
        spec: { selector: { app: 'web' }, ports: [{ port: 80 }], publishNotReadyAddresses },
      });
    const form = job('form', hook('post-install'), { args: ['--host=web-0.peers:80'] });
    expect([true, false].map((early) => stepCount(t.deployment(), peers(early), form))).toEqual([1, 2]);
  });

  test('and with no others', () => {
    const [create, patch] = [job('create', hook('pre-install'), names), job('patch', hook('post-install'), names)];
    expect([stepCount(t.reader('web', 'tls'), create, patch), stepCount(init({}), patch)]).toEqual([3, 2]);
  });
});
