// Whether a cluster has shown that a commit is good: it runs it, it is ready, and it has been so for long enough.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SlipwayError } from '../../base/problems';
import { type Call, type Flag, UsageError } from '../command';
import { contextsOf, readinessOf, type ReadinessQuery } from '../live/ready';
import { POLL_MILLISECONDS, secondsIn } from '../times';
import type { Refusal } from './deliver';
import type { Draft } from './draft';

export const GATE_FLAGS: Readonly<Record<string, Flag>> = {
  context: { description: "The source's kube context (default: the current one)", value: 'NAME' },
  'hub-context': { description: "That of the source's hub, if it has one", value: 'NAME' },
  soak: { description: 'How long the source must have been ready, such as 30m (default: no time)', value: 'TIME' },
  wait: { description: 'Wait this long for the source, rather than refuse at once', value: 'TIME' },
  override: { description: 'Go on though the source is not ready or has not soaked, for this reason', value: 'REASON' },
};

export interface Verdict {
  readonly refusals: readonly Refusal[];
  /** For the commit, if refusals were overridden. */
  readonly trailers: readonly (readonly [string, string])[];
}

export class Gate {
  private readonly soak: number;
  private readonly wait: number;
  private readonly override: string | undefined;

  constructor(private readonly call: Call) {
    this.soak = secondsIn(call, 'soak') ?? 0;
    this.wait = secondsIn(call, 'wait') ?? 0;
    this.override = call.value('override')?.trim();
    if (this.override === '') throw new UsageError('--override needs a reason');
  }

  /** `known` are refusals that need no look at the cluster. */
  async judge(query: ReadinessQuery & { cluster: string }, known: readonly Refusal[], draft?: Draft): Promise<Verdict> {
    const deadline = Date.now() + this.wait * 1000;
    let refusals = known.length > 0 ? known : await this.look(query, draft);
    while (known.length === 0 && refusals.length > 0 && Date.now() < deadline) {
      await sleep(Math.min(deadline - Date.now(), 5 * POLL_MILLISECONDS));
      refusals = await this.look(query, draft);
    }
    if (this.override === undefined || refusals.length === 0) return { refusals, trailers: [] };
    const overridden = refusals.map(({ cause }) => ['Overridden', cause] as const);
    return { refusals: [], trailers: [['Override', this.override], ...overridden] };
  }

  private async look(query: ReadinessQuery & { cluster: string }, draft: Draft | undefined): Promise<Refusal[]> {
    const { cluster, commit = '' } = query;
    const fix = (what: string): string => `${what}; or pass --override REASON`;
    const aimed = { ...query, ...contextsOf(this.call) };
    let readiness;
    try {
      readiness = await (draft ? inGit(draft, () => readinessOf(aimed)) : readinessOf(aimed));
    } catch (error) {
      if (!(error instanceof SlipwayError)) throw error;
      return [{ cause: `${cluster} cannot be asked: ${error.reason}`, fix: fix(error.fix) }];
    }
    const unready = readiness.units.filter(({ state }) => state !== 'ready');
    if (unready.length > 0) {
      return unready.slice(0, 10).map(({ name, state, reason }) => ({
        cause: `${cluster} is not ready at ${commit.slice(0, 7)}: ${name} is ${state}: ${reason}`,
        fix: fix(`see 'slipway status ${name} --cluster ${cluster}', or wait with --wait 10m`),
      }));
    }
    if (!readiness.ready)
      return [{ cause: `${cluster} has moved on from ${commit.slice(0, 7)}`, fix: fix('promote what it runs now') }];
    const seconds = readiness.since ? Math.max(0, Math.floor((Date.now() - Date.parse(readiness.since)) / 1000)) : 0;
    if (seconds >= this.soak) return [];
    const cause = `${cluster} has been ready for ${seconds} s, and must soak for ${this.soak} s`;
    return [{ cause, fix: fix(`try again in ${this.soak - seconds} s, or wait with --wait`) }];
  }
}

/** The question is about the draft's program and output, and their history. */
async function inGit<T>(draft: Draft, ask: () => Promise<T>): Promise<T> {
  const link = join(draft.outputTree.dir, '.git');
  writeFileSync(link, `gitdir: ${draft.layout.output.git(['rev-parse', '--absolute-git-dir'])}\n`);
  try {
    return await draft.inside(ask);
  } finally {
    rmSync(link);
  }
}
