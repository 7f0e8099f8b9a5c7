// What `Platform.synth()` does, whether `slipway`, `cdk8s synth` or plain `node` runs the program.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { IConstruct } from 'constructs';
import { onTempFiles } from '../../base/files';
import {
  errorsIn,
  formatProblem,
  orRefusal,
  PARTIAL_OUTPUT,
  type Problem,
  SlipwayError,
  SynthError,
} from '../../base/problems';
import { pathOf } from '../../tree/paths';
import { branchOf, type ClusterSummary } from '../gitops/branch';
import { releasesOfNoCluster } from '../images/release-findings';
import type { ClusterModel, PlatformModel, PlatformSettings } from '../model';
import { KUSTOMIZATION_FILE } from '../output/serialize';
import { type Changes, compareOutput, type Output, PartialWrite, writeOutput } from '../output/write';
import { flatten, runPipeline } from '../pipeline';
import { hostsLeadingTo } from '../registry/directory';
import { REGISTRIES } from '../registry/topic';
import {
  EXCHANGE_VARIABLE,
  KEY_VARIABLE,
  PROTOCOL_VERSION,
  type Reply,
  REPLY_FILE,
  replyLine,
  type Request,
  REQUEST_FILE,
} from './protocol';

const WRITERS = Symbol.for('cdk8s-slipway.writers');

export function synthesize(root: IConstruct, settings: PlatformSettings, outdir: string): void {
  const exchange = process.env[EXCHANGE_VARIABLE];
  const request: Request = exchange
    ? JSON.parse(readFileSync(join(exchange, REQUEST_FILE), 'utf8'))
    : { mode: 'write' };
  const { platform, problems, output } = runPipeline(root, { ...settings, remembersChecks: true }, request);
  problems.push(...releasesOfNoCluster(platform, outdir));
  if (exchange ?? process.env.CDK8S_OUTDIR) problems.push(...sharedOutdir(root, outdir));
  const changes =
    errorsIn(problems).length === 0 && output && request.mode !== 'render'
      ? write(outdir, output, request, problems)
      : undefined;
  if (exchange) {
    const reply: Reply = {
      version: PROTOCOL_VERSION,
      settings,
      outdir,
      clusters: platform.clusters.map(({ name }) => name),
      allClusters: platform.allClusters.map(({ name }) => name),
      summaries: platform.allClusters.map(summaryOf),
      problems,
      topics: publish(platform, request.topics ?? []),
      changes,
      files: output && request.mode === 'render' ? Object.fromEntries(flatten(output)) : undefined,
    };
    return answer(exchange, reply, request);
  }
  if (!output || errorsIn(problems).length > 0) fail(problems);
  for (const problem of problems) process.stderr.write(`${formatProblem(problem)}\n`);
  stageForCdk8s(outdir, output);
}

function answer(exchange: string, reply: Reply, { mode }: Request): void {
  const line = `${replyLine(reply, process.env[KEY_VARIABLE])}\n`;
  const append = (): void => appendFileSync(join(exchange, REPLY_FILE), line, { mode: 0o600 });
  const failure = orRefusal(() => onTempFiles(append));
  if (!failure) return;
  const rule = mode === 'write' && reply.changes ? PARTIAL_OUTPUT : 'output';
  fail([{ severity: 'error', rule, path: '', cause: failure.reason, fix: failure.fix, source: failure.source }]);
}

/** A second Platform would take the first one's clusters for ones that are gone, and remove them. */
function sharedOutdir(root: IConstruct, outdir: string): Problem[] {
  const shared: typeof globalThis & { [WRITERS]?: Map<string, IConstruct> } = globalThis;
  const writers = (shared[WRITERS] ??= new Map());
  if (!writers.has(outdir)) writers.set(outdir, root);
  if (writers.get(outdir) === root) return [];
  const [cause, fix] = ['another Platform of this program has the same outdir', 'give each its own outdir'];
  return [{ severity: 'error', rule: 'output', path: '', cause, fix }];
}

/** Throws, and prints no stack trace if nobody catches it. */
export function fail(problems: readonly Problem[]): never {
  const error = new SynthError(problems);
  const print = (uncaught: unknown): void => {
    if (uncaught !== error) throw uncaught;
    process.stderr.write(`${error.message}\n`);
    process.exitCode = 1;
  };
  if (process.listenerCount('uncaughtException') === 0) {
    process.once('uncaughtException', print);
    setImmediate(() => process.off('uncaughtException', print));
  }
  throw error;
}

function write(outdir: string, output: Output, { mode, clusters }: Request, problems: Problem[]): Changes | undefined {
  try {
    return (mode === 'write' ? writeOutput : compareOutput)(outdir, output, clusters === undefined);
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    const { reason: cause, fix, source } = error;
    problems.push({
      rule: error instanceof PartialWrite ? PARTIAL_OUTPUT : 'output',
      severity: 'error',
      path: '',
      cause,
      fix,
      source,
    });
    return undefined;
  }
}

function summaryOf(cluster: ClusterModel): ClusterSummary {
  const retainingHosts = cluster
    .declared(REGISTRIES)
    .flatMap(({ value }) => (value.retention ? hostsLeadingTo(value, cluster) : []));
  return { name: cluster.name, branch: branchOf(cluster), retainingHosts };
}

function publish({ clusters }: PlatformModel, topics: readonly string[]): Reply['topics'] {
  const valuesOf = (name: string): Reply['topics'][string] =>
    clusters.flatMap((cluster) =>
      cluster.declared({ name }).map(({ value, owner }) => ({
        cluster: cluster.name,
        path: pathOf(owner),
        value: typeof value === 'function' ? value() : value,
      })),
    );
  return Object.fromEntries(topics.map((name) => [name, valuesOf(name)]));
}

/** `cdk8s synth` lists, validates and prints what it finds in its own output folder, so that gets the objects too. */
function stageForCdk8s(outdir: string, output: Output): void {
  const stage = process.env.CDK8S_OUTDIR;
  if (!stage || resolve(stage) === outdir) return;
  mkdirSync(stage, { recursive: true });
  for (const [path, text] of flatten(output)) {
    if (!path.endsWith('.yaml') || path.endsWith(`/${KUSTOMIZATION_FILE}`) || path.includes('/_nodes/')) continue;
    mkdirSync(dirname(join(stage, path)), { recursive: true });
    writeFileSync(join(stage, path), text);
  }
}
