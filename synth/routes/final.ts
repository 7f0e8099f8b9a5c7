// A cluster's routes once every object is final: ours, those of charts and manifests, and what patches made of them.
import { addTo, ensure, groupBy } from '../../base/collections';
import { isBuiltInGroup } from '../../base/kinds';
import { type Fields, fieldsAt, groupKindOf, groupOf, labelOf, type Manifest, textAt } from '../../base/manifest';
import type { Fault } from '../../base/problems';
import { getState } from '../../tree/state';
import { addItem, type ClusterModel, type Item, type ManualStep, MANUAL_STEPS } from '../model';
import type { Driver } from './driver';
import { classOf, type Entry, type Filter, type Reading, type ServicePort, type Serving } from './entries';
import { Hosts } from './hosts';
import { entriesOf, filtersIn, isRoute } from './read';
import { NAME_LABEL, ROUTING, type Routing, versionOf, WORKLOAD_KINDS } from './routing';
import { Classes, type Verdict } from './serving';
import { ROUTES } from './topics';

export class FinalRoutes {
  /** The route objects. */
  readonly items: Item[];
  readonly reading: Reading;
  private readonly byKind: Map<string, Item[]>;
  private readonly byManifest: Map<Manifest, Item>;
  private readonly routeConstructs: Set<unknown>;
  private readonly classes: Classes;
  private readonly driversByClass = new Map<string | undefined, Driver>();
  private readonly workloads = new Map<Driver | undefined, Manifest[]>();
  private readonly verdicts = new Map<Item, Verdict>();
  private readonly filters: Map<string, Filter>;
  private readonly entries = new Map<Manifest, readonly Entry[]>();
  private byLabel?: Map<string, Item>;
  private table?: Hosts;

  constructor(
    readonly cluster: ClusterModel,
    /** Applies the user's patches to an object that is added here. */
    private readonly patch: (added: Item) => void,
  ) {
    const all = cluster.items;
    this.byKind = groupBy(all, ({ manifest }) => groupKindOf(manifest));
    this.items = all.filter(({ manifest }) => isRoute(manifest));
    this.byManifest = new Map(this.items.map((item) => [item.manifest, item]));
    this.routeConstructs = new Set(cluster.declared(ROUTES).map(({ owner }) => owner));
    const manifests = all.map(({ manifest }) => manifest);
    this.classes = new Classes(manifests);
    this.filters = filtersIn(manifests);
    this.reading = { filters: this.filters, servingOf: (manifest) => this.servingOf(this.itemOf(manifest)) };
    for (const item of this.items.filter((each) => this.isOurs(each))) {
      const { driver } = this.routingOf(item);
      if (driver?.classController) this.driversByClass.set(classOf(item.manifest), driver);
    }
  }

  /** Whether a Route made it. */
  isOurs({ owner }: Item): boolean {
    return this.routeConstructs.has(owner.node.scope);
  }

  itemOf(manifest: Manifest): Item {
    return this.byManifest.get(manifest)!;
  }

  all(groupKind: string): readonly Item[] {
    return this.byKind.get(groupKind) ?? [];
  }

  named(kind: string, namespace: string | undefined, name: string | undefined): Item | undefined {
    this.byLabel ??= new Map(this.cluster.items.map((item) => [labelOf(item.manifest), item]));
    return this.byLabel.get([kind, namespace, name].filter(Boolean).join('/'));
  }

  service(namespace: string | undefined, name: string | undefined): Item | undefined {
    return this.named('Service', namespace, name);
  }

  /** Equal for Services that select the same pods, as a twin or a headless one does. */
  podsOf({ namespace, service }: ServicePort): string {
    const selector = fieldsAt(this.service(namespace, service)?.manifest.spec, 'selector');
    const labels = Object.entries(selector ?? {}).map(([key, value]) => `${key}=${String(value)}`);
    return `${namespace}/${labels.sort().join() || service}`;
  }

  /** Whether two entries may lead to the same pods. */
  sharePods(first: Entry, second: Entry): boolean {
    return first.backends.some((a) => second.backends.some((b) => this.podsOf(a) === this.podsOf(b)));
  }

  /** The workloads of the controller that serves an object, as far as the program has them. */
  workloadsOf(item: Item): Manifest[] {
    const driver = this.servingOf(item)?.driver;
    if (!this.workloads.has(driver)) {
      const all = WORKLOAD_KINDS.flatMap((kind) => this.all(kind)).map(({ manifest }) => manifest);
      this.workloads.set(
        driver,
        all.filter(({ metadata }) => driver?.workloadNames?.includes(textAt(metadata.labels, NAME_LABEL) ?? '')),
      );
    }
    return this.workloads.get(driver)!;
  }

  versionOf(item: Item): string | undefined {
    return versionOf({ ...this.routingOf(item), ...this.servingOf(item) }, this.workloadsOf(item));
  }

  routingOf(item: Item): Routing {
    return getState(this.cluster.owner, ROUTING)!.of(item.owner);
  }

  verdictOn(item: Item): Verdict {
    return ensure(this.verdicts, item, () =>
      this.classes.judge(item.manifest, this.routingOf(item), this.driversByClass),
    );
  }

  servingOf(item: Item): Serving | undefined {
    return this.verdictOn(item).serving;
  }

  servedBy(driver: Driver): Item[] {
    return this.items.filter((item) => this.servingOf(item)?.driver === driver);
  }

  get hosts(): Hosts {
    return (this.table ??= new Hosts(
      this.items.map(({ manifest }) => manifest),
      this.reading,
      (manifest) => this.entriesOf({ manifest }),
    ));
  }

  entriesOf({ manifest }: Pick<Item, 'manifest'>): readonly Entry[] {
    return ensure(this.entries, manifest, () => entriesOf(manifest, this.reading));
  }

  /** Call after changing routes, so that they are read again. */
  changed(): void {
    this.table = undefined;
    this.entries.clear();
  }

  /** Adds an object that `user` needs, in its unit and its phase. */
  add(user: Item, apiVersion: string, kind: string, metadata: Manifest['metadata'], spec: Fields): Item {
    const manifest = { apiVersion, kind, metadata: { namespace: user.manifest.metadata.namespace, ...metadata }, spec };
    const item = addItem(user.unit, manifest, user.owner, user.traits);
    if (!isBuiltInGroup(groupOf(manifest))) this.cluster.apis.add(apiVersion);
    // A copy of an Ingress has had the patches of the original.
    if (kind !== user.manifest.kind) this.patch(item);
    this.byLabel?.set(labelOf(item.manifest), item);
    addTo(this.byKind, groupKindOf(manifest), item);
    for (const [key, filter] of filtersIn([item.manifest])) {
      this.filters.set(key, filter);
      this.entries.clear();
    }
    if (!isRoute(manifest)) return item;
    this.byManifest.set(item.manifest, item);
    this.items.push(item);
    return item;
  }

  report(item: Item, fault: Fault): void {
    this.cluster.reportOn(item, fault);
  }

  step(step: ManualStep): void {
    this.cluster.declare(MANUAL_STEPS, step);
  }

  assume(title: string, text: string): void {
    this.step({ when: 'assumed', title, text });
  }
}
