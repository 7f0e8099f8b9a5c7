// A spoke's bootstrap: an account for the hub's Argo CD, and the Secret that tells Argo CD of the cluster.
import type { Manifest } from '../../../base/manifest';
import { inlineCode, shellLine } from '../../../base/text';
import type { ClusterModel } from '../../model';
import { branchOf } from '../branch';
import type { Step, ToolSteps } from '../driver';
import { BOOTSTRAP_UNIT, repoPathOf } from '../plan';
import { linesOf } from '../steps';
import { tenantName } from '../tenant';
import { argoNamespace, spokeTarget } from './application';
import { setupStep } from './setup';

const ACCOUNT_NAMESPACE = 'kube-system';
const IN_HUB = 'kubectl --context "${HUB:?}"';
const CONFIG =
  '{"bearerToken":"{{.data.token | base64decode}}","tlsClientConfig":{"caData":"{{index .data "ca.crt"}}"}}';

function accountName({ settings }: ClusterModel): string {
  return tenantName(settings, 'argocd-hub');
}

/** Kubernetes fills the Secret with a token that does not expire. */
export function hubAccount(cluster: ClusterModel): Manifest[] {
  const [name, namespace, rbac] = [accountName(cluster), ACCOUNT_NAMESPACE, 'rbac.authorization.k8s.io'];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'kubernetes.io/service-account-token',
      metadata: { name, namespace, annotations: { 'kubernetes.io/service-account.name': name } },
    },
  ];
}

export function spokeSteps(cluster: ClusterModel, hubName: string): ToolSteps {
  const hub = cluster.platform.allClusters.find(({ name }) => name === hubName)!;
  const { project, destination } = spokeTarget(cluster.settings)!;
  const token = ['secret', accountName(cluster), '-n', ACCOUNT_NAMESPACE];
  const secret = ['secret', 'generic', project, '-n', argoNamespace(cluster.settings)];
  const create = ['kubectl', 'create', ...secret, `--from-literal=name=${destination.name}`];
  const register = [
    shellLine(['kubectl', 'get', ...token, '-o', `go-template=${CONFIG}`]),
    `${shellLine(create)} --from-literal=server="\${SERVER:?}" --from-file=config=/dev/stdin --dry-run=client -o json`,
    'kubectl label --local -f - argocd.argoproj.io/secret-type=cluster -o json',
    `${IN_HUB} apply --server-side -f -`,
  ];
  const wait = shellLine(['kubectl', 'wait', ...token, '--for=jsonpath={.data.token}']);
  return {
    assumed: [
      {
        title: `The Argo CD of ${hubName}`,
        text: `It applies this cluster, and is set up as ${inlineCode(repoPathOf(hub, `${BOOTSTRAP_UNIT}/README.md`))} says. Set \`HUB\` to the kube context of ${hubName}, and \`SERVER\` to the URL at which its pods reach this cluster's API server.`,
      },
    ],
    before: [
      inHub(setupStep(cluster)),
      {
        title: `Give ${hubName} an account here`,
        text: 'The account may do everything in this cluster. To renew its token, delete its Secret, and run this step and the last one again.',
        commands: [['kubectl', 'apply', '-k', repoPathOf(cluster, BOOTSTRAP_UNIT)]],
      },
    ],
    connect: {
      title: `Register the cluster with ${hubName}`,
      text: [
        `Commit and push the output to ${[...new Set([hub, cluster].map((each) => inlineCode(branchOf(each))))].join(' and ')}, before or after this.`,
        `If a cloud gives Argo CD its own kind of login, register the cluster that way, under the name ${inlineCode(destination.name)}, and skip the account.`,
      ].join(' '),
      commands: [`${wait} && ${register.join(' | ')}`],
    },
  };
}

function inHub(step: Step): Step {
  return { ...step, commands: linesOf(step).map((line) => line.replace(/(?<=^|[|&!(] ?)kubectl(?= )/g, () => IN_HUB)) };
}
