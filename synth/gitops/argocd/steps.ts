import { inlineCode, shellLine } from '../../../base/text';
import type { ClusterModel, ManualStep } from '../../model';
import { branchOf } from '../branch';
import type { Step, ToolSteps } from '../driver';
import { GITOPS_UNIT, repoPathOf, rootName } from '../plan';
import { isSshUrl, sshServerOf } from '../repository';
import { connect, jsonPathQuery, patchCommand, REPO_ACCESS, REPO_SECRET, WITH_KEY, WITH_TOKEN } from '../steps';
import { tenantName } from '../tenant';
import { argoNamespace } from './application';
import { rightsSteps, setupStep } from './setup';

/** The SSH servers whose keys Argo CD comes with. */
const KNOWN_SERVERS = new Set([
  ...['github.com', 'gitlab.com', 'bitbucket.org', 'ssh.dev.azure.com', 'vs-ssh.visualstudio.com'].map(
    (host) => `${host}:22`,
  ),
  'ssh.github.com:443',
]);

export function argoSteps(cluster: ClusterModel): ToolSteps {
  const namespace = argoNamespace(cluster.settings);
  const { repo = '' } = cluster.platform.settings;
  const project = cluster.settings.gitopsOptions?.project ?? 'default';
  const ssh = isSshUrl(repo);
  const login = ssh
    ? ['--from-file=sshPrivateKey=deploy-key']
    : ['--from-literal=username=git', '--from-file=password=git-token'];
  const secret = [tenantName(cluster.settings, REPO_SECRET), '-n', namespace];
  const place = ['--from-literal=type=git', `--from-literal=url=${repo}`];
  const access: Step = {
    title: REPO_ACCESS,
    text: `Skip this for a public one. ${ssh ? WITH_KEY : WITH_TOKEN}`,
    commands: [
      ['kubectl', 'create', 'secret', 'generic', ...secret, ...place, ...login],
      ['kubectl', 'label', 'secret', ...secret, 'argocd.argoproj.io/secret-type=repository'],
    ],
  };
  const fields = {
    '.spec.source.repoURL': repo,
    '.spec.source.targetRevision': branchOf(cluster),
    '.spec.source.path': repoPathOf(cluster, GITOPS_UNIT),
  };
  const text = `Version 3.2 or later runs in the namespace ${inlineCode(namespace)}. Its project ${inlineCode(project)} allows this repository, every namespace and cluster-scoped kinds.`;
  return {
    assumed: [{ title: 'Argo CD', text }],
    before: [
      ...(ssh ? hostKeySteps(repo, namespace) : []),
      ...(repo.startsWith('file:') ? [] : [access]),
      setupStep(cluster),
      ...rightsSteps(cluster),
    ],
    connect: connect(cluster, [{ resource: 'applications.argoproj.io', name: rootName(cluster), namespace, fields }]),
  };
}

function hostKeySteps(repo: string, namespace: string): Step[] {
  const { host, port } = sshServerOf(repo);
  if (KNOWN_SERVERS.has(`${host.toLowerCase()}:${port}`)) return [];
  const configMap = ['configmap', 'argocd-ssh-known-hosts-cm'];
  const target = [...configMap, '-n', namespace];
  const read = jsonPathQuery(target, '{.data.ssh_known_hosts}');
  const create = shellLine(['kubectl', 'create', ...configMap, '--from-file=ssh_known_hosts=host-keys']);
  return [
    {
      title: "Fetch the Git server's host keys",
      text: `Argo CD refuses an SSH server that it does not know. Compare the fingerprints with those that the owner of ${inlineCode(host)} publishes.`,
      commands: [
        `${shellLine(['ssh-keyscan', '-p', port, '--', host])} > host-keys`,
        ['ssh-keygen', '-l', '-f', 'host-keys'],
      ],
    },
    {
      title: 'Let Argo CD trust them',
      text: 'It keeps the hosts that Argo CD knows already, and takes up to two minutes to reach its pods.',
      commands: [`${read} >> host-keys && ${create} --dry-run=client -o json | ${patchCommand(target, '/dev/stdin')}`],
    },
  ];
}

export function argoSopsStep(): ManualStep {
  const text = "A plugin in Argo CD's repo server decrypts the SOPS files of each folder, with a recipient's key.";
  return { when: 'assumed', title: 'SOPS in Argo CD', text };
}
