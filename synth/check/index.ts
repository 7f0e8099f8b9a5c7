import { releaseOf } from '../../base/kube-version';
import type { ClusterModel, Finding, Item } from '../model';
import { isSecret, strayIn } from '../secrets/strays';
import { silenceable } from '../silenceable';
import { checkAdmission } from './admission';
import { checkTogether } from './cluster';
import { checkCustomRules } from './custom';
import { checkObjects } from './objects';
import { definitionsOf } from './schema/definitions';
import { UPDATE_CONTEXT } from './settings';
import { SoundUnits } from './sound';

/** Every rule that judges the finished objects of a cluster. */
export function checkCluster(cluster: ClusterModel): Finding[] {
  const { items } = cluster;
  const unreadable: Finding[] = [];
  const definitions = definitionsOf(cluster, items, unreadable);
  cluster.declare(UPDATE_CONTEXT, () => ({
    release: releaseOf(cluster.settings),
    crds: definitions.givenFor(items.map(({ manifest }) => manifest)),
  }));
  const sound = new SoundUnits(cluster, items, definitions);
  const strays = checkStrays(items, sound);
  const alone = checkObjects(cluster, items, definitions, sound);
  sound.store();
  const together = [checkTogether, checkAdmission, checkCustomRules].flatMap((check) =>
    check(cluster, items, definitions),
  );
  return [...strays, ...[...unreadable, ...alone, ...together].map(silenceable)];
}

/** Secrets were searched before they were sealed. */
function checkStrays(items: readonly Item[], sound: SoundUnits): Finding[] {
  const findings: Finding[] = [];
  for (const item of items) {
    const stray = !sound.has(item) && !isSecret(item) && strayIn(item, item.manifest);
    if (!stray) continue;
    findings.push(stray);
    sound.noteDefect(item);
  }
  return findings;
}
