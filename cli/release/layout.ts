// Where a project lies in Git, and which branch each of its clusters follows.
import { mkdirSync, realpathSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { slashed } from '../../base/files';
import { SlipwayError } from '../../base/problems';
import type { ClusterSummary } from '../../synth/gitops/branch';
import type { Reply } from '../../synth/program/protocol';
import { noSuchCluster, requireProjectDir, runPlatforms } from '../app';
import { UsageError } from '../command';
import { type Commit, Repository } from './repository';

/** Holds the URL of a separate repository for the output, with a token if it needs one. */
const OUTPUT_REPOSITORY = 'GITOPS_REPO';
/** In that repository, this trailer names the commit of the program. */
export const SOURCE_COMMIT = 'Source-Commit';

export class Layout {
  readonly projectDir = realpathSync(requireProjectDir());
  readonly source: Repository;
  /** The same as `source`, unless Git ignores the output folder. */
  readonly output: Repository;
  readonly clusters: readonly ClusterSummary[];
  /** The Platform's. */
  readonly mainBranch: string;
  /** The output folder, from the project's. */
  readonly outdir: string;
  private readonly prefix: string;
  private readonly outputRoot: string;

  /** Of several Platforms, it takes the one that has `cluster`. */
  constructor(
    readonly scratch: string,
    cluster?: string,
  ) {
    const replies = runPlatforms({ mode: 'inspect', clusters: [] });
    const reply = platformWith(replies, cluster);
    this.clusters = reply.summaries;
    this.mainBranch = reply.settings.branch;
    this.outdir = slashed(relative(reply.settings.projectDir, reply.outdir));
    const here = new Repository(this.projectDir, undefined);
    const root = here.ask('rev-parse', '--show-toplevel');
    if (!root) throw new SlipwayError('the project is in no Git repository', "run 'git init', commit and push");
    this.prefix = here.git(['rev-parse', '--show-prefix']);
    this.source = new Repository(root, here.ask('remote', 'get-url', 'origin') && 'origin');
    const isSeparate = this.outdir.startsWith('..') || here.attempt(['check-ignore', '-q', `${this.outdir}/`]).ok;
    this.output = isSeparate ? this.separateOutput() : this.source;
    this.outputRoot = isSeparate ? reply.settings.repoPath : this.path(this.outdir);
  }

  private separateOutput(): Repository {
    const url = process.env[OUTPUT_REPOSITORY];
    if (!url) {
      const cause = `this repository does not hold ${this.outdir}/, and ${OUTPUT_REPOSITORY} is not set`;
      throw new SlipwayError(cause, 'set it to the URL of the repository for the output, or stop ignoring the folder');
    }
    const folder = join(this.scratch, 'output');
    mkdirSync(folder);
    const output = new Repository(folder, url);
    output.git(['init', '-q']);
    const known = [...output.branches().keys()];
    if (known.length === 0 || known.includes(this.mainBranch)) return output;
    const cause = `the repository in ${OUTPUT_REPOSITORY} has no branch ${this.mainBranch}`;
    throw new SlipwayError(cause, `create it, or set the Platform's branch to one of ${known.join(', ')}`);
  }

  /** From the repository's root, for a path inside the project. */
  path(...inside: string[]): string {
    return posix.join(this.prefix, ...inside);
  }

  /** From the root of the repository that holds the output. */
  outputPath(...inside: string[]): string {
    return posix.join(this.outputRoot, ...inside);
  }

  /** With no name, the only one. */
  cluster(name: string | undefined): ClusterSummary {
    const [first, ...others] = this.clusters;
    const found = name === undefined && others.length === 0 ? first : this.clusters.find((each) => each.name === name);
    if (found) return found;
    const known = this.clusters.map((each) => each.name);
    if (name === undefined) throw new UsageError(`--cluster is missing; it is one of ${known.join(', ')}`);
    throw noSuchCluster(name, known);
  }

  clustersOn(branch: string): string[] {
    return this.clusters.filter((cluster) => cluster.branch === branch).map(({ name }) => name);
  }

  /** Says which other clusters get the program that this one gets. */
  branchMates({ name, branch }: ClusterSummary): string[] {
    const others = this.clustersOn(branch).filter((other) => other !== name);
    return others.map((other) => `${other} follows ${branch} too: it gets this program, and keeps its own releases`);
  }

  /** The output's commit for one of the program. */
  outputAt(branch: string, commit: string): string | undefined {
    const tip = this.output.tip(branch);
    if (this.output === this.source) return commit;
    if (!tip || commit === this.sourceTip(branch)) return tip;
    const isFromThen = ({ trailer }: Commit): boolean =>
      trailer(SOURCE_COMMIT).some((source) => this.source.isAncestor(source, commit));
    return this.output.log(tip).find(isFromThen)?.id ?? tip;
  }

  /** The program's main branch may have another name than that of a separate output. */
  sourceBranch(branch: string): string {
    if (this.output === this.source || branch !== this.mainBranch) return branch;
    const head = this.source.ask('symbolic-ref', '--short', 'refs/remotes/origin/HEAD')?.replace(/^origin\//, '');
    return process.env.SOURCE_BRANCH || head || branch;
  }

  sourceTip(branch: string): string | undefined {
    return this.source.tip(this.sourceBranch(branch));
  }

  requireTip(branch: string): string {
    const tip = this.sourceTip(branch);
    if (tip) return tip;
    const fix = branch === this.mainBranch ? 'commit, and push it' : "make it with a first 'slipway promote'";
    throw new SlipwayError(`the branch ${this.sourceBranch(branch)} does not exist yet`, fix);
  }
}

function platformWith(replies: readonly Reply[], cluster: string | undefined): Reply {
  if (cluster === undefined && replies.length > 1)
    throw new UsageError('the program has several Platforms; name a cluster');
  return replies.find(({ allClusters }) => allClusters.includes(cluster ?? '')) ?? replies[0]!;
}
