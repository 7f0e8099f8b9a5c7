// The guide's order for switching the back end, under real Argo CD. The test stands in for the controller.
import { afterAll, expect, test } from 'vitest';
import { BACKENDS, CONTROLLER } from '../../secrets/repository';
import { bootstrapArgo, deleteNamespaces, eventually, forgetArgo, kubectl, live, unique } from '../../support/cluster';
import { must, Project } from '../../support/project';
import { giveKey } from '../../support/secrets';

const [CLUSTER, APP] = [unique('switch'), unique('switch')];
afterAll(() => {
  forgetArgo(CLUSTER);
  deleteNamespaces(APP);
});

const project = new Project();

function push(secrets: object) {
  project.program(`
    const platform = new s.Platform({ repo: 'file://${project.dir}', recipients: ['${giveKey(project)}'] });
    const cluster = new s.Cluster(platform, '${CLUSTER}', { gitops: 'argocd', secrets: ${JSON.stringify(secrets)} });
    const unit = new s.Unit(cluster, '${APP}');
    const stringData = { password: new s.Credential(cluster, 'password').value };
    for (const name of ['kept', 'control']) new cdk8s.ApiObject(unit, name, { apiVersion: 'v1', kind: 'Secret', stringData });`);
  project.must(['secrets', 'sync']);
  project.must(['synth']);
  project.commit();
  if (live('application', APP, 'argocd'))
    kubectl(['annotate', 'application', APP, '-n', 'argocd', 'argocd.argoproj.io/refresh=normal']);
}

function annotate(kind: string, ...annotations: string[]) {
  kubectl([
    'annotate',
    kind,
    'kept',
    '-n',
    APP,
    '--overwrite',
    '--field-manager=flux-client-side-apply',
    ...annotations,
  ]);
}

function shield(kind: string) {
  annotate(
    kind,
    'argocd.argoproj.io/sync-options=Prune=false',
    'argocd.argoproj.io/compare-options=IgnoreExtraneous',
    'kustomize.toolkit.fluxcd.io/prune=disabled',
  );
}

function reportSynced(name: string) {
  const status = { observedGeneration: 1, conditions: [{ type: 'Synced', status: 'True' }] };
  kubectl([
    'patch',
    'sealedsecret',
    name,
    '-n',
    APP,
    '--subresource=status',
    '--type=merge',
    '-p',
    JSON.stringify({ status }),
  ]);
}

test('the live Secret stays through a switch to a controller and back; without the steps it is deleted', async () => {
  project.write({ 'controller.pem': CONTROLLER.certificate, 'node_modules/controller.key': CONTROLLER.privateKey });
  push(BACKENDS.plain);
  bootstrapArgo(project, CLUSTER);
  const { metadata, data } = await eventually(
    () => (live('secret', 'control', APP) && live('secret', 'kept', APP)) ?? false,
  );
  const expectKept = () => expect(live('secret', 'kept', APP)).toMatchObject({ metadata: { uid: metadata.uid }, data });

  shield('secret');
  annotate('secret', 'sealedsecrets.bitnami.com/managed=true');
  push(BACKENDS.sealed);
  await eventually(() => ['kept', 'control'].forEach(reportSynced));
  await eventually(() => live('secret', 'control', APP) === undefined);
  expectKept();
  const sealed = live('sealedsecret', 'kept', APP);
  const args = ['--recovery-unseal', '--recovery-private-key', project.path('node_modules/controller.key')];
  const opened = JSON.parse(must('kubeseal', args, { input: JSON.stringify(sealed) }));
  expect(opened.data).toEqual(data);
  const takeOver = { metadata: { ownerReferences: opened.metadata.ownerReferences } };
  expect(takeOver.metadata.ownerReferences[0].uid).toBe(sealed.metadata.uid);
  kubectl(['patch', 'secret', 'kept', '-n', APP, '--type=merge', '-p', JSON.stringify(takeOver)]);

  shield('sealedsecret');
  push(BACKENDS.plain);
  await eventually(() => !live('sealedsecret', 'control', APP) && live('secret', 'control', APP) !== undefined);
  kubectl(['delete', 'sealedsecret', 'kept', '-n', APP, '--cascade=orphan']);
  expectKept();
  expect(live('secret', 'kept', APP).metadata.ownerReferences).toBeUndefined();
});
