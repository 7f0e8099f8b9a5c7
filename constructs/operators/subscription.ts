import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { BROUGHT_CRDS } from '../../synth/check/settings';
import { MANUAL_STEPS, PROVIDED_APIS } from '../../synth/model';
import { someOf } from '../../synth/readiness/rule';
import { MANUAL_SUBSCRIPTION } from '../../synth/readiness/shipped';
import { attempt, report } from '../../tree/faults';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { assumeController } from '../resources/assumed-apis';
import { API_VERSION, readyWhen } from '../resources/readiness-rule';
import { OperatorCatalog } from './catalog';
import { registerInstall } from './installs';
import { GLOBAL_NAMESPACES, OLM, OLM_API } from './olm';
import { SHIPPED_GROUPS } from './operator-group';
import { resolveChoice, type Resolved } from './resolve';

/** A CatalogSource that the cluster already has. */
export interface ExistingCatalog {
  readonly name: string;
  readonly namespace: string;
  /**
   * The namespace is OLM's global one.
   * @default - true in `olm` and `openshift-marketplace`
   */
  readonly global?: boolean;
}

export interface OperatorSubscriptionProps extends CommonProps {
  /** A unit of its own takes the namespace of an `OperatorCatalog` that is not global. */
  readonly catalog: OperatorCatalog | ExistingCatalog;
  /** @default - the only package of an `OperatorCatalog`; the id for an existing catalog */
  readonly package?: string;
  /** @default - the package's default channel */
  readonly channel?: string;
  /**
   * The version to install first, from an `OperatorCatalog`. Only `Manual` approval keeps it from being upgraded.
   * @default - the channel's newest
   */
  readonly version?: string;
  /**
   * The same by the name of the ClusterServiceVersion, for any catalog.
   * @default - the channel's newest
   */
  readonly startingCsv?: string;
  /**
   * With `Manual`, a person approves the first install and each upgrade.
   * @default 'Automatic'
   */
  readonly approval?: 'Automatic' | 'Manual';
  /**
   * The namespaces that the operator watches.
   * @default - all if the operator supports that, or else its own
   */
  readonly targetNamespaces?: 'all' | readonly string[];
  /**
   * The namespace has an OperatorGroup from outside the platform, so none is made.
   * @default - true in `operators` and `openshift-operators`
   */
  readonly existingGroup?: boolean;
  /**
   * `group/version` of the APIs that the operator brings. Objects of these wait for it.
   * @default - those of the bundle in an `OperatorCatalog`; none for an existing catalog
   */
  readonly provides?: readonly string[];
  /**
   * The Subscription's `spec.config`: `env`, `resources`, `nodeSelector` and so on.
   * @default - none
   */
  readonly config?: Readonly<Record<string, unknown>>;
}

const SHAPE: is.Shape<OperatorSubscriptionProps> = {
  ...COMMON_PROPS,
  catalog: is.required(
    is.either(
      is.satisfying('an OperatorCatalog', (value) => value instanceof OperatorCatalog),
      {
        ...is.objectOf<ExistingCatalog>({
          name: is.required(is.objectName),
          namespace: is.required(is.dnsLabel),
          global: is.flag,
        }),
        accepts: (value) => is.fields.accepts(value) && !Construct.isConstruct(value),
      },
    ),
  ),
  package: is.text,
  channel: is.text,
  version: is.text,
  startingCsv: is.text,
  approval: is.oneOf(['Automatic', 'Manual']),
  targetNamespaces: is.either(is.oneOf(['all']), someOf(is.dnsLabel)),
  existingGroup: is.flag,
  provides: is.listOf(API_VERSION),
  config: is.fields,
};

/**
 * Installs an operator through OLM, with the one OperatorGroup that its namespace needs.
 * @example
 * new OperatorSubscription(cluster, 'cert-manager', {
 *   catalog: { name: 'community-operators', namespace: 'openshift-marketplace' },
 *   channel: 'stable',
 *   provides: ['cert-manager.io/v1'],
 * });
 */
export class OperatorSubscription extends BuiltInComponent<OperatorSubscriptionProps> {
  constructor(scope: Construct, id: string, props: OperatorSubscriptionProps) {
    super(scope, id, besideCatalog(scope, props), SHAPE);
    const { catalog, version, startingCsv } = this.props;
    if (version && startingCsv) this.refuse('both version and startingCsv are set', 'remove one of the two');
    const { namespace } = this;
    if (!namespace) this.refuse('its OperatorGroup needs a namespace', 'set namespace, here or on the Chart');
    if (!catalog || !namespace) return;
    if (catalog.namespace !== namespace && !(catalog.global ?? GLOBAL_NAMESPACES.includes(catalog.namespace))) {
      this.refuse(
        `it is in ${namespace}, but the catalog ${catalog.name} serves only ${catalog.namespace}`,
        "put both in one namespace, or the catalog in OLM's global one (olm, or openshift-marketplace)",
      );
    }
    if (catalog instanceof OperatorCatalog && Chart.of(catalog) !== Chart.of(this)) this.node.addDependency(catalog);
    assumeController(this, OLM);
    inPass('read', this, () => {
      const resolved = this.resolve(catalog);
      if (resolved) this.subscribe(catalog, resolved, namespace);
    });
  }

  private resolve(catalog: OperatorCatalog | ExistingCatalog): Resolved | undefined {
    const { version, channel, startingCsv, approval } = this.props;
    if (catalog instanceof OperatorCatalog) {
      const documents = catalog._documents;
      if (!documents) return undefined;
      return attempt(this, 'invalid-subscription', () => resolveChoice(documents, this.props, approval !== 'Manual'));
    }
    if (version) {
      this.refuse(
        'version cannot be looked up in an existing catalog',
        "set startingCsv, such as 'etcdoperator.v0.9.4'",
      );
    }
    return { package: this.props.package ?? this.name, channel, startingCsv, kinds: [] };
  }

  private subscribe(catalog: OperatorCatalog | ExistingCatalog, resolved: Resolved, namespace: string): void {
    const { approval = 'Automatic', config, provides = [], targetNamespaces } = this.props;
    const subscription = new Resource(this, 'subscription', {
      apiVersion: OLM_API,
      kind: 'Subscription',
      metadata: { name: this.name, namespace },
      spec: {
        name: resolved.package,
        source: catalog.name,
        sourceNamespace: catalog.namespace,
        channel: resolved.channel,
        startingCSV: resolved.startingCsv,
        installPlanApproval: approval,
        config,
      },
    });
    for (const api of [...provides, ...resolved.kinds.map((kind) => kind.api)]) declare(this, PROVIDED_APIS, api);
    for (const crd of resolved.crds ?? []) declare(this, BROUGHT_CRDS, crd);
    if (approval === 'Manual') {
      readyWhen(subscription, MANUAL_SUBSCRIPTION);
      this.askForApproval(namespace);
    }
    if (resolved.upgradesTo) {
      report(this, {
        rule: 'unpinned-operator',
        severity: 'warning',
        cause: `OLM will install ${resolved.startingCsv} and then upgrade it to ${resolved.upgradesTo}`,
        fix: "to stay on that version, take the newer ones out of the catalog, or set approval: 'Manual'",
      });
    }
    registerInstall({
      ...resolved,
      at: this,
      namespace,
      apis: provides,
      targets: targetNamespaces === 'all' ? [] : targetNamespaces && [...new Set(targetNamespaces)].sort(),
      existingGroup: this.props.existingGroup ?? SHIPPED_GROUPS.has(namespace),
    });
  }

  private askForApproval(namespace: string): void {
    const patch = ['--type', 'merge', '--patch', '{"spec":{"approved":true}}'];
    declare(this, MANUAL_STEPS, {
      when: 'after',
      title: `Approve the install of ${this.name}`,
      text: "OLM waits for a person to approve each InstallPlan. Put the plan's name in place of NAME.",
      commands: [
        ['kubectl', 'get', 'installplan', '--namespace', namespace],
        ['kubectl', 'patch', 'installplan', 'NAME', '--namespace', namespace, ...patch],
      ],
    });
  }

  private refuse(cause: string, fix: string): void {
    report(this, { rule: 'invalid-subscription', cause, fix });
  }
}

/** A catalog serves only its own namespace, so a Subscription that would get a new one goes there. */
function besideCatalog(scope: Construct, props: OperatorSubscriptionProps): OperatorSubscriptionProps {
  const catalog: unknown = props?.catalog;
  if (!(catalog instanceof OperatorCatalog) || catalog.global || props.namespace !== undefined) return props;
  return scope.node.scopes.some((outer) => Chart.isChart(outer)) ? props : { ...props, namespace: catalog.namespace };
}
