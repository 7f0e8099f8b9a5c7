import { compareSync } from 'bcryptjs';
import { type Cluster, Credential, dockerConfig, htpasswdLine, jsonEscaped, urlEncoded } from 'cdk8s-slipway';
import { afterAll, expect, test } from 'vitest';
import { BACKENDS, CONTROLLER, Repository, secret, unit } from '../../secrets/repository';
import { deleteNamespaces, objections, unique } from '../../support/cluster';
import { must, Project, ROOT, run } from '../../support/project';
import { objectsIn, only } from '../../support/render';
import { giveKey, IDENTITY } from '../../support/secrets';

const PASSWORD = `"it's" \\ {{ .x }} <a&b> 100% +é`;
const NAMESPACE = unique('secrets');
afterAll(() => deleteNamespaces(NAMESPACE));

function recipes(cluster: Cluster) {
  const { value } = new Credential(cluster, 'password', { given: true });
  const other = new Credential(cluster, 'other').value;
  const app = unit(cluster, NAMESPACE);
  const stringData = {
    whole: value,
    htpasswd: `${htpasswdLine('admin', value)}\n`,
    url: `postgres://shop:${urlEncoded(value)}@db/${other}`,
    json: `{"token":"${jsonEscaped(value)}"}`,
    header: `Basic ${btoa(`"u"%s:${value}`)}`,
    braces: `{{ kept }} {${other}}}{{{`,
    empty: '',
  };
  const metadata = { labels: { team: 'shop' }, annotations: { note: '{{ kept }}' } };
  secret(app, 'login', stringData, { metadata, data: { binary: '/wAB' } });
  const config = dockerConfig(['img.example.com', 'localhost:5000'], 'a"b', value);
  secret(app, 'pull', { '.dockerconfigjson': config }, { type: 'kubernetes.io/dockerconfigjson' });
}

async function repository() {
  const repo = new Repository('sops', recipes);
  await repo.set('dev/password', PASSWORD);
  repo.write(Object.fromEntries([...(await repo.synced())].map(([path, text]) => [`dist/${path}`, text])));
  const bySops = (name: string) => {
    const args = ['decrypt', '--output-type', 'json', `dist/dev/${NAMESPACE}/secret-${name}.yaml`];
    return JSON.parse(must('sops', args, { cwd: repo.dir, env: { SOPS_AGE_KEY: IDENTITY } }));
  };
  return { repo, expected: [bySops('login'), bySops('pull')] };
}

test('kubeseal opens all three scopes to what sops gives, and each is tied to just what it should be', async () => {
  const { repo, expected } = await repository();
  repo.write({ 'controller.key': CONTROLLER.privateKey });
  const unseal = (sealed: any, moved = {}) => {
    const input = JSON.stringify({ ...sealed, metadata: { ...sealed.metadata, ...moved } });
    const { status, stdout } = run('kubeseal', ['--recovery-unseal', '--recovery-private-key', 'controller.key'], {
      cwd: repo.dir,
      input,
    });
    // Go prints no bytes as null.
    return status === 0 ? JSON.parse(stdout, (key, value) => (key === 'empty' ? (value ?? '') : value)) : undefined;
  };
  expect(objections(expected)).toBe('');
  const scopes = { strict: [false, false], 'namespace-wide': [true, false], 'cluster-wide': [true, true] };
  for (const [scope, survives] of Object.entries(scopes)) {
    repo.clusterProps.secrets = { ...BACKENDS.sealed, scope };
    const objects = objectsIn(await repo.synced(), `dev/${NAMESPACE}/`);
    expect(objections(objects)).toBe('');
    objects.forEach((sealed, index) => expect(unseal(sealed)).toMatchObject(expected[index]));
    expect(
      [{ name: 'renamed' }, { namespace: 'moved' }].map((moved) => unseal(objects[0], moved) !== undefined),
    ).toEqual(survives);
  }
});

/** Renders with Go's templates and Sprig, as the operator does. The results are in base64. */
function renderTemplates(
  project: Pick<Project, 'write' | 'dir'>,
  templates: Record<string, string>,
  variables: Record<string, string>,
) {
  project.write({
    'chart/Chart.yaml': 'apiVersion: v2\nname: judge\nversion: 1.0.0\n',
    'chart/values.yaml': JSON.stringify({ templates, variables }),
    'chart/templates/out.yaml': `kind: Out\ndata:\n{{- range $key, $text := .Values.templates }}\n  {{ quote $key }}: {{ tpl $text $.Values.variables | b64enc | quote }}\n{{- end }}\n`,
  });
  return objectsIn(new Map([['out.yaml', must('helm', ['template', 'chart'], { cwd: project.dir })]]))[0].data;
}

test('ExternalSecrets pass their CRD, and Go templates give the same data as sops', async () => {
  const { repo, expected } = await repository();
  repo.clusterProps.secrets = BACKENDS.external;
  const objects = objectsIn(await repo.synced(), `dev/${NAMESPACE}/`);
  expect(objects.map(({ kind }) => kind)).toEqual(['ExternalSecret', 'ExternalSecret']);
  expect(objections(objects)).toBe('');
  const store: Record<string, string> = { 'dev/password': PASSWORD, 'dev/other': await repo.get('dev/other') };
  const [login, pull] = objects.map(({ spec: { data, target } }) => {
    const variables = Object.fromEntries(
      data.map(({ secretKey, remoteRef }: any) => [secretKey, store[remoteRef.key]]),
    );
    return renderTemplates(repo, { ...target.template.data, ...target.template.metadata.annotations }, variables);
  });
  // The operator draws its own salt, and Go escapes more characters in JSON.
  const parsed = (text: string) => JSON.parse(Buffer.from(text, 'base64').toString());
  const { htpasswd, json, note, ...exact } = login;
  expect({ ...exact, htpasswd: '', json: '' }).toEqual({ ...expected[0].data, htpasswd: '', json: '' });
  expect(compareSync(PASSWORD, /^admin:(.*)\n$/.exec(atob(htpasswd))![1]!)).toBe(true);
  expect([parsed(json), atob(note)]).toEqual([{ token: PASSWORD }, '{{ kept }}']);
  expect(parsed(pull['.dockerconfigjson'])).toEqual(parsed(expected[1].data['.dockerconfigjson']));
  expect(parsed(pull['.dockerconfigjson']).auths['localhost:5000'].password).toBe(PASSWORD);
  expect(objects[1].spec.target.template.type).toBe('kubernetes.io/dockerconfigjson');
});

test("the README's commands give all that the external store must hold", () => {
  const project = new Project();
  project.program(`
    const platform = new s.Platform({ recipients: ['${giveKey(project)}'] });
    const cluster = new s.Cluster(platform, 'dev', { secrets: { backend: 'external', store: 'vault' } });
    const stringData = { made: new s.Credential(cluster, 'made', { remoteKey: 'team/made' }).value, literal: 'from a chart' };
    const secret = new cdk8s.ApiObject(new s.Unit(cluster, 'app'), 's', { apiVersion: 'v1', kind: 'Secret', stringData });
    require('${ROOT}/lib/synth/secrets/declarations').sealWhole(secret);`);
  project.must(['secrets', 'sync']);
  project.must(['synth']);
  const lines = [
    ...project
      .tree()
      .get('dev/_bootstrap/README.md')!
      .matchAll(/^- `(.*)`: `slipway (.*)`$/gm),
  ];
  const store = Object.fromEntries(lines.map(([, key, command]) => [key, project.must(command!.split(' '))]));
  const { data, target } = only(objectsIn(project.tree()), 'ExternalSecret').spec;
  const variables = Object.fromEntries(data.map(({ secretKey, remoteRef }: any) => [secretKey, store[remoteRef.key]]));
  const made = project.must(['secrets', 'get', 'team/made']);
  expect(made).toHaveLength(32);
  expect(renderTemplates(project, target.template.data, variables)).toEqual({
    made: btoa(made),
    literal: btoa('from a chart'),
  });
});
