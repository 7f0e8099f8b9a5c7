import { addRule, Credential, silence, Unit } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { newCluster } from '../support/render';
import { newSecretCluster } from '../support/secrets';
import { deployment, object, Raw, service } from './support';

const rulesOf = (platform: any) => platform.check().map(({ rule }: any) => rule);
const secret = object('v1', 'Secret', 'login', { stringData: { password: 'hunter2' } });

describe('silencing', () => {
  test('holds for one rule, in one construct', () => {
    const { platform, cluster } = newCluster();
    const quiet = new Unit(cluster, 'quiet', { silence: { 'service-selects-nothing': 'an operator starts them' } });
    new Raw(quiet, service({ type: 'Other' }));
    const loud = new Unit(cluster, 'loud');
    silence(new Raw(loud, service()), 'service-selects-nothing', 'an operator starts them');
    new Raw(loud, service({}, 'other'));
    expect(platform.check()).toMatchObject([
      { path: 'dev/loud/o1', rule: 'service-selects-nothing' },
      { path: 'dev/quiet/o0', rule: 'invalid-choice' },
    ]);
  });

  test('needs a reason', () => {
    const { platform, cluster } = newCluster();
    const unit = new Unit(cluster, 'app', { silence: { 'service-selects-nothing': ' ' } });
    (silence as any)(new Raw(unit, service()), 'service-selects-nothing');
    expect(rulesOf(platform)).toEqual(['invalid-prop', 'invalid-prop', 'service-selects-nothing']);
  });

  test.each(['plain-secret', 'unresolved-reference', 'duplicate-object'])('cannot hide %s', (rule) => {
    const { platform, cluster } = newSecretCluster({ secrets: { backend: 'sops' }, silence: { [rule]: 'in a hurry' } });
    const unit = new Unit(cluster, 'app');
    const { value } = new Credential(cluster, 'token');
    for (const one of [secret, secret, object('v1', 'ConfigMap', 'a', { data: { token: value } })]) new Raw(unit, one);
    addRule(platform, rule, () => undefined);
    expect(platform.check().find((problem) => problem.rule === rule)).toMatchObject({
      severity: 'error',
      fix: expect.stringContaining('cannot be silenced'),
    });
  });
});

describe("users' rules", () => {
  const needsTeam = ({ kind, metadata }: any) =>
    kind === 'Deployment' && !metadata.labels?.team ? { cause: 'it has no team', fix: 'label it' } : undefined;

  test('see the objects in their scope, and can be silenced', () => {
    const { platform, cluster } = newCluster();
    const [a, b, c] = ['a', 'b', 'c'].map((id) => new Unit(cluster, id));
    for (const unit of [a, b, c]) new Raw(unit, deployment());
    addRule(platform, 'team-label', needsTeam);
    addRule(b!, 'only-b', (_, { unit, objects }) => [
      { cause: `${unit} of ${objects.length}`, fix: '-', severity: 'note' },
    ]);
    silence(c!, 'team-label', 'shared by all teams');
    expect(platform.check().filter(({ cause }) => cause.startsWith('Deployment'))).toMatchObject([
      { rule: 'only-b', severity: 'note', cause: 'Deployment/b/web: b of 6' },
      { rule: 'team-label', severity: 'error', path: 'dev/a/o0', cause: 'Deployment/a/web: it has no team' },
      { rule: 'team-label', path: 'dev/b/o0' },
    ]);
  });

  test("see a Secret's keys, and not its values", () => {
    const { platform, cluster } = newCluster({ allowPlainSecrets: true });
    addRule(new Raw(new Unit(cluster, 'app'), secret), 'tell', (one) => ({
      cause: JSON.stringify(one.stringData),
      fix: '-',
    }));
    expect(platform.check()).toMatchObject([{ cause: 'Secret/app/login: {"password":""}' }]);
  });

  test.each<[string, any]>([
    ['throws', () => JSON.parse('{')],
    ['changes the object', (one: any) => void (one.metadata.name = 'other')],
    ['returns a string', () => 'bad'],
    ['is async', async () => JSON.parse('{')],
  ])('one that %s is one error', (_, rule) => {
    const { platform, cluster } = newCluster();
    new Raw(new Unit(cluster, 'app'), deployment());
    addRule(cluster, 'mine', rule);
    expect(platform.check()).toMatchObject([
      { rule: 'rule-failed', path: 'dev', cause: expect.stringContaining("'mine'") },
    ]);
  });
});

test('problems come in one order, once each', () => {
  const problems = (ids: string[]) => {
    const { platform, cluster } = newCluster();
    const envFrom = [{ secretRef: { name: 'login' } }, { secretRef: { name: 'login' } }];
    for (const id of ids) new Raw(new Unit(cluster, id), deployment({ envFrom }));
    return platform.check().map(({ path }) => path);
  };
  expect(problems(['b', 'a'])).toEqual(['dev/a/o0', 'dev/b/o0']);
});

test.each([
  [{}, [{ rule: 'missing-secret', severity: 'warning' }]],
  [{ existing: [{ kind: 'Secret', name: 'site' }] }, []],
])('the TLS Secret of an Ingress, in a cluster with %j, gives %j', (props, problems) => {
  const { platform, cluster } = newCluster(props);
  const spec = { tls: [{ secretName: 'site' }], rules: [{ host: 'a.example.com' }] };
  new Raw(new Unit(cluster, 'web'), object('networking.k8s.io/v1', 'Ingress', 'web', { spec }));
  expect(platform.check()).toMatchObject(problems);
});
