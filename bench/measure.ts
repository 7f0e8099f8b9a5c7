import { spawnSync } from 'node:child_process';

export interface Job {
  readonly command: (run: number) => readonly string[];
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Runs before each round, and is not timed. */
  readonly prepare?: () => void;
  /** Each timed run directly follows one that is not timed, so that the page cache holds the files that it reads. */
  readonly warm?: boolean;
}

export interface Cost {
  /** User and system time of the process and its children. */
  readonly seconds: number;
  readonly mebibytes: number;
}

// Bash reports CPU time to the millisecond, and GNU time reports the peak memory.
const TIMED = 'TIMEFORMAT="%3U %3S"; time command time -f %M "$@" >stdout.txt';

export function runOnce({ command, cwd, env, prepare }: Job, run: number): Cost {
  prepare?.();
  // NODE_EXTRA_CA_CERTS adds 50 ms to each start of Node.
  const { status, stderr } = spawnSync('bash', ['-c', TIMED, 'bench', ...command(run)], {
    cwd,
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LC_ALL: 'C', ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(`${command(run).join(' ')} failed:\n${stderr.slice(-2000)}`);
  const [kibibytes = NaN, user = NaN, system = NaN] = stderr.trim().split(/\s+/).slice(-3).map(Number);
  return { seconds: user + system, mebibytes: kibibytes / 1024 };
}

/** The median cost of each job. The jobs take turns, so that a busy moment hits all alike. The first round only warms up. */
export function measure(
  jobs: ReadonlyMap<string, Job>,
  rounds: number,
  show: (line: string) => void,
): Map<string, Cost> {
  const samples = new Map([...jobs.keys()].map((name) => [name, [] as Cost[]]));
  for (let round = 0; round <= rounds; round++) {
    show(round === 0 ? 'warming up' : `round ${round} of ${rounds}`);
    for (const [name, job] of jobs) {
      if (job.warm && round > 0) runOnce(job, 2 * round - 1);
      const cost = runOnce(job, 2 * round);
      if (round > 0) samples.get(name)?.push(cost);
    }
  }
  const median = (values: number[]): number => values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
  return new Map(
    [...samples].map(([name, costs]) => [
      name,
      { seconds: median(costs.map((cost) => cost.seconds)), mebibytes: median(costs.map((cost) => cost.mebibytes)) },
    ]),
  );
}
