import { EXISTING } from '../check/settings';
import { branchOf } from '../gitops/branch';
import { type ClusterModel, MANUAL_STEPS } from '../model';
import { Catalog } from '../secrets/catalog';
import { annotateConsumers, isVariable, variablesOf } from '../secrets/consumers';
import { VALUES } from '../secrets/declarations';
import { driverOf } from '../secrets/drivers';
import type { Delivered } from '../secrets/drivers/driver';
import { acceptSopsFiles } from '../secrets/drivers/sops';
import { keepFilledFields } from '../secrets/filled';
import { fingerprintOf, type Revisions } from '../secrets/forms';
import { keepSecrets, offerSecrets } from '../secrets/hand-over';
import { INVENTORY } from '../secrets/inventory';
import { reportLiterals } from '../secrets/literals';
import { describeObjects, OBJECTS } from '../secrets/objects';
import { findRecipes, type FoundRecipe } from '../secrets/recipes';
import { RINGS } from '../secrets/rings';
import { valuesOf } from '../secrets/template';

/** Replaces each recipe by its sealed form. It needs no key: `slipway secrets sync` did all that does. */
export function sealSecrets(cluster: ClusterModel): void {
  const catalog = new Catalog(cluster);
  catalog.checkOwn();
  reportLiterals(cluster);
  const recipes = findRecipes(cluster).filter((found) => hasKnownValues(cluster, catalog, found));
  keepFilledFields(cluster);
  if (cluster.items.some(({ manifest }) => manifest.sops !== undefined)) acceptSopsFiles(cluster);
  const { backend, recipients } = catalog;
  if (backend.handOver) offerSecrets(cluster);
  const delivered = recipes.length > 0 ? driverOf(backend).deliver({ cluster, catalog, recipes }, backend) : NOTHING;
  if (backend.handOver) keepSecrets(cluster);
  const { steps, remote = [], waiting } = delivered;
  for (const step of steps) cluster.declare(MANUAL_STEPS, step);
  if (waiting) leaveOut(cluster, recipes);
  else if (recipes.length > 0) restartOnChange(cluster, catalog, recipes);
  cluster.declare(OBJECTS, () => describeObjects(cluster, recipes));
  cluster.declare(INVENTORY, () => ({
    cluster: cluster.name,
    backend,
    recipients,
    branch: branchOf(cluster),
    values: cluster.declared(VALUES).map(({ value }) => value),
    recipes: (waiting ? [] : recipes).map(({ item, recipe }) => {
      const keys = recipe.entries.map(([key]) => key);
      return { ...recipe, variables: keys.filter((key) => isVariable(cluster.once(variablesOf), item, key)) };
    }),
    remote,
    rings: cluster.declared(RINGS).map(({ value }) => value),
  }));
}

const NOTHING: Delivered = { steps: [] };

function hasKnownValues(cluster: ClusterModel, catalog: Catalog, { item, recipe }: FoundRecipe): boolean {
  const unknown = recipe.entries
    .flatMap(([, template]) => valuesOf(template))
    .find(({ value, field }) => {
      const spec = catalog.spec(value);
      return !spec || (field !== undefined && !spec.fields?.includes(field));
    });
  if (!unknown) return true;
  const cause = `${recipe.label} refers to ${unknown.value}, which this Platform does not declare`;
  const fix = 'use a Credential under one of its Clusters';
  cluster.reportOn(item, { rule: 'unresolved-reference', cause, fix });
  return false;
}

function leaveOut(cluster: ClusterModel, recipes: readonly FoundRecipe[]): void {
  for (const { item, recipe } of recipes) {
    item.unit.items = item.unit.items.filter((other) => other !== item);
    cluster.declare(EXISTING, { kind: 'Secret', name: recipe.name, namespace: item.manifest.metadata.namespace });
  }
}

function restartOnChange(cluster: ClusterModel, catalog: Catalog, recipes: readonly FoundRecipe[]): void {
  const inRings = new Set(cluster.declared(RINGS).flatMap(({ value }) => value.values));
  const revisions: Revisions = (part) => (inRings.has(part.value) ? '' : catalog.revisions(part));
  const bySecret = recipes.map(({ item, recipe }) => {
    const keys = recipe.entries.map(([key, template]) => [key, fingerprintOf(template, revisions)] as const);
    return [`${item.manifest.metadata.namespace}/${recipe.name}`, { item, keys: new Map(keys) }] as const;
  });
  annotateConsumers(cluster, new Map(bySecret));
}
