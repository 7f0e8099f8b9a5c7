// What the GitOps tool says about a cluster's units.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections';
import { identityOf, type Manifest, textAt } from '../../base/manifest';
import type { Reporter, Verdict } from '../../synth/gitops/driver';
import { CLUSTER_LABEL, GITOPS_UNIT } from '../../synth/gitops/plan';
import { progressing } from '../../synth/readiness/health';
import { unitOfPath } from '../diff/snapshot';
import type { Kubectl } from '../kubectl';
import type { Expected, ExpectedUnit, Wired } from './expected';
import { COMMIT, type History } from './revision';

/** One reading of a cluster's Applications or Kustomizations. */
export class ToolView {
  private readonly reporter: Reporter;
  private readonly root?: Manifest;

  private constructor(
    private readonly wired: Wired,
    private readonly history: History,
    private readonly appliers: ReadonlyMap<string, Manifest>,
    private readonly source: Manifest | undefined,
    private readonly kubectl: Kubectl,
  ) {
    this.reporter = wired.controller.reporter;
    this.root = appliers.get(wired.root.metadata.name);
  }

  /** Undefined if no tool follows the cluster: before the bootstrap, and after `slipway apply`. */
  static async of(kubectl: Kubectl, expected: Expected): Promise<ToolView | undefined> {
    const { wired, cluster } = expected;
    if (!wired) return undefined;
    const { reporter } = wired.controller;
    const listed = await kubectl.list(
      reporter.resource,
      wired.root.metadata.namespace ?? '',
      `${CLUSTER_LABEL}=${cluster}`,
    );
    if (listed.length === 0) return undefined;
    const wanted = reporter.sourceOf?.(wired.root);
    const [source] = await kubectl.get(wanted ? [wanted] : []);
    const appliers = new Map(listed.map((live) => [live.metadata.name, live]));
    return new ToolView(wired, expected.inGit().history, appliers, source, kubectl);
  }

  get name(): string {
    return this.reporter.name;
  }

  /** The commit that the root is at. */
  get revision(): string | undefined {
    return this.root && this.reporter.revisionOf(this.root, this.source);
  }

  get isAhead(): boolean {
    return this.history.isAhead(this.revision);
  }

  /** Undefined for a unit that a newer commit has removed. */
  verdictOn({ name, appliers }: Pick<ExpectedUnit, 'name' | 'appliers'>): Verdict | undefined {
    const isOwn = (path: string): boolean => unitOfPath(path) === name;
    const verdicts = appliers.flatMap((wanted): Verdict | [] => {
      const live = this.appliers.get(wanted.metadata.name);
      if (!live)
        return this.isAhead ? [] : this.waitingForRoot(`${this.name} has not made ${wanted.metadata.name} yet`);
      const isOwnWiring = (path: string): boolean =>
        path === `${GITOPS_UNIT}/${live.kind.toLowerCase()}-${live.metadata.name}.yaml`;
      if (this.history.isBehind(this.revision, isOwnWiring)) return this.waitingForRoot(this.stillAt(this.revision));
      const own = this.reporter.revisionOf(live, this.source);
      // An applier that could not read its folder may name no commit.
      const revision = own && COMMIT.test(own) ? own : this.revision;
      if (this.history.isBehind(revision, isOwn)) return this.waitingForRoot(this.stillAt(revision), live);
      return this.reporter.read(live, this.source, (other) => this.history.isBehind(other, isOwn));
    });
    const rank = ({ state, isBehind, isFinal }: Verdict): number =>
      state === 'failed' ? 4 : state === 'ready' ? Number(!isFinal) : isBehind ? 2 : 3;
    return verdicts.toSorted((a, b) => rank(b) - rank(a))[0];
  }

  /** The live appliers of this output that none of the units has, by the name of their unit. */
  strays(units: readonly ExpectedUnit[]): Map<string, Manifest[]> {
    const { root, controller } = this.wired;
    const pathOf = (applier: Manifest): string => posix.normalize(controller.readApplier(applier).path ?? '');
    // Another Platform may have a cluster of the same name.
    const placeOf = (applier: Manifest): string => {
      const source = this.reporter.sourceOf?.(applier);
      return `${source ? identityOf(source) : this.reporter.originOf(applier).url} ${posix.dirname(pathOf(applier))}`;
    };
    const known = new Set([root, ...units.flatMap(({ appliers }) => appliers)].map(({ metadata }) => metadata.name));
    const unknown = [...this.appliers.values()].filter(
      (live) => !known.has(live.metadata.name) && placeOf(live) === placeOf(root),
    );
    const strays = groupBy(unknown, (live) => unitOfPath(posix.basename(pathOf(live))));
    // What reads the root's own folder is the tool's plumbing, and no unit.
    strays.delete(GITOPS_UNIT);
    return strays;
  }

  /** Why an applier that has left Git is still there. */
  removalOf(live: Manifest): { reason: string; fix?: string } {
    const { name, namespace = '' } = live.metadata;
    const since = textAt(live.metadata, 'deletionTimestamp');
    const obstacle = this.reporter.obstacleToRemoval(live);
    if (since) return { reason: `${name} has been deleting since ${since}${obstacle ? `: ${obstacle}` : ''}` };
    if (this.history.isBehind(this.revision))
      return { reason: this.waitingForRoot(this.stillAt(this.revision)).reason };
    if (this.wired.controller.readApplier(this.wired.root).prunes)
      return { reason: `${name} has left Git, and ${this.name} has not deleted it yet` };
    const fix = `delete it: ${this.kubectl.line('delete', this.reporter.resource, name, '-n', namespace)}`;
    return { reason: `${name} has left Git, and the cluster does not prune`, fix };
  }

  /** The command that makes the tool put a deleted object back now, if it would not at once. */
  nudge(object: Manifest): string[] {
    const args = this.reporter.nudge?.(object, new Date());
    return args ? [this.kubectl.line(...args)] : [];
  }

  private stillAt(revision: string | undefined): string {
    return `${this.name} is still at ${revision?.slice(0, 7)}`;
  }

  /** No commit arrives while the repository cannot be read, or while the applier is paused. */
  private waitingForRoot(reason: string, applier = this.root): Verdict {
    const failure = this.root && this.reporter.sourceFailure(this.root, this.source);
    if (failure) return { state: 'failed', reason: failure, isFinal: true };
    const paused = applier && this.reporter.pauseOf(applier);
    return { ...progressing(paused ? `${reason}: ${paused}` : reason), isBehind: true };
  }
}
