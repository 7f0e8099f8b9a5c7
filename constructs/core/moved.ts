// The `movedFrom` prop. A construct keeps the names of its first place, so only its folder in the output changes.
import { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { isDnsLabel } from '../../base/names';
import { MOVED } from '../../synth/gitops/moves';
import { FIRST_ID, namingId, uniqueName } from '../../tree/instances';
import * as is from '../../tree/props';
import { setState } from '../../tree/state';
import { declare } from '../../tree/topics';

/** Where a construct was. Without a unit, only its id has changed. */
export interface Place {
  readonly unit?: string;
  readonly id: string;
}

const PLACE = is.textThat("an earlier id, or 'unit/id'", (text) => {
  const parts = text.split('/');
  return parts.length <= 2 && parts.every(isDnsLabel);
});

export const MOVED_FROM = is.either(PLACE, is.listOf(PLACE));

/** Oldest first. Bad values are left out here, and reported with the other props. */
export function placesIn(movedFrom: string | readonly string[] | undefined): Place[] {
  if (movedFrom === undefined) return [];
  return [movedFrom]
    .flat()
    .filter(PLACE.accepts)
    .map((text) => text.split('/'))
    .map(([first, second]) => (second === undefined ? { id: first! } : { unit: first, id: second }));
}

/** For a construct that shares a unit. Returns the namespace that it keeps, if that is not the one around it. */
export function recordMove(
  construct: IConstruct,
  given: readonly Place[],
  ownNamespace: string | undefined,
  around: string | undefined,
): string | undefined {
  // Its own id is no earlier one, so it names the unit that the construct had to itself.
  const places = given.map((place) =>
    !place.unit && place.id === construct.node.id ? { ...place, unit: place.id } : place,
  );
  const { unit, id } = places[0]!;
  const chart = Chart.of(construct);
  // Units that name a namespace mostly share it. Synthesis checks this against the earlier unit, if that is still there.
  const isShared = around !== uniqueName(chart, namingId(chart)) && unit !== id;
  const kept = isShared ? undefined : unit;
  setState(construct, FIRST_ID, id);
  declare(construct, MOVED, {
    units: places.flatMap((place) => place.unit ?? []),
    assumedNamespace: unit && !ownNamespace ? (kept ?? around) : undefined,
  });
  return kept;
}
