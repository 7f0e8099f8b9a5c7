import { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { type Fields, groupKindOf, valueAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import { EXISTING } from '../../synth/check/settings';
import { gitOpsDriver } from '../../synth/gitops/drivers';
import { MANUAL_STEPS } from '../../synth/model';
import { READINESS } from '../../synth/readiness/rule';
import { SHIPPED } from '../../synth/readiness/shipped';
import { pullSecretManifest } from '../../synth/registry/topic';
import { hasReference } from '../../synth/secrets/references';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { inheritedProp } from '../core/inherited';
import { refuseProp, refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { assumeController } from '../resources/assumed-apis';
import { Credential } from '../secrets/credential';
import { AGENT_CLUSTER_PROPS, type AgentClusterProps } from './agent-cluster-props';
import {
  AGENT_API,
  AGENT_GROUP,
  BARE_METAL,
  HIVE_API,
  INFRA_ENV_LABEL,
  INSTALL_API,
  INSTALL_TYPE,
  INSTALLER,
} from './apis';
import { addHost } from './host';
import { checkNetworks, NETWORK_PROPS, type Networks, planNetworks } from './networks';
import { planTopology, type Topology } from './topology';

/** Where a controller will put something that cannot be known at synthesis. */
export interface ResultLocation {
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  /** For `kubectl get --output jsonpath=`. */
  readonly jsonPath: string;
}

/**
 * An OpenShift cluster that the assisted installer on this one, the hub, installs on bare metal.
 * @example
 * new AgentCluster(hub, 'edge-1', {
 *   baseDomain: 'example.com',
 *   releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.18.1-x86_64',
 *   machineNetworks: ['192.0.2.0/24'],
 *   hosts: [{ name: 'node-1', macAddress: '02:00:00:00:00:01', bmc: { address: 'ipmi://192.0.2.101', username: 'admin' } }],
 * });
 */
export class AgentCluster extends BuiltInComponent<AgentClusterProps> {
  /** Where the URL of the discovery ISO will appear. */
  readonly isoUrl: ResultLocation;
  /** Where the admin's kubeconfig will appear, in base64. */
  readonly kubeconfig: ResultLocation;
  /** Labels that the cluster's Agents will have. */
  readonly agentSelector: Readonly<Record<string, string>>;

  constructor(scope: Construct, id: string, props: AgentClusterProps) {
    super(scope, id, props, AGENT_CLUSTER_PROPS);
    const { name, namespace } = this;
    const { hosts = [], lateBinding = false, protect = true } = this.props;
    this.isoUrl = { kind: 'InfraEnv', namespace, name, jsonPath: '{.status.isoDownloadURL}' };
    this.kubeconfig = { kind: 'Secret', namespace, name: `${name}-admin-kubeconfig`, jsonPath: '{.data.kubeconfig}' };
    this.agentSelector = { [INFRA_ENV_LABEL]: name };
    setTraits(this, { protect });
    assumeController(this, INSTALLER);
    if (hosts.some(({ bmc }) => bmc)) assumeController(this, BARE_METAL);
    if (!namespace)
      refuseProp(this, 'its objects refer to each other by namespace', 'set namespace, here or on the Chart');

    // A prop that was refused is absent here. Checks that read it would only add false faults.
    const isSound = (keys: readonly string[]): boolean =>
      keys.every((key) => valueAt(props, key) === valueAt(this.props, key));
    const topology = isSound(['hosts', 'controlPlaneCount', 'workerCount', 'dayTwo'])
      ? planTopology(this.props, refusing(this, 'invalid-topology'))
      : undefined;
    const nodes = topology && topology.controlPlane + topology.workers;
    const networks = nodes && isSound(Object.keys(NETWORK_PROPS)) ? planNetworks(this.props, nodes) : undefined;
    if (nodes && networks) checkNetworks(networks, this.props, nodes, refusing(this, 'invalid-network'));

    const [pullSecretRef, proxy] = [{ name: this.addPullSecret() }, this.proxy()];
    this.addInfraEnv(pullSecretRef, proxy);
    const imageSet = this.addImageSet(props);
    if (topology && networks && imageSet && this.props.baseDomain) {
      const deployment = this.addDeployment(pullSecretRef, protect);
      this.holdIfAsked(deployment, this.addInstall(imageSet, topology, networks, proxy));
    }
    for (const host of hosts) addHost({ at: this, name, namespace, lateBinding, networks }, host);
    if (hosts.length === 0 || hosts.some(({ bmc }) => !bmc)) this.askToBoot();
  }

  private add(apiVersion: string, kind: string, spec: Fields, annotations?: Record<string, string>): Resource {
    const metadata = { name: this.name, namespace: this.namespace, annotations };
    return new Resource(this, kind, { apiVersion, kind, metadata, spec });
  }

  private addPullSecret(): string {
    const { pullSecret } = this.props;
    if (typeof pullSecret === 'string' && !hasReference(pullSecret)) {
      declare(this, EXISTING, { kind: 'Secret', name: pullSecret, namespace: this.namespace });
      return pullSecret;
    }
    const name = shorten(`${this.name}-pull-secret`);
    const config = pullSecret ?? new Credential(this, shorten(`${this._id}-pull-secret`), { given: true });
    new Resource(this, 'Secret', pullSecretManifest(name, this.namespace, String(config)));
    return name;
  }

  private proxy(): Fields | undefined {
    const { proxy } = this.props;
    const hasLogin = [proxy?.httpProxy, proxy?.httpsProxy].some((url) => url && /^\w+:\/\/[^/]*@/.test(url));
    if (hasLogin && inheritedProp(this, 'allowPlainSecrets') !== true) {
      const fix =
        'let the proxy admit the hosts without one, or set allowPlainSecrets: true; the installer takes no Secret for it';
      refusing(this, 'plain-secret')("the proxy's URL holds a login, which would be written in the clear", fix);
    }
    return proxy && { ...proxy, noProxy: proxy.noProxy?.join(',') || undefined };
  }

  private addImageSet(given: AgentClusterProps | undefined): string | undefined {
    const { releaseImage, imageSet } = this.props;
    if ((given?.releaseImage === undefined) === (given?.imageSet === undefined)) {
      const cause =
        given?.imageSet === undefined ? 'releaseImage is missing' : 'both releaseImage and imageSet are set';
      refuseProp(this, cause, 'set releaseImage, or name an existing ClusterImageSet in imageSet');
    }
    if (!releaseImage) return imageSet;
    // It has no namespace, so its name keeps apart the clusters of one id in two.
    const name = this.namespace === this.name ? this.name : `${this.namespace}.${this.name}`;
    const kind = 'ClusterImageSet';
    new Resource(this, kind, { apiVersion: HIVE_API, kind, metadata: { name }, spec: { releaseImage } });
    return name;
  }

  private addInfraEnv(pullSecretRef: Fields, proxy: Fields | undefined): void {
    const { name, namespace, props } = this;
    this.add(AGENT_API, 'InfraEnv', {
      pullSecretRef,
      proxy,
      clusterRef: props.lateBinding ? undefined : { name, namespace },
      sshAuthorizedKey: this.sshKeys,
      ignitionConfigOverride: props.ignitionOverride && JSON.stringify(props.ignitionOverride),
      nmStateConfigLabelSelector: { matchLabels: this.agentSelector },
      agentLabels: props.agentLabels,
      agentApproval: props.autoApprove ? { autoApprove: true } : undefined,
      cpuArchitecture: props.cpuArchitecture,
      additionalNTPSources: props.ntpSources,
    });
  }

  private get sshKeys(): string | undefined {
    return this.props.sshPublicKey?.trim().replaceAll('\r', '');
  }

  private addDeployment(pullSecretRef: Fields, protect: boolean): Resource {
    return this.add(HIVE_API, 'ClusterDeployment', {
      clusterName: this.name,
      baseDomain: this.props.baseDomain,
      pullSecretRef,
      platform: { agentBareMetal: { agentSelector: {} } },
      clusterInstallRef: { ...INSTALL_TYPE, name: this.name },
      // Even a delete by hand then leaves the hosts as they are.
      preserveOnDelete: protect || undefined,
    });
  }

  private addInstall(imageSet: string, topology: Topology, networks: Networks, proxy: Fields | undefined): Resource {
    const {
      installConfigOverrides: overrides,
      holdInstallation,
      networkType,
      machineNetworks,
      apiVips,
      ingressVips,
    } = this.props;
    const spec = {
      clusterDeploymentRef: { name: this.name },
      imageSetRef: { name: imageSet },
      provisionRequirements: { controlPlaneAgents: topology.controlPlane, workerAgents: topology.workers },
      networking: {
        networkType,
        userManagedNetworking: networks.userManaged,
        machineNetwork: machineNetworks?.map((cidr) => ({ cidr })),
        clusterNetwork: networks.clusterNetworks.map(({ text, hostPrefix }) => ({ cidr: text, hostPrefix })),
        serviceNetwork: networks.serviceNetworks.map(({ text }) => text),
      },
      // Older installers read only the single ones.
      apiVIP: apiVips?.[0],
      apiVIPs: apiVips,
      ingressVIP: ingressVips?.[0],
      ingressVIPs: ingressVips,
      sshPublicKey: this.sshKeys,
      proxy,
      holdInstallation: holdInstallation || undefined,
    };
    if (overrides?.pullSecret !== undefined) {
      const cause = 'installConfigOverrides holds a pullSecret, which would be written in the clear, in an annotation';
      refusing(this, 'plain-secret')(cause, 'remove it, and use the pullSecret prop');
    }
    const annotations = overrides && { [`${AGENT_GROUP}/install-config-overrides`]: JSON.stringify(overrides) };
    return this.add(INSTALL_API, INSTALL_TYPE.kind, spec, annotations);
  }

  /** A held install never gets ready, and Flux would wait for hours before it took the commit that releases it. */
  private holdIfAsked(...resources: readonly Resource[]): void {
    // Argo CD takes that commit at once, and would start the dependents when the time is up.
    if (!this.props.holdInstallation || gitOpsDriver(clusterOf(this)?._settings).takesCommitsWhileWaiting) return;
    for (const resource of resources) {
      const readiness = { ...SHIPPED.get(groupKindOf(resource))!, timeout: Duration.minutes(1) };
      declare(resource, READINESS, { readiness });
    }
  }

  private askToBoot(): void {
    const { name, namespace = '', props } = this;
    const spec = {
      approved: props.autoApprove ? undefined : true,
      clusterDeploymentName: props.lateBinding ? { name, namespace } : undefined,
    };
    const roles =
      props.hosts?.filter(({ bmc, role }) => !bmc && role).map((host) => `${host.name} is a ${host.role}`) ?? [];
    const patches = JSON.stringify(spec) === '{}' ? [] : [JSON.stringify({ spec })];
    const sentences = [
      'Boot each from the ISO whose URL the first command prints. It then shows up as an Agent.',
      patches.length > 0 ? "Admit it with the last command, with the Agent's name in place of NAME." : '',
      roles.length > 0 ? `Set each Agent's \`spec.role\`: ${roles.join(', ')}.` : '',
    ];
    const [agents, where] = [`agents.${AGENT_GROUP}`, ['--namespace', namespace]];
    declare(this, MANUAL_STEPS, {
      when: 'after',
      title: `Boot the hosts of ${name} that have no BMC`,
      text: sentences.filter(Boolean).join(' '),
      commands: [
        ['kubectl', 'get', 'infraenv', name, ...where, '--output', `jsonpath=${this.isoUrl.jsonPath}`],
        ['kubectl', 'get', agents, ...where, '--selector', `${INFRA_ENV_LABEL}=${name}`],
        ...patches.map((patch) => ['kubectl', 'patch', agents, 'NAME', ...where, '--type', 'merge', '--patch', patch]),
      ],
    });
  }
}
