// Argo CD's own settings: the patch that the bootstrap applies, and the step that applies it.
import { groupKindOf } from '../../../base/manifest';
import { inlineCode, shellLine } from '../../../base/text';
import { type ClusterModel, FILES } from '../../model';
import type { Step } from '../driver';
import { BOOTSTRAP_UNIT, repoPathOf } from '../plan';
import type { GitOpsSettings, ResourceExclusion } from '../settings';
import type { SpokeSettings } from '../spoke';
import { jsonPathQuery, patchCommand } from '../steps';
import { argoNamespace } from './application';

const CONFIG_PATCH = `${BOOTSTRAP_UNIT}/argocd-cm.patch.json`;
const OPERATOR_PATCH = `${BOOTSTRAP_UNIT}/argocd.patch.json`;
const KNOWN_WORDS = `${BOOTSTRAP_UNIT}/known-exclusions.txt`;
const OPENSHIFT_GITOPS = 'openshift-gitops';
const MANAGED_BY = 'argocd.argoproj.io/managed-by';

const exclusion = (groups: string, kinds: string): ResourceExclusion => ({
  apiGroups: groups.split(' '),
  kinds: kinds.split(' '),
});

/** Argo CD 3 neither watches nor applies these, unless its `resource.exclusions` is replaced. */
const USUAL_EXCLUSIONS = [
  exclusion('', 'Endpoints'),
  exclusion('discovery.k8s.io', 'EndpointSlice'),
  exclusion('coordination.k8s.io', 'Lease'),
  exclusion(
    'authentication.k8s.io authorization.k8s.io',
    'SelfSubjectReview TokenReview LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
  ),
  exclusion('certificates.k8s.io', 'CertificateSigningRequest'),
  exclusion('cert-manager.io', 'CertificateRequest'),
  exclusion('cilium.io', 'CiliumIdentity CiliumEndpoint CiliumEndpointSlice'),
  exclusion(
    'kyverno.io reports.kyverno.io wgpolicyk8s.io',
    'PolicyReport ClusterPolicyReport EphemeralReport ClusterEphemeralReport AdmissionReport ClusterAdmissionReport BackgroundScanReport ClusterBackgroundScanReport UpdateRequest',
  ),
];

/** The operator's defaults have this one too, as Argo CD's first had. */
const API_SERVICES = exclusion('apiregistration.k8s.io', 'APIService');

/** The ArgoCD resource from which an operator makes `argocd-cm`, undoing every other change to it. */
function operatorResourceOf(settings: GitOpsSettings): string | undefined {
  const isOpenShiftGitOps = argoNamespace(settings) === OPENSHIFT_GITOPS;
  return settings.gitopsOptions?.argoResource ?? (isOpenShiftGitOps ? OPENSHIFT_GITOPS : undefined);
}

/** The operator gives Argo CD rights only in the namespaces that have these labels. In a spoke it has its own account. */
export function namespaceLabels(settings: SpokeSettings): Record<string, string> | undefined {
  return operatorResourceOf(settings) && !settings.spoke ? { [MANAGED_BY]: argoNamespace(settings) } : undefined;
}

/** The usually excluded kinds that the cluster has objects of. */
function liftedKinds(cluster: ClusterModel): string[] {
  const excluded = new Set(
    [...USUAL_EXCLUSIONS, ...(operatorResourceOf(cluster.settings) ? [API_SERVICES] : [])].flatMap(
      ({ apiGroups, kinds }) => apiGroups.flatMap((group) => kinds.map((kind) => (group ? `${kind}.${group}` : kind))),
    ),
  );
  const lifted = new Set<string>();
  for (const { manifest } of cluster.items) if (excluded.has(groupKindOf(manifest))) lifted.add(manifest.kind);
  return [...lifted].sort();
}

/** Applying a partial `argocd-cm` would wipe its other keys, so the settings are a merge patch. */
export function declareSetup(cluster: ClusterModel, health: Readonly<Record<string, string>>): void {
  const { settings } = cluster;
  const given = Object.entries({ ...health, ...exclusionSettings(cluster) });
  const data = Object.fromEntries(given.sort(([a], [b]) => (a < b ? -1 : 1)));
  const byOperator = operatorResourceOf(settings) !== undefined;
  const text = `${JSON.stringify(byOperator ? { spec: { extraConfig: data } } : { data }, null, 2)}\n`;
  cluster.declare(FILES, { path: byOperator ? OPERATOR_PATCH : CONFIG_PATCH, text });
  for (const { manifest } of namespaceLabels(settings) ? cluster.items : []) {
    if (groupKindOf(manifest) === 'Namespace')
      manifest.metadata.labels = { ...namespaceLabels(settings), ...manifest.metadata.labels };
  }
}

function exclusionSettings(cluster: ClusterModel): Record<string, string> {
  const lifted = cluster.once(liftedKinds);
  if (lifted.length === 0) return {};
  const own = cluster.settings.gitopsOptions?.exclusions ?? [];
  const kept = USUAL_EXCLUSIONS.map((rule) => ({
    ...rule,
    kinds: rule.kinds.filter((kind) => !lifted.includes(kind)),
  }));
  // A rule with no kinds would exclude its whole group.
  const rules = [...kept.filter(({ kinds }) => kinds.length > 0), ...own];
  const words = JSON.stringify([...USUAL_EXCLUSIONS, API_SERVICES, ...own, 'clusters']).match(/[A-Za-z][\w.-]*/g)!;
  cluster.declare(FILES, { path: KNOWN_WORDS, text: `${[...new Set(words)].sort().join('\n')}\n` });
  return { 'resource.exclusions': `[${rules.map((rule) => JSON.stringify(rule)).join(', ')}]` };
}

/** For the namespaces that the output uses and does not define, such as `default`. */
export function rightsSteps({ items, settings }: ClusterModel): Step[] {
  if (!namespaceLabels(settings)) return [];
  const own = argoNamespace(settings);
  const used = new Set(items.flatMap(({ manifest }) => manifest.metadata.namespace ?? []));
  for (const { manifest } of items) if (groupKindOf(manifest) === 'Namespace') used.delete(manifest.metadata.name);
  used.delete(own);
  if (used.size === 0) return [];
  return [
    {
      title: "Let Argo CD write to the cluster's own namespaces",
      text: 'The label makes it an administrator of each. Leave out one in which it already has the rights that it needs.',
      commands: [['kubectl', 'label', 'namespace', ...[...used].sort(), `${MANAGED_BY}=${own}`]],
    },
  ];
}

export function setupStep(cluster: ClusterModel): Step {
  const namespace = argoNamespace(cluster.settings);
  const resource = operatorResourceOf(cluster.settings);
  const target = resource ? ['argocds.argoproj.io', resource] : ['configmap', 'argocd-cm'];
  const file = repoPathOf(cluster, resource ? OPERATOR_PATCH : CONFIG_PATCH);
  const patch = patchCommand([...target, '-n', namespace], file);
  const title = 'Teach Argo CD when a unit is ready';
  const place = resource
    ? "the ArgoCD resource's `extraConfig`, from which its operator makes `argocd-cm`"
    : '`argocd-cm`';
  const text = `Without this, units do not wait for each other. It keeps the other keys of ${place}. Run it again whenever the file changes.`;
  const lifted = cluster.once(liftedKinds).map(inlineCode).join(' and ');
  if (!lifted) return { title, text, commands: [patch] };
  const read = jsonPathQuery(['configmap', 'argocd-cm', '-n', namespace], String.raw`{.data.resource\.exclusions}`);
  const foreign = `${read} | sed 's/#.*//' | grep -oE '[A-Za-z][A-Za-z0-9_.-]*' | ${shellLine(['grep', '-vxFf', repoPathOf(cluster, KNOWN_WORDS)])}`;
  const more = `It also replaces \`resource.exclusions\`, since Argo CD would otherwise apply no ${lifted}. If it prints kinds or groups and stops, this Argo CD has exclusions of its own: list them in \`gitopsOptions.exclusions\`.`;
  return { title, text: `${text}\n\n${more}`, commands: [`! ${foreign} && ${patch}`] };
}
