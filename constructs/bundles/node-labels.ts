// The labels that a bundle needs on nodes. Nodes are not ours to create or prune, so none is ever an object.
import type { Construct } from 'constructs';
import { shorten, slug } from '../../base/names';
import { toYaml } from '../../base/yaml/write';
import type { BundleMetadata, NodeLabels } from '../../readers/bundles/metadata';
import { FILES, MANUAL_STEPS } from '../../synth/model';
import { pathOf } from '../../tree/paths';
import { declare } from '../../tree/topics';
import { clusterOf } from '../core/cluster';
import { Resource } from '../core/resource';
import { addAccount } from '../resources/account';
import { kubectlImage } from '../resources/images';
import { containerSecurity, podSecurity } from '../workloads/security';
import type { BundleNodes } from './props';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';

/** Labels that StarlingX adds by an application's name, and that its bundle therefore does not state. */
const IMPLIED_LABELS = new Map<string | undefined, NodeLabels>([
  [
    'stx-openstack',
    {
      controller: { 'openstack-control-plane': 'enabled' },
      worker: { 'openstack-compute-node': 'enabled', openvswitch: 'enabled', sriov: 'enabled' },
    },
  ],
]);

export interface Labelling {
  readonly role: string;
  readonly selector: string;
  readonly labels: Readonly<Record<string, string>>;
}

export function labellingsOf(
  name: string,
  { appName, nodeLabels }: BundleMetadata,
  nodes: BundleNodes = {},
): Labelling[] {
  const implied = IMPLIED_LABELS.get(appName) ?? IMPLIED_LABELS.get(name);
  const worker = { ...implied?.worker, ...nodeLabels.worker, ...nodes.workerLabels };
  const controller = {
    ...(nodes.allInOne && worker),
    ...implied?.controller,
    ...nodeLabels.controller,
    ...nodes.controllerLabels,
  };
  return [
    { role: 'controller', selector: nodes.controllers ?? CONTROL_PLANE, labels: controller },
    { role: 'worker', selector: nodes.workers ?? `!${CONTROL_PLANE}`, labels: worker },
  ].filter(({ labels }) => Object.keys(labels).length > 0);
}

function labelCommand({ selector, labels }: Labelling): string[] {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return ['kubectl', 'label', 'nodes', '--selector', selector, '--overwrite', ...pairs.sort()];
}

/** Writes the labels as data, and as a manual step unless a Job sets them. */
export function stateLabels(bundle: Construct, labellings: readonly Labelling[], byHand: boolean): void {
  if (labellings.length === 0) return;
  const name = slug(pathOf(bundle).split('/').slice(1).join('-'));
  declare(bundle, FILES, { path: `_nodes/labels-${name}.yaml`, text: toYaml({ version: 1, nodes: labellings }) });
  if (!byHand) return;
  declare(bundle, MANUAL_STEPS, {
    when: 'before',
    title: `Label the nodes for ${name}`,
    text: 'Its pods run only on nodes with these labels. Repeat this for each new node. The labels stay when the bundle goes.',
    commands: labellings.map(labelCommand),
  });
}

export function addLabellingJob(
  scope: Construct,
  bundle: string,
  namespace: string | undefined,
  labellings: readonly Labelling[],
  image = kubectlImage(clusterOf(scope)?._settings.kubeVersion),
): void {
  const name = shorten(`${bundle}-label-nodes`);
  const rules = [{ apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'patch'] }];
  addAccount(scope, { name, namespace }, 'ClusterRole', rules);
  const containers = labellings.map((labelling) => ({
    name: labelling.role,
    image,
    command: labelCommand(labelling),
    resources: { requests: { cpu: '10m', memory: '32Mi' }, limits: { memory: '256Mi' } },
    securityContext: containerSecurity({ readOnlyRoot: true }),
  }));
  const pod = {
    serviceAccountName: name,
    restartPolicy: 'Never',
    securityContext: podSecurity(scope),
    tolerations: [{ key: CONTROL_PLANE, operator: 'Exists', effect: 'NoSchedule' }],
    containers,
  };
  new Resource(scope, 'job', {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, namespace },
    spec: { activeDeadlineSeconds: 600, template: { spec: pod } },
  });
}
