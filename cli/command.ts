export interface Flag {
  readonly description: string;
  /** Name of the flag's value in the help; a flag without one is a switch. */
  readonly value?: string;
  /** It may be given more than once. */
  readonly multiple?: boolean;
  readonly choices?: readonly string[];
}

/** A parsed command line. The counts of arguments and the choices of flags are already checked. */
export interface Call {
  readonly args: readonly string[];
  isSet(flag: string): boolean;
  value(flag: string): string | undefined;
  /** Undefined if the flag is not given. */
  values(flag: string): string[] | undefined;
}

export interface Command {
  readonly summary: string;
  /** `NAME` is required, `[NAME]` is optional, and `...` after the last allows more of it. */
  readonly args?: readonly string[];
  readonly flags?: Readonly<Record<string, Flag>>;
  /** Whole command lines. */
  readonly examples: readonly string[];
  /** Returns the exit code. A SlipwayError gives 1, and a UsageError 2. */
  run(call: Call): number | Promise<number>;
}

export interface CommandGroup {
  readonly summary: string;
  readonly commands: Readonly<Record<string, () => Command | CommandGroup>>;
}

/** The command line is wrong. */
export class UsageError extends Error {}

export function repeatable(value: string, description: string): Flag {
  return { description: `${description}; may be repeated`, value, multiple: true };
}

export const CLUSTER_FLAG = repeatable('NAME', 'Work on this cluster alone');
export const ONE_CLUSTER_FLAG: Flag = { description: 'The cluster; needed if there are several', value: 'NAME' };

/** For a command that changes a live cluster. */
export function clusterAndContext(call: Call): [cluster: string, context: string] {
  const [cluster, context] = [call.value('cluster'), call.value('context')];
  if (cluster && context) return [cluster, context];
  throw new UsageError('both --cluster and --context must be named, so that the wrong cluster is never changed');
}
