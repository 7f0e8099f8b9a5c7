import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MANUAL_SUBSCRIPTION } from '#lib/synth/readiness/shipped';
import { CASES, conditions, objectFor, PENDING } from '../../readiness/cases';
import { anyBody, anyRule, compiled } from '../../readiness/engines';
import { must, scratchDir } from '../../support/project';

const STATES: Record<string, string> = { Healthy: 'ready', Progressing: 'progressing', Degraded: 'failed' };
const TYPE = 'example.com/v1 Thing';
const folder = scratchDir();

/** What Argo CD makes of an object, given these keys in argocd-cm. With none, its own checks apply. */
function argoHealth(data: Record<string, string>, object: any) {
  const [settings, path] = [join(folder, 'argocd-cm.json'), join(folder, 'object.json')];
  writeFileSync(
    settings,
    JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' }, data }),
  );
  writeFileSync(path, JSON.stringify(object));
  const output = must('argocd', [
    'admin',
    'settings',
    'resource-overrides',
    'health',
    path,
    '--argocd-cm-path',
    settings,
  ]);
  const [, status, reason] = /STATUS: (\w+)\nMESSAGE: (.*)\n$/s.exec(output) ?? [];
  return { state: STATES[status] ?? output, reason };
}

test.each(Object.entries(CASES))('Argo CD and CEL agree on %s', (type, cases) => {
  const rules = compiled(type);
  for (const [state, title, body] of cases) {
    const object = objectFor(type, body);
    expect([argoHealth(rules.lua, object).state, rules.flux(object)], title).toEqual([state, state]);
  }
});

test('Argo CD, CEL and the judge agree on generated rules, two to a kind', () => {
  const seen = new Set<string>();
  for (const [first, second, body] of fc.sample(fc.tuple(anyRule, anyRule, anyBody), { seed: 6, numRuns: 12 })) {
    const rules = compiled(TYPE, first, second);
    for (const annotations of rules.annotations) {
      const object = objectFor(TYPE, body, { annotations });
      const health = argoHealth(rules.lua, object);
      expect(health, JSON.stringify([first, second, object])).toEqual(rules.judge(object));
      expect(rules.flux(object)).toBe(health.state);
      seen.add(health.state);
    }
  }
  expect(seen.size).toBe(3);
});

test('an operator that is held at a version is ready to both, once it is installed', () => {
  const type = 'operators.coreos.com/v1alpha1 Subscription';
  const rules = compiled(type, MANUAL_SUBSCRIPTION);
  for (const [state, installedCSV] of [['progressing'], ['ready', 'etcd.v1']]) {
    const object = objectFor(type, { status: { ...PENDING, installedCSV } }, { annotations: rules.annotations[0] });
    expect([argoHealth(rules.lua, object).state, rules.flux(object)]).toEqual([state, state]);
  }
});

test('an object whose rule argocd-cm does not have yet is not ready', () => {
  const { lua } = compiled(TYPE, { ready: { condition: 'Ready' } });
  const object = objectFor(
    TYPE,
    { status: conditions('Ready=True') },
    { annotations: { 'slipway/readiness': 'rule-new' } },
  );
  expect(argoHealth(lua, object)).toEqual({
    state: 'progressing',
    reason: expect.stringContaining('argocd-cm.patch.json'),
  });
});
