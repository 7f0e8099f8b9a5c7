import type { Construct } from 'constructs';
import { parseImage } from '../../base/image-reference';
import { pullSecretManifest, REGISTRIES, type RegistryFacts } from '../../synth/registry/topic';
import { dockerConfig } from '../../synth/secrets/references';
import { report } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { flavorOf } from '../core/inherited';
import { refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { registriesAround } from '../images/pull-secret';
import type { Credential } from '../secrets/credential';
import { type Address, addRoute, externalAddress, serverAddress, settleNodePort, wantedNodePort } from './address';
import { conflictsIn } from './conflicts';
import { addObject, namesOf } from './names';
import type { RegistryProps } from './props';
import { collectionOf } from './retention';
import { DEFAULT_USERNAME, usesHtpasswd } from './rights';
import { addAuthSecret, addPasswords, addPullLogins, assumeSecrets, type Login } from './secrets';
import { addServer } from './server';
import { addMainService, mainServiceSpec } from './services';
import { REGISTRY_PROPS } from './shape';

const IMAGE_NAME = is.required(
  is.textThat(
    "a lower-case name with a tag or a digest, such as 'shop:1.4.2'",
    (name) => parseImage(`example.com/${name}`) !== undefined,
  ),
);

function bucketOf(props: RegistryProps): RegistryFacts['bucket'] {
  const { s3 } = props;
  if (!s3) return undefined;
  const parts = [s3.endpoint && new URL(s3.endpoint).host, s3.bucket, ...(s3.rootDirectory ?? '').split('/')];
  return { address: parts.filter(Boolean).join('/'), collected: collectionOf(props) !== undefined };
}

/**
 * A private image registry, or the login to someone else's. Each pod that names an image on it gets its pull secret.
 * @example
 * const registry = new Registry(cluster, 'registry', { expose: true });
 * new WebApp(cluster, 'shop', { image: registry.image('shop:1.4.2'), port: 8080 });
 */
export class Registry extends BuiltInComponent<RegistryProps> {
  /** `host[:port]` in the names of its images. */
  readonly host: string;
  /** The host with its scheme. */
  readonly url: string;
  /** `host:port` at which the cluster's pods can push. Nodes cannot pull from it. */
  readonly internalHost: string;
  /** The default user. On an external registry, the user that pods pull as. */
  readonly username: string;
  /** Name of the pull secret in its own cluster. */
  readonly pullSecretName: string;
  /** Each user's password. It is empty with `existingSecrets`. */
  readonly passwords: ReadonlyMap<string, Credential>;
  /** What its pull secrets hold, if they can only pull. */
  private readonly pullLogin?: Login;
  /** Those that `image()` was asked for. */
  private readonly repositories: string[] = [];

  constructor(scope: Construct, id: string, props: RegistryProps = {}) {
    super(scope, id, props, REGISTRY_PROPS);
    const valid = this.props;
    const hasStore = clusterOf(this) !== undefined;
    for (const fault of conflictsIn(valid, props ?? {}, hasStore)) report(this, fault);
    const names = namesOf(this.name, valid);
    const external = valid.mode === 'external';
    const wanted = wantedNodePort(this, valid);
    // After a bad `expose`, the Service's name would make each consumer ask for one.
    const located = props?.expose && !valid.expose ? { host: `${this.name}.invalid`, ...valid } : valid;
    const service = external ? undefined : addMainService(this, names, wanted);
    const route = service && addRoute(this, located, service);
    const address = service ? serverAddress(this, located, names.service, route, wanted) : externalAddress(valid);
    this.host = address.host;
    this.url = address.url;
    this.internalHost = address.internalHost;
    this.username = valid.username ?? DEFAULT_USERNAME;
    this.pullSecretName = names.pullSecret;
    this.passwords = hasStore && !valid.existingSecrets?.pull ? addPasswords(this, valid, this.username) : new Map();
    assumeSecrets(this, valid);
    if (!external && this.passwords.size > 0) {
      const pullLogins = usesHtpasswd(valid) ? addPullLogins(this) : undefined;
      this.pullLogin = pullLogins?.current;
      addAuthSecret(this, names.authSecret, [...this.passwords, ...(pullLogins?.all ?? [])]);
    }
    if (!external) addServer(this, valid, names);
    this.addConnection(names.connection);
    settleNodePort(this, valid, (nodePort) => {
      if (nodePort === wanted) return this.publish(address, nodePort);
      service!.body.spec = mainServiceSpec(names);
      this.publish(serverAddress(this, located, names.service, route));
    });
  }

  /** The full name of an image on this registry, such as `img.example.com/shop:1.4.2` for `shop:1.4.2`. */
  image(name: string): string {
    const complain = refusing(this, 'invalid-image');
    const base = this.prefix ? `${this.host}/${this.prefix}` : this.host;
    const image = `${base}/${is.verify(IMAGE_NAME, name, 'the name given to image()', complain) ? name : 'invalid:0'}`;
    const repository = parseImage(image)?.repository;
    if (repository && !this.repositories.includes(repository)) this.repositories.push(repository);
    return image;
  }

  private get prefix(): string | undefined {
    return this.props.prefix === '*' ? undefined : this.props.prefix;
  }

  /** Makes the pull secret, unless someone else does, and tells the platform's pods where to find it. */
  private publish(address: Address, nodePort?: number): void {
    const [user, password] = this.pullLogin ?? [this.username, this.passwords.get(this.username)];
    const config = password && dockerConfig(address.hosts, user, password.value);
    const pullOnly = this.pullLogin !== undefined;
    if (config) {
      const secret = new Resource(this, 'secret:pull', pullSecretManifest(this.pullSecretName, this.namespace, config));
      setTraits(secret, { anyNamespace: pullOnly });
    }
    const facts: RegistryFacts = {
      ...address,
      prefix: this.prefix,
      repositories: this.props.mode === 'external' && !this.props.prefix ? this.repositories : undefined,
      external: this.props.mode === 'external',
      bucket: bucketOf(this.props),
      upstream: this.props.cache && new URL(this.props.cache.upstream).host,
      retention: this.props.retention !== undefined,
      nodePort,
      nodeSetup: flavorOf(this).nodeSetup,
      pullSecret: { name: this.pullSecretName, dockerConfig: config, pullOnly },
    };
    declare(this, REGISTRIES, facts);
    registriesAround(this).set(this, facts);
  }

  private addConnection(name: string): void {
    addObject(this, 'connection', 'ConfigMap', name, {
      data: {
        registry_host: this.host,
        registry_internal_host: this.internalHost,
        registry_url: this.url,
        // The user of an existing Secret is not known unless it is named.
        registry_username: this.passwords.size > 0 ? this.username : this.props.username,
        registry_pull_secret: this.pullSecretName,
      },
    });
  }
}
