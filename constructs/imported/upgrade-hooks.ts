// Git does not know an install from an upgrade, so an upgrade hook also runs in the first rollout. That rollout is
// ordered like an install that an upgrade to the same version follows, which every chart has to allow.
import type { Construct } from 'constructs';
import { runsOnce, surroundsPods } from '../../base/hooks';
import { type Fields, fieldsAt, listAt, type Manifest } from '../../base/manifest';
import { compareText, shorten } from '../../base/names';
import { namesUsed, podSpecOf, podTemplateOf } from '../../base/pods';
import { isHookFor, isUpgradeOnly, type Placed } from '../../readers/helm/hooks';
import { madeBy } from '../../synth/order/makers';
import { isCustom, startsPods } from '../../synth/order/references';
import { servicesNamedIn, textFinder } from '../../synth/workloads/mentions';
import { report } from '../../tree/faults';
import * as is from '../../tree/props';
import { OBJECT_SELECTOR, type ObjectSelector } from '../core/patch';
import type { Resource } from '../core/resource';
import { matching } from './importer';

export interface HookProps {
  /**
   * What is applied and ready before a job that is a `pre-upgrade` hook and no `pre-install` hook, since such a job
   * runs in the first install too. A workload brings its Services.
   * @default - the database that the job migrates, and the job that first sets it up
   */
  readonly preUpgradeNeeds?: readonly ObjectSelector[];
}

export const HOOK_PROPS: is.Shape<HookProps> = { preUpgradeNeeds: is.listOf(OBJECT_SELECTOR) };

interface Part extends Placed {
  readonly resource: Resource;
}

const PROP = 'preUpgradeNeeds';
/** The kinds by which operators make a database, whose Services and Secrets start with its name. */
const DATABASE_KIND = /Cluster$|sql$|DB$/i;

const nameOf = ({ manifest }: Placed): string => manifest.metadata.name;
const labelOf = (part: Placed): string => `${part.manifest.kind}/${nameOf(part)}`;
const containersOf = ({ manifest }: Placed): Fields[] => listAt(podSpecOf(manifest), 'containers');
const sharesImage = (a: Placed, b: Placed): boolean =>
  containersOf(a).some(({ image }) => containersOf(b).some((other) => other.image === image));
const says = (job: Placed, words: RegExp): boolean =>
  words.test([nameOf(job), ...containersOf(job).flatMap(({ command, args }) => [command, args])].join(' '));

export function orderUpgradeHooks(at: Construct, adopted: ReadonlyMap<Resource, Placed>, props: HookProps): void {
  const chosen = matching(at, PROP, props[PROP], [...adopted.keys()]);
  if (![...adopted.values()].some((placed) => placed.traits.phase && isUpgradeOnly(placed))) return;
  const parts = [...adopted].map(([resource, placed]): Part => ({ ...placed, manifest: resource.toJson(), resource }));
  const release = new Release(parts);
  const moved = new Set<Part>();
  for (const phase of ['before', 'after']) {
    const given = release.jobs.filter((job) => job.traits.phase === phase && !moved.has(job));
    const line = installsFirst(given).flatMap((job) => {
      if (phase === 'after' || !isUpgradeOnly(job)) return [job];
      const needs = chosen ? parts.filter(({ resource }) => chosen.has(resource)) : inferNeeds(at, release, job);
      const ahead = release.jobs.filter((one) => needs.includes(one) && !given.includes(one) && !moved.has(one));
      const others = needs.filter(({ manifest }) => !runsOnce(manifest));
      for (const user of others) follow(user, release.servicesOf(user));
      for (const user of [...ahead, job]) follow(user, others);
      for (const one of ahead) moved.add(one);
      return [...ahead, job];
    });
    if (line.every((job, index) => job === given[index])) continue;
    line.forEach((job, index) => {
      // A job does not refer to the hooks that give it its rights.
      const rights = parts.filter(
        ({ manifest, traits }) => surroundsPods(manifest) && traits.hook && traits.phase === job.traits.phase,
      );
      follow(job, [line[index - 1] ?? [], rights].flat());
    });
  }
}

function follow(user: Part, providers: readonly Part[]): void {
  for (const { resource } of providers) if (resource !== user.resource) user.resource.node.addDependency(resource);
}

/** Keeps Helm's order for an install and its order for an upgrade, so no job passes one that is a hook for both. */
function installsFirst(jobs: readonly Part[]): Part[] {
  const line: Part[] = [];
  const waiting: Part[] = [];
  for (const job of jobs) {
    if (isUpgradeOnly(job)) waiting.push(job);
    else line.push(...(isHookFor(job, 'upgrade') ? waiting.splice(0) : []), job);
  }
  return [...line, ...waiting];
}

/** What may go ahead of a pre-upgrade job. It is an error if the job uses what it may be meant to precede. */
function inferNeeds(at: Construct, release: Release, job: Part): Part[] {
  const own = release.workloads.filter((workload) => sharesImage(workload, job));
  const migrates = (one: Part): boolean => says(one, /migrat|schema/i);
  const servesApp = (own.length > 0 || migrates(job)) && !says(job, /backup|dump|snapshot/i);
  const isBacking = (one: Part): boolean =>
    (own.length > 0 || holdsData(one)) &&
    release.workloads.some((user) => user !== one && release.uses(user, one)) &&
    !release.reach(one).some((other) => own.includes(other));
  const used = release.workloads.filter((workload) => release.uses(job, workload));
  const backing = servesApp ? used.filter(isBacking) : [];
  // A job often has all the variables of its app, which name Services that it never calls.
  const isShared = (one: Part): boolean => servesApp && !holdsData(one) && own.some((app) => release.uses(app, one));

  // A job that is a post-install hook too can start from nothing. Another may need the schema of an install's job.
  const isForInstall = release.jobs.some(
    (one) => isHookFor(one, 'install') && nameOf(one) === shorten(`${nameOf(job)}-after`),
  );
  const peers = release.jobs.filter(
    (one) => !isForInstall && one.traits.phase !== 'before' && !isUpgradeOnly(one) && sharesImage(one, job),
  );
  const setups = peers.filter((one) => migrates(job) && migrates(one));
  const isFirstSetup = (one: Part): boolean =>
    one.events.length > 0 ? !isHookFor(one, 'upgrade') : says(one, /init|bootstrap|install/i);

  const needs = [...backing.flatMap((one) => release.reach(one)), ...setups.filter(isFirstSetup)];
  const doubts = [...used.filter((one) => !isShared(one)), ...setups].filter((one) => !needs.includes(one));
  const { source } = job.traits;
  if (doubts.length > 0) {
    const selectors = [...new Set([...needs, ...doubts])].map(
      (one) => `{ kind: '${one.manifest.kind}', name: '${nameOf(one)}' }`,
    );
    const cause = `${labelOf(job)} is a pre-upgrade hook that seems to need ${doubts.map(labelOf).join(' and ')}, which a first install makes only after it. Git does not know an install from an upgrade, so one order must serve both`;
    const fix = `set ${PROP}: [${selectors.join(', ')}] to apply those before the job, in an upgrade too. Or set ${PROP}: [] to run the job first, if the release is installed or the job passes without them`;
    report(at, { rule: 'upgrade-hook-order', cause, fix, source });
  } else if (needs.length === 0 && !isForInstall) {
    const cause = `${labelOf(job)} is a pre-upgrade hook that names no workload of the release, so it runs first in an install too`;
    const fix = `list what it needs in ${PROP}, or set that to []`;
    report(at, { rule: 'upgrade-hook', severity: 'warning', cause, fix, source });
  }
  return needs;
}

function holdsData({ manifest }: Part): boolean {
  const pod = podSpecOf(manifest);
  return !pod || manifest.kind === 'StatefulSet' || namesUsed(pod, 'PersistentVolumeClaim').length > 0;
}

/** The objects of one chart, and which of them use which. */
class Release {
  /** In Helm's order, those that are no hooks first. */
  readonly jobs: readonly Part[];
  /** Those of the main phase that keep running, and what stands for one elsewhere. */
  readonly workloads: readonly Part[];
  private readonly services: readonly Part[];
  private readonly textsOf: (workload: Manifest) => string[];

  constructor(parts: readonly Part[]) {
    const weightOf = ({ traits }: Part): number => traits.weight ?? Number.MIN_SAFE_INTEGER;
    this.jobs = parts
      .filter(({ manifest }) => runsOnce(manifest))
      .sort((a, b) => weightOf(a) - weightOf(b) || compareText(nameOf(a), nameOf(b)));
    const lasts = (manifest: Manifest): boolean =>
      (startsPods(manifest) && !runsOnce(manifest)) ||
      (isCustom(manifest) && DATABASE_KIND.test(manifest.kind)) ||
      (manifest.kind === 'Service' && !fieldsAt(manifest, 'spec', 'selector'));
    this.workloads = parts.filter(({ manifest, traits }) => !traits.phase && lasts(manifest));
    this.services = parts.filter(({ manifest }) => manifest.kind === 'Service');
    this.textsOf = textFinder(parts);
  }

  servicesOf(part: Part): Part[] {
    const labels = fieldsAt(podTemplateOf(part.manifest), 'metadata', 'labels') ?? {};
    return this.services.filter((service) => {
      const selector = Object.entries(fieldsAt(service.manifest, 'spec', 'selector') ?? {});
      const selects = selector.length > 0 && selector.every(([key, value]) => labels[key] === value);
      return service === part || selects;
    });
  }

  /** By a Service, by a claim or a Secret that is made for it, or with kubectl. */
  uses(user: Part, workload: Part): boolean {
    const [pod, texts] = [podSpecOf(user.manifest), this.textsOf(user.manifest)];
    const words = new Set(texts.flatMap((text) => text.split(/[^\w-]+/)));
    const { namespace = '' } = user.manifest.metadata;
    const hosts = texts.flatMap((text) => servicesNamedIn(text, namespace));
    if (isCustom(workload.manifest) && !podSpecOf(workload.manifest))
      return [...hosts, ...namesUsed(pod, 'Secret')].some((name) => name.startsWith(`${nameOf(workload)}-`));
    // A database's client takes its host in many ways, as in `-h db` or `host: db`.
    const operands = new Set(texts.flatMap((text) => text.match(/(?<=[ ="'])[\w-]+/g) ?? []));
    const isNamed = ({ manifest: { metadata } }: Part): boolean =>
      hosts.includes(`${metadata.name}.${metadata.namespace ?? ''}`) ||
      (holdsData(workload) && operands.has(metadata.name));
    const hasKubectl = words.has('kubectl') || containersOf(user).some(({ image }) => /kubectl/.test(String(image)));
    return (
      this.servicesOf(workload).some(isNamed) ||
      (hasKubectl && (words.has(nameOf(workload)) || words.has(`${nameOf(workload)}-0`))) ||
      madeBy(workload.manifest).some(({ name }) => namesUsed(pod, 'PersistentVolumeClaim').includes(name))
    );
  }

  /** A workload, with all that it uses in turn. */
  reach(start: Part): Part[] {
    const found = new Set([start]);
    for (const user of found) for (const other of this.workloads) if (this.uses(user, other)) found.add(other);
    return [...found];
  }
}
