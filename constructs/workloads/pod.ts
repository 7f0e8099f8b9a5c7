import type { Construct } from 'constructs';
import { secondsOf } from '../../base/duration';
import { type Fields, fieldsAt, listAt, textAt, valueAt } from '../../base/manifest';
import { shorten, shortHash } from '../../base/names';
import { CONFIG_HASH, configHashOf } from '../../synth/workloads/restart';
import { clusterOf } from '../core/cluster';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { imagePullSecrets } from '../images/pull-secret';
import { addAccess } from './access';
import { metadataOf, type Subject } from './companions';
import { type Containers, type HelperProps, lifecycleOf, type ListenerProps, type SidecarProps } from './container';
import { Contents } from './contents';
import { Environment, envSourceOf } from './env';
import { isPlusPart, type PlusPart, renderPlus, use, type User } from './objects';
import { type Labels, placementOf } from './placement';
import type { PodProps } from './pod-props';
import { addPort, containerPortOf, entriesOf, type NamedPort, namedPorts } from './ports';
import { probesOf } from './probes';
import { checkMemoryLimit, givenResources, resourcesOf } from './resources';
import { containerSecurity, givenContainerSecurity, givenPodSecurity, podSecurity } from './security';
import {
  checkVolume,
  claimSpecOf,
  isShareable,
  type Mount,
  type Mounts,
  mountsOf,
  sourceOf,
  type Volume,
} from './volumes';

const SCRATCH = { name: 'slipway-tmp', mountPath: '/tmp' };
const FIRST_NATIVE_SIDECAR_MINOR = 29;

export interface PodOptions {
  /** The pod runs to an end, so its sidecars must stop with it. */
  readonly finishes?: boolean;
  /** Each replica gets claims of its own. */
  readonly claimsPerReplica?: boolean;
}

interface Built {
  readonly json: Fields;
  readonly env: Environment;
  readonly envFrom: readonly Fields[];
  readonly mounts: readonly Fields[];
}

/** Turns a pod's description into a template, and makes the objects that the pod needs. */
export class Pod {
  /** Of all containers, the main one's first. */
  readonly ports: NamedPort[] = [];
  readonly claimTemplates: Fields[] = [];
  /** Names of the volumes whose claims only one node can use. */
  readonly exclusiveVolumes: string[] = [];
  /** For the workload. */
  readonly metadata: { readonly labels?: Labels; readonly annotations?: Labels };
  readonly template: { readonly metadata?: Fields; readonly spec: Fields };
  private readonly volumes = new Map<string, Fields>();
  private readonly containerNames = new Set<string>();
  private readonly contents: Contents;
  private readonly main: Built;
  private readonly common: Fields;

  constructor(
    private readonly scope: User,
    private readonly subject: Subject,
    private readonly props: Partial<PodProps & ListenerProps>,
    private readonly options: PodOptions = {},
  ) {
    this.contents = new Contents(scope, subject);
    const { isBare } = subject;
    const labels = isBare ? subject.selector : this.checkedLabels();
    this.metadata = { labels: isBare ? props.labels : labels, annotations: props.annotations };
    const mounts = entriesOf(props.volumes).flatMap(([name, volume]) => this.addVolume(name, volume));
    const name = props.containerName ?? subject.name;
    this.containerNames.add(name);
    this.main = this.build(name, props, this.contents, [...mounts, ...this.ownMounts(name, props)]);
    const initContainers = this.helpers(props.initContainers);
    const sidecars = this.helpers(props.sidecars);
    const containers = [this.main.json];
    if (!options.finishes) containers.push(...sidecars);
    else if (sidecars.length > 0) initContainers.push(...this.asNative(sidecars));
    const listening = this.ports.map(({ port }) => port);
    this.common = {
      securityContext: isBare ? givenPodSecurity(props) : podSecurity(scope, props, listening),
      hostNetwork: props.hostNetwork,
      // On the node's network, the cluster's names would not resolve.
      dnsPolicy: props.hostNetwork && !isBare ? 'ClusterFirstWithHostNet' : undefined,
      // Variables such as REDIS_PORT=tcp://... would be taken for the app's own settings.
      enableServiceLinks: isBare ? undefined : false,
      terminationGracePeriodSeconds: secondsOf(props.gracePeriod),
      ...placementOf(props),
      ...addAccess(scope, subject, props),
    };
    const podLabels = isBare && options.finishes ? undefined : labels;
    const all = props.podLabels ? { ...props.podLabels, ...podLabels } : podLabels;
    this.template = this.templateOf(all, initContainers, containers, [this.contents]);
  }

  get mainName(): string {
    return String(this.main.json.name);
  }

  /** Changes when the main container's image does. */
  get release(): string {
    return shortHash(String(this.props.image));
  }

  /** The template of a job that goes with this pod. It gets no claim unasked, since the old pod still holds it. */
  jobTemplate(scope: Construct, subject: Subject, name: string, props: HelperProps): Pod['template'] {
    const contents = new Contents(scope, subject, 'slipway-job');
    const hasNoClaim = ({ name }: Fields): boolean => !this.isClaim(String(name));
    const { json } = this.helper(name, props, contents, this.main.mounts.filter(hasNoClaim));
    for (const volume of mountsOf(props.mounts).map((mount) => mount.name)) {
      if (!this.claimTemplates.some((claim) => textAt(claim, 'metadata', 'name') === volume)) continue;
      refuseProp(
        this.scope,
        `the job ${name} mounts ${volume}, of which each replica has its own`,
        'use an init container',
      );
    }
    return this.templateOf(subject.selector, [], [json], [this.contents, contents]);
  }

  private templateOf(
    labels: Labels | undefined,
    init: Fields[],
    containers: Fields[],
    contents: Contents[],
  ): Pod['template'] {
    const mounted = new Set(
      [...init, ...containers].flatMap((one) => listAt(one, 'volumeMounts').map(({ name }) => name)),
    );
    const known = [
      [SCRATCH.name, { emptyDir: {} }] as const,
      ...this.volumes,
      ...contents.flatMap((one) => [...one.volumes]),
    ];
    const volumes = known
      .filter(([name]) => mounted.has(name) || (this.subject.isBare && contents.length === 1 && this.volumes.has(name)))
      .map(([name, source]) => Object.assign({}, source, { name }));
    const configs = contents.flatMap(({ config }) => (config ? [config] : []));
    const { podAnnotations, pullSecrets = [] } = this.props;
    const annotations =
      configs.length > 0 ? { ...podAnnotations, [CONFIG_HASH]: configHashOf(configs) } : podAnnotations;
    const named = pullSecrets.map((secret) => use(this.scope, secret));
    const images = (): string[] => [...init, ...containers].map(({ image }) => String(image));
    return {
      metadata: (labels ?? annotations) && { labels, annotations },
      spec: {
        imagePullSecrets: imagePullSecrets(this.scope, named, images),
        initContainers: init.length > 0 ? init : undefined,
        containers,
        volumes: volumes.length > 0 ? volumes : undefined,
        ...this.common,
      },
    };
  }

  private addVolume(name: string, volume: Volume): Fields[] {
    const { scope, subject } = this;
    checkVolume(scope, name, volume);
    // Data that was meant for it would go to the container's own disk.
    if (!volume.path && !subject.isBare && !this.isInMounts(name))
      refuseProp(
        this.scope,
        `volumes.${name}.path is missing`,
        'set it to where the container sees the volume, or name it in mounts',
      );
    if (volume.size === undefined) {
      this.volumes.set(name, sourceOf(scope, volume));
    } else if (this.options.claimsPerReplica) {
      // With these two, the template equals what the API server stores, and Argo CD sees no drift.
      const head = subject.isBare ? {} : { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
      this.claimTemplates.push({ ...head, metadata: { name }, spec: claimSpecOf(scope, volume, subject.isBare) });
    } else {
      const claim = new Resource(scope, `claim-${name}`, {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: metadataOf(subject, volume.claimName ?? shorten(`${subject.name}-${name}`)),
        spec: claimSpecOf(scope, volume, subject.isBare),
      });
      this.volumes.set(name, { persistentVolumeClaim: { claimName: claim.name } });
    }
    if (this.volumes.get(name)?.persistentVolumeClaim && !isShareable(volume)) this.exclusiveVolumes.push(name);
    return volume.path ? [{ name, mountPath: volume.path, subPath: volume.subPath, readOnly: volume.readOnly }] : [];
  }

  private isInMounts(volume: string): boolean {
    const helpers = ['initContainers', 'sidecars', 'before', 'after'].flatMap((key) =>
      Object.values(fieldsAt(this.props, key) ?? {}),
    );
    return [this.props, ...helpers].some((each) =>
      mountsOf(valueAt(each, 'mounts') as Mounts).some(({ name }) => name === volume),
    );
  }

  private isClaim(name: string): boolean {
    const isTemplate = this.props.volumes?.[name]?.size !== undefined;
    return isTemplate || this.volumes.get(name)?.persistentVolumeClaim !== undefined;
  }

  private helpers(given: Containers<SidecarProps> | undefined): Fields[] {
    return entriesOf(given)
      .filter(([name]) => this.reserveName(name))
      .map(([name, props]) =>
        isPlusPart(props) ? this.adopt(name, props) : this.helper(name, props, this.contents, this.main.mounts).json,
      );
  }

  private ownMounts(container: string, { mounts }: SidecarProps): Mount[] {
    return mountsOf(mounts).filter(({ name }) => {
      if (this.props.volumes?.[name]) return true;
      refuseProp(
        this.scope,
        `${container} mounts '${name}', which is not in volumes`,
        'add it to volumes, or correct the name',
      );
      return false;
    });
  }

  private helper(name: string, props: SidecarProps, contents: Contents, inheritable: readonly Fields[]): Built {
    const own = this.ownMounts(name, props);
    if (props.image !== undefined) return this.build(name, props, contents, own);
    const { image, workingDir, resources, imagePullPolicy, readOnlyRoot } = this.props;
    const given = Object.fromEntries(entriesOf<unknown>({ ...props }));
    const merged = { workingDir, resources, imagePullPolicy, readOnlyRoot, ...given, image };
    const taken = new Set<unknown>([...own.map(({ mountPath }) => mountPath), ...Object.keys(props.files ?? {})]);
    const mounts = [...inheritable.filter(({ mountPath }) => !taken.has(mountPath)), ...own];
    return this.build(name, merged, contents, mounts, this.main);
  }

  private build(name: string, props: SidecarProps, contents: Contents, volumes: Fields[], base?: Built): Built {
    const { scope } = this;
    const { isBare } = this.subject;
    const envFrom = [...(base?.envFrom ?? []), ...(props.envFrom ?? []).map((source) => envSourceOf(scope, source))];
    const env = new Environment(scope, contents, props.env, envFrom.length > 0);
    if (base) env.inherit(base.env);
    const byPath = new Map<string, Fields>();
    const files = entriesOf(props.files).map(([path, content]) => contents.addFile(path, content));
    for (const mount of [...volumes, ...files]) {
      const path = String(mount.mountPath);
      if (byPath.has(path))
        refuseProp(this.scope, `${name} has two volumes or files at ${path}`, 'give each its own path');
      byPath.set(path, mount);
    }
    const mounts = [...byPath.values()];
    // Small images have no /tmp, and a user other than root cannot make one.
    const volumeMounts = isBare || byPath.has(SCRATCH.mountPath) ? mounts : [SCRATCH, ...mounts];
    const ports = namedPorts(props.ports).filter((port) => addPort(scope, this.ports, port));
    const resources = isBare ? givenResources(props.resources) : resourcesOf(props.resources);
    if (resources) checkMemoryLimit(scope, resources);
    const json = {
      name,
      image: props.image ?? 'missing',
      imagePullPolicy: props.imagePullPolicy,
      command: props.command?.map((word) => env.expandable(word)),
      args: props.args?.map((word) => env.expandable(word)),
      workingDir: props.workingDir,
      env: env.toJson(),
      envFrom: envFrom.length > 0 ? envFrom : undefined,
      ports: ports.length > 0 ? ports.map(containerPortOf) : undefined,
      lifecycle: lifecycleOf(props),
      resources,
      securityContext: isBare ? givenContainerSecurity(props) : containerSecurity(props),
      volumeMounts: volumeMounts.length > 0 ? volumeMounts : undefined,
      ...probesOf(scope, props, ports, isBare),
    };
    return { json, env, envFrom, mounts };
  }

  /** A cdk8s-plus container stays as it is, but for its name and what `restricted` demands. */
  private adopt(name: string, container: PlusPart): Fields {
    const json = renderPlus('Container', container);
    for (const { volume } of listAt(container, 'mounts')) {
      if (!isPlusPart(volume)) continue;
      const source = renderPlus('Volume', volume);
      const key = String(source.name);
      if (!this.volumes.has(key)) this.volumes.set(key, source);
      if (source.persistentVolumeClaim && !this.props.volumes?.[key]) this.exclusiveVolumes.push(key);
    }
    for (const { name, containerPort, protocol } of listAt(json, 'ports')) {
      const port = Number(containerPort);
      const options = { port, servicePort: port, protocol: protocol as NamedPort['protocol'] };
      addPort(this.scope, this.ports, { name: typeof name === 'string' ? name : `port-${port}`, ...options });
    }
    const env = listAt(json, 'env').map(({ name, ...value }) => [String(name), { valueFrom: undefined, ...value }]);
    return {
      ...json,
      name,
      env: new Environment(this.scope, this.contents, Object.fromEntries(env)).toJson(),
      securityContext: { ...containerSecurity(), ...fieldsAt(json, 'securityContext') },
    };
  }

  private asNative(sidecars: readonly Fields[]): Fields[] {
    const version = clusterOf(this.scope)?._settings.kubeVersion;
    if (version && Number(version.split('.')[1]) < FIRST_NATIVE_SIDECAR_MINOR) {
      const cause = `on Kubernetes ${version}, a sidecar would keep the job from ending`;
      refuseProp(this.scope, cause, `remove sidecars, or use Kubernetes 1.${FIRST_NATIVE_SIDECAR_MINOR} or later`);
    }
    return sidecars.map((sidecar) => ({ ...sidecar, restartPolicy: 'Always' }));
  }

  private checkedLabels(): Labels {
    const { labels } = this.props;
    const { selector } = this.subject;
    for (const [key, value] of entriesOf(labels)) {
      if (!Object.hasOwn(selector, key) || selector[key] === value) continue;
      refuseProp(this.scope, `labels.${key} differs from the selector's '${selector[key]}'`, 'remove the label');
    }
    return labels ? { ...labels, ...selector } : selector;
  }

  private reserveName(name: string): boolean {
    const isTaken = this.containerNames.has(name);
    if (isTaken)
      refuseProp(
        this.scope,
        `two containers are named ${name}`,
        'rename one; the main container is named by containerName, or the id',
      );
    this.containerNames.add(name);
    return !isTaken;
  }
}
