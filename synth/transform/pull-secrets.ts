import type { IConstruct } from 'constructs';
import { type Fields, listAt, textAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import { containersOf, podSpecOf } from '../../base/pods';
import { inlineCode } from '../../base/text';
import { EXISTING } from '../check/settings';
import { unpackedIn } from '../images/packed';
import { operatorPodsOf } from '../images/slots';
import { addItem, type ClusterModel, type Item, MANUAL_STEPS, type UnitModel } from '../model';
import { patchGenerated } from '../patch/apply';
import { type KnownRegistry, registriesOf, registryFinder } from '../registry/directory';
import { addNodeFiles } from '../registry/node-files';
import { checkRegistries, faultOfPull } from '../registry/rules';
import { pullSecretManifest } from '../registry/topic';

/** Holds the pull secrets of other clusters' registries. */
const PULL_SECRETS_UNIT = '_pull-secrets';

/** Gives each pod that pulls from a declared registry its pull secret, and its place in the order. */
export function addPullSecrets(cluster: ClusterModel): void {
  const registries = registriesOf(cluster);
  if (registries.length === 0) return;
  checkRegistries(cluster, registries);
  const find = registryFinder(cluster);
  const secrets = new PullSecrets(cluster, registries);
  const used = new Set<KnownRegistry>();
  for (const [item, spec] of podsIn(cluster)) {
    for (const image of imagesOf(spec)) {
      const matches = find(image);
      const [registry] = matches;
      if (!registry) continue;
      const fault = faultOfPull(cluster, item, image, matches);
      if (fault) {
        cluster.reportOn(item, fault);
      } else {
        secrets.give(item, spec, registry);
        used.add(registry);
      }
    }
  }
  for (const [secret, users] of secrets.copies) patchGenerated(cluster, secret, users);
  const own = registries.filter((registry) => registry.cluster === cluster).map(({ value }) => value);
  const foreign = [...used].filter((registry) => registry.cluster !== cluster).map(({ value }) => value);
  const access = [...foreign.flatMap((facts) => facts.remoteAccess), ...own.flatMap((facts) => facts.localAccess)];
  const setup = own.find((facts) => facts.localAccess.length > 0)?.nodeSetup ?? cluster.settings.nodeSetup;
  const nodePorts = own.flatMap(({ nodePort }) => nodePort ?? []);
  if (setup && access.length > 0) addNodeFiles(cluster, setup, access, nodePorts);
}

/** Each pod, and the object that has it run in its namespace. */
function* podsIn(cluster: ClusterModel): Generator<[Item, Fields]> {
  const [{ items }, unpacked] = [cluster, unpackedIn(cluster)];
  for (const item of items) {
    const spec = podSpecOf(item.manifest);
    if (spec) yield [item, spec];
    for (const { isInstalledBy, manifests } of unpacked) {
      if (isInstalledBy(item.manifest)) for (const inner of manifests.flatMap(operatorPodsOf)) yield [item, inner];
    }
  }
}

function imagesOf(spec: Fields): Set<string> {
  const mounted = listAt(spec, 'volumes').map((volume) => textAt(volume, 'image', 'reference'));
  const run = containersOf(spec).map((container) => textAt(container, 'image'));
  return new Set([...run, ...mounted].filter((image) => image !== undefined));
}

function assumeSecret(cluster: ClusterModel, name: string, namespace: string): void {
  cluster.declare(EXISTING, { kind: 'Secret', name, namespace });
  cluster.declare(MANUAL_STEPS, {
    when: 'assumed',
    title: `A pull secret in ${namespace}`,
    text: `Pods in the namespace ${inlineCode(namespace)} pull with the Secret ${inlineCode(name)}, which you provide.`,
  });
}

class PullSecrets {
  /** The core objects that bear on a pull, by `Kind/namespace/name`. */
  private readonly objects = new Map<string, Item>();
  /** The Secrets that this step made, and the constructs whose pods use each. */
  readonly copies = new Map<Item, IConstruct[]>();
  private foreignHome?: UnitModel;

  constructor(
    private readonly cluster: ClusterModel,
    private readonly registries: readonly KnownRegistry[],
  ) {
    for (const item of cluster.items) {
      const { apiVersion, kind, metadata } = item.manifest;
      const matters = apiVersion === 'v1' && (kind === 'Secret' || kind === 'Namespace' || kind === 'ServiceAccount');
      if (matters) this.objects.set(`${kind}/${metadata.namespace ?? ''}/${metadata.name}`, item);
    }
  }

  give({ manifest, unit, owner }: Item, spec: Fields, registry: KnownRegistry): void {
    const namespace = manifest.metadata.namespace ?? '';
    const name = this.nameOf(registry);
    const secret = this.objects.get(`Secret/${namespace}/${name}`) ?? this.create(registry, namespace, name);
    if (secret) this.copies.get(secret)?.push(owner);
    const local = registry.cluster === this.cluster ? registry.unit : undefined;
    for (const earlier of [secret?.unit, local]) if (earlier && earlier !== unit) unit.dependsOn.add(earlier);
    const listed = this.secretsInEffect(spec, namespace);
    if (!listed.some((entry) => entry.name === name)) spec.imagePullSecrets = [...listed, { name }];
  }

  /** A pod that names a pull secret no longer gets those of its ServiceAccount, so it must name them too. */
  private secretsInEffect(spec: Fields, namespace: string): Fields[] {
    const own = listAt(spec, 'imagePullSecrets');
    if (own.length > 0) return own;
    const account = this.objects.get(`ServiceAccount/${namespace}/${textAt(spec, 'serviceAccountName') || 'default'}`);
    return listAt(account?.manifest, 'imagePullSecrets').map((entry) => ({ ...entry }));
  }

  /** Another cluster's registry is told apart from one of the same name by its cluster. */
  private nameOf({ value, cluster }: KnownRegistry): string {
    const { name, dockerConfig } = value.pullSecret;
    if (cluster === this.cluster || dockerConfig === undefined) return name;
    const isRival = (other: KnownRegistry): boolean =>
      other.cluster !== cluster && other.value.pullSecret.name === name;
    return this.registries.some(isRival) ? shorten(`${cluster.name}-${name}`, 253) : name;
  }

  private create(registry: KnownRegistry, namespace: string, name: string): Item | undefined {
    const { dockerConfig, pullOnly } = registry.value.pullSecret;
    if (dockerConfig === undefined) {
      assumeSecret(this.cluster, name, namespace);
      return undefined;
    }
    const manifest = pullSecretManifest(name, namespace, dockerConfig);
    const owner = registry.cluster === this.cluster ? registry.owner : this.cluster.owner;
    const item = addItem(this.homeOf(registry, namespace), manifest, owner, {
      oneOfMany: true,
      anyNamespace: pullOnly,
    });
    this.objects.set(`Secret/${namespace}/${name}`, item);
    this.copies.set(item, []);
    return item;
  }

  /**
   * The unit is chosen without regard to the consumers, so that they can come and go. One that defines the Namespace
   * must hold the Secret too: any other would have to come both before and after it.
   */
  private homeOf(registry: KnownRegistry, namespace: string): UnitModel {
    const { cluster } = this;
    const home = this.objects.get(`Namespace//${namespace}`)?.unit;
    const local = registry.cluster === cluster ? registry.unit : undefined;
    return home ?? local ?? (this.foreignHome ??= cluster.addUnit(PULL_SECRETS_UNIT, cluster.owner));
  }
}
