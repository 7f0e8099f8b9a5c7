import type { Construct } from 'constructs';
import { brand } from '../../base/brand';
import { type Fields, type Manifest, textAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import type { CatalogDocument } from '../../readers/olm/model';
import { PACKED } from '../../synth/images/packed';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { assumeController } from '../resources/assumed-apis';
import { SHELL_IMAGE } from '../resources/images';
import { PLACEMENT_PROPS, placementOf, type PlacementProps } from '../workloads/placement';
import { COMPUTE_RESOURCES, type ComputeResources, resourcesOf } from '../workloads/resources';
import { containerSecurity, podSecurity } from '../workloads/security';
import { unpackBundles } from './bundle-images';
import { loadContents } from './contents';
import { GLOBAL_NAMESPACES, OLM, OLM_API, placeIn } from './olm';
import { type Part, UNPACK_SCRIPT } from './parts';

export interface OperatorCatalogProps extends CommonProps, PlacementProps {
  /** Package manifests, one bundle, a folder of bundles, or a file-based catalog. */
  readonly path: string;
  /** @default - the id */
  readonly displayName?: string;
  /** @default - none */
  readonly publisher?: string;
  /**
   * Among catalogs that could meet a dependency, the highest wins.
   * @default 0
   */
  readonly priority?: number;
  /**
   * The namespace is OLM's global one, so that Subscriptions in every namespace can use the catalog.
   * @default - true in `olm` and `openshift-marketplace`
   */
  readonly global?: boolean;
  /** @default 'quay.io/operator-framework/opm:v1.73.0' */
  readonly image?: string;
  /**
   * An image with `sh`, `cat` and `gunzip`, which unpacks the catalog.
   * @default 'busybox:1.37.0-musl'
   */
  readonly shellImage?: string;
  /** @default - 10m of CPU and 64Mi requested, and at most 1Gi */
  readonly resources?: ComputeResources;
}

const SHAPE: is.Shape<OperatorCatalogProps> = {
  ...COMMON_PROPS,
  ...PLACEMENT_PROPS,
  path: is.required(is.text),
  displayName: is.text,
  publisher: is.text,
  priority: is.integer(-(2 ** 31)),
  global: is.flag,
  image: is.image,
  shellImage: is.image,
  resources: COMPUTE_RESOURCES,
};

const OPM_IMAGE = 'quay.io/operator-framework/opm:v1.73.0';
const OPM_USER = 1001;
const PORT = 50051;

/**
 * Serves operators to OLM from ConfigMaps, with no catalog image to build.
 * @example
 * const catalog = new OperatorCatalog(cluster, 'operators', { path: 'operators/etcd' });
 * new OperatorSubscription(cluster, 'etcd', { catalog });
 */
export class OperatorCatalog extends BuiltInComponent<OperatorCatalogProps> {
  /** `host:port` of the gRPC server, inside the cluster. */
  readonly address: string;
  /** Subscriptions in other namespaces can use it. */
  readonly global: boolean;
  /** @internal Set at synthesis, unless the catalog is unusable. */
  _documents?: readonly CatalogDocument[];
  private readonly serverName: string;

  constructor(scope: Construct, id: string, props: OperatorCatalogProps) {
    super(scope, id, props, SHAPE);
    // A Service's name must start with a letter.
    this.serverName = shorten(/^\d/.test(this.name) ? `server-${this.name}` : `${this.name}-server`);
    // Not every cluster's domain is cluster.local; a pod's search path supplies it.
    this.address = `${this.serverName}.${this.namespace}.svc:${PORT}`;
    this.global = this.props.global ?? GLOBAL_NAMESPACES.includes(this.namespace);
    if (!this.namespace) {
      const fix = 'set namespace, here or on the Chart';
      refuseProp(this, "the server's address needs a namespace", fix);
    }
    assumeController(this, OLM);
    inPass('expand', this, () => {
      const contents = this.props.path ? loadContents(this, this.props.path) : undefined;
      this._documents = contents?.documents;
      const server = this.addServer(contents?.parts.map((part) => this.addPart(part)) ?? []);
      this.addSource();
      declare(this, PACKED, {
        server,
        isInstalledBy: (manifest) => this.isSourceOf(manifest),
        unpack: () => unpackBundles(contents?.documents ?? [], (part) => this.nameOfPart(part)),
      });
    });
  }

  private get labels(): Record<string, string> {
    return { 'app.kubernetes.io/name': this.name, 'app.kubernetes.io/component': 'operator-catalog' };
  }

  private add(apiVersion: string, kind: string, name: string, body: Fields): Resource {
    const metadata = { name, namespace: this.namespace, labels: this.labels };
    return new Resource(this, `${kind}:${name}`, { apiVersion, kind, metadata, ...body });
  }

  /** The hash in the name is what rolls the server. */
  private nameOfPart({ label, hash }: Part): string {
    return `${shorten(`${this.name}-${label}`, 62 - hash.length)}-${hash}`;
  }

  private isSourceOf({ kind, spec }: Manifest): boolean {
    return (
      kind === 'Subscription' &&
      textAt(spec, 'source') === this.name &&
      textAt(spec, 'sourceNamespace') === this.namespace
    );
  }

  private addPart(part: Part): string {
    const [name, { key, bytes }] = [this.nameOfPart(part), part];
    this.add('v1', 'ConfigMap', name, {
      immutable: true,
      binaryData: { [key]: Buffer.from(bytes).toString('base64') },
    });
    return name;
  }

  private addServer(configMaps: readonly string[]): Resource {
    const { labels, serverName } = this;
    const deployment = this.add('apps/v1', 'Deployment', serverName, {
      spec: {
        replicas: 1,
        selector: { matchLabels: labels },
        // The old server answers until the new one does.
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
        template: { metadata: { labels }, spec: this.pod(configMaps) },
      },
    });
    this.add('v1', 'Service', serverName, {
      spec: { selector: labels, ports: [{ name: 'grpc', port: PORT, targetPort: 'grpc', protocol: 'TCP' }] },
    });
    // OLM's own namespaces deny traffic that no policy allows.
    this.add('networking.k8s.io/v1', 'NetworkPolicy', serverName, {
      spec: {
        podSelector: { matchLabels: labels },
        policyTypes: ['Ingress'],
        ingress: [{ ports: [{ port: PORT, protocol: 'TCP' }] }],
      },
    });
    return deployment;
  }

  private pod(configMaps: readonly string[]): Fields {
    const { image = OPM_IMAGE, shellImage = SHELL_IMAGE, resources } = this.props;
    const securityContext = containerSecurity({ readOnlyRoot: true });
    const probe = { grpc: { port: PORT }, timeoutSeconds: 5 };
    return {
      ...placementOf(this.props),
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      securityContext: podSecurity(this, { user: OPM_USER }),
      initContainers: [
        {
          name: 'unpack',
          image: shellImage,
          command: ['sh', '-c', UNPACK_SCRIPT],
          resources: resourcesOf(undefined),
          securityContext,
          volumeMounts: [
            { name: 'parts', mountPath: '/parts', readOnly: true },
            { name: 'catalog', mountPath: '/catalog' },
          ],
        },
      ],
      containers: [
        {
          name: 'opm',
          image,
          args: ['serve', '/catalog'],
          ports: [{ name: 'grpc', containerPort: PORT, protocol: 'TCP' }],
          startupProbe: { ...probe, periodSeconds: 5, failureThreshold: 60 },
          readinessProbe: probe,
          livenessProbe: probe,
          resources: resourcesOf(resources),
          securityContext,
          // It never sees the ConfigMaps' volume, whose hidden folders would make it load each file twice.
          volumeMounts: [
            { name: 'catalog', mountPath: '/catalog', readOnly: true },
            { name: 'cache', mountPath: '/tmp' },
          ],
        },
      ],
      volumes: [
        { name: 'parts', projected: { sources: configMaps.map((name) => ({ configMap: { name } })) } },
        { name: 'catalog', emptyDir: {} },
        { name: 'cache', emptyDir: {} },
      ],
    };
  }

  private addSource(): void {
    const { displayName = this.name, publisher, priority } = this.props;
    const spec = { sourceType: 'grpc', address: this.address, displayName, publisher, priority: priority || undefined };
    placeIn('after', this.add(OLM_API, 'CatalogSource', this.name, { spec }), this);
  }
}

brand(OperatorCatalog, 'OperatorCatalog');
