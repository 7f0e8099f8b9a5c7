// What is collected, and when.
import { secondsOf } from '../../base/duration';
import { RETENTION, RETENTION_KEY } from '../../synth/images/retention';
import { setState } from '../../tree/state';
import { addObject, type Owner } from './names';
import type { RegistryProps, RegistryRetention, RetentionRule } from './props';

export interface Collection {
  readonly schedule: string;
  /** In seconds. */
  readonly timeout: number;
  readonly deleteUntagged: boolean;
  /** It removes manifests too, and not only the layers that none names. */
  readonly removesImages: boolean;
  /** Another replica can reach the same storage. */
  readonly shared: boolean;
}

const HOUR = 3600;

export function collectionOf({ garbageCollection, retention, s3, accessMode }: RegistryProps): Collection | undefined {
  if (!garbageCollection && !retention) return undefined;
  const options = typeof garbageCollection === 'object' ? garbageCollection : {};
  const { schedule = '0 3 * * 0', timeout, deleteUntagged = false } = options;
  return {
    schedule,
    timeout: secondsOf(timeout) ?? HOUR,
    deleteUntagged,
    removesImages: deleteUntagged || retention !== undefined,
    shared: s3 !== undefined || accessMode === 'ReadWriteMany',
  };
}

/** Synthesis adds the images in use. The collector reads the file anew each time, so a change restarts nothing. */
export function addRetention(owner: Owner, name: string, retention: RegistryRetention): void {
  const { keepLast = 10, keepFor, keepTags, grace, dryRun, rules = [] } = retention;
  const lineOf = (rule: RetentionRule): string => {
    const seconds = secondsOf(rule.keepFor ?? keepFor) ?? 24 * HOUR;
    const tags = rule.keepTags ?? keepTags ?? [];
    return `rule ${patternOf(rule.repositories)} ${rule.keepLast ?? keepLast} ${seconds} ${tags.length > 0 ? patternOf(tags) : ''}`;
  };
  const lines = [
    'version 1',
    `grace ${secondsOf(grace) ?? HOUR}`,
    ...(dryRun ? ['dry-run'] : []),
    ...[...rules, { repositories: ['*'] }].map((rule) => lineOf(rule).trimEnd()),
  ];
  const data = { [RETENTION_KEY]: `${lines.join('\n')}\n` };
  setState(owner, RETENTION, addObject(owner, 'retention', 'ConfigMap', name, { data }));
}

function patternOf(globs: readonly string[]): string {
  return `^(${globs.map((glob) => glob.replaceAll('.', '[.]').replace(/\*+/g, '.*')).join('|')})$`;
}
