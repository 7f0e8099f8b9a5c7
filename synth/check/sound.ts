// Remembers, from one synth to the next, the units in which no object had a defect of its own.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type CacheEntry, cacheEntry } from '../../base/cache';
import { releaseOf } from '../../base/kube-version';
import { sha256Of } from '../../base/names';
import { PACKAGE_ROOT } from '../../base/project';
import type { ClusterModel, Item, UnitModel } from '../model';
import { textOf } from '../output/text';
import { isSecret } from '../secrets/strays';
import type { Definitions } from './schema/definitions';

/** With fewer, checking them all costs no more. */
const MANY_OBJECTS = 500;

/** What an API server says of one object follows from its text, the release and its CRD. */
export class SoundUnits {
  private readonly entry?: CacheEntry;
  private readonly digests = new Map<UnitModel, string>();
  private readonly known = new Set<UnitModel>();

  constructor(cluster: ClusterModel, items: readonly Item[], definitions: Definitions) {
    if (!cluster.platform.settings.remembersChecks || items.length < MANY_OBJECTS) return;
    this.entry = cacheEntry('checks', [cluster.platform.settings.projectDir, cluster.name]);
    const stored = new Set(this.entry.load()?.split('\n'));
    // Installing or building the package changes this, even where its version stays.
    const rules = statSync(join(PACKAGE_ROOT, 'lib/bundle/entry.js')).ctimeMs;
    const crds = definitions.givenFor(items.map(({ manifest }) => manifest));
    const context = sha256Of(JSON.stringify([rules, releaseOf(cluster.settings), crds]));
    for (const unit of cluster.units) {
      // No hash of a Secret's values is ever written.
      const digest = sha256Of(
        unit.items.reduce((texts, item) => (isSecret(item) ? texts : texts + textOf(item)), context),
      );
      this.digests.set(unit, digest);
      if (stored.has(digest)) this.known.add(unit);
    }
  }

  /** Whether this very object had no defect in the last synth. */
  has(item: Item): boolean {
    return this.known.has(item.unit) && !isSecret(item);
  }

  noteDefect({ unit }: Item): void {
    this.digests.delete(unit);
  }

  /** Call it once every object has been judged. */
  store(): void {
    if ([...this.digests.keys()].some((unit) => !this.known.has(unit)))
      this.entry?.store([...this.digests.values()].join('\n'));
  }
}
