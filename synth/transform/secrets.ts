import { EXISTING } from '../check/settings';
import { needsDecryption } from '../gitops/decryption';
import { type ClusterModel, findingOn, MANUAL_STEPS } from '../model';
import { deliver, type Delivered } from '../secrets/backends';
import { Catalog } from '../secrets/catalog';
import { annotateConsumers } from '../secrets/consumers';
import { VALUES } from '../secrets/declarations';
import { fingerprintOf } from '../secrets/forms';
import { INVENTORY } from '../secrets/inventory';
import { findRecipes, type FoundRecipe } from '../secrets/recipes';
import { backendOf, recipientsFor } from '../secrets/settings';
import { sopsSteps } from '../secrets/steps';
import { valuesOf } from '../secrets/template';

/** Replaces each recipe by its sealed form. It needs no key: `slipway secrets sync` did all that does. */
export function sealSecrets(cluster: ClusterModel): void {
  const catalog = new Catalog(cluster);
  catalog.checkOwn();
  const recipes = findRecipes(cluster).filter((found) => hasKnownValues(cluster, catalog, found));
  if (needsDecryption(cluster.items)) acceptEncrypted(cluster);
  const { steps, remote = [], waiting } = recipes.length > 0 ? replace(cluster, catalog, recipes) : NOTHING;
  for (const step of steps) cluster.declare(MANUAL_STEPS, step);
  if (waiting) leaveOut(cluster, recipes);
  else if (recipes.length > 0) restartOnChange(cluster, catalog, recipes);
  const { secrets } = cluster.settings;
  cluster.declare(INVENTORY, {
    cluster: cluster.name,
    backend: secrets?.backend ?? 'sops',
    recipients: recipientsFor(cluster),
    certificate: secrets?.backend === 'sealed' ? secrets.certificate : undefined,
    values: cluster.declared(VALUES).map(({ value }) => value),
    recipes: waiting ? [] : recipes.map(({ recipe }) => recipe),
    remote,
  });
}

const NOTHING: Delivered = { steps: [] };

function replace(cluster: ClusterModel, catalog: Catalog, recipes: readonly FoundRecipe[]): Delivered {
  const backend = backendOf(cluster.settings);
  if (backend) return deliver({ cluster, catalog, recipes }, backend);
  for (const { item } of recipes) item.unsealed = item.manifest;
  cluster.report(cluster.owner, {
    rule: 'secrets-backend',
    cause: `${recipes[0]?.recipe.label} must be sealed, but Argo CD cannot decrypt SOPS by itself`,
    fix: "set the Cluster's secrets to { backend: 'sealed', certificate: PATH } or { backend: 'external', store: NAME }; to { backend: 'sops', argoPlugin: true } if a plugin decrypts; or, for a throw-away cluster, to { backend: 'plain' }",
  });
  return NOTHING;
}

/** Secrets that someone else encrypted with SOPS pass as they are, if something will decrypt them. */
function acceptEncrypted(cluster: ClusterModel): void {
  const { gitops, secrets } = cluster.settings;
  if (gitops !== 'argocd' || backendOf(cluster.settings)?.backend === 'sops') {
    for (const step of sopsSteps(cluster)) cluster.declare(MANUAL_STEPS, step);
    return;
  }
  for (const item of cluster.items.filter(({ manifest }) => manifest.sops !== undefined)) {
    const cause = `${item.manifest.metadata.name} is encrypted with SOPS, which Argo CD cannot decrypt by itself`;
    const fix = `make its values Credentials, which are then sealed for ${secrets?.backend ?? 'the back end'}`;
    cluster.findings.push(findingOn(item, { rule: 'secrets-backend', cause, fix }));
  }
}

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
  cluster.findings.push(findingOn(item, { rule: 'unresolved-reference', cause, fix }));
  return false;
}

function leaveOut(cluster: ClusterModel, recipes: readonly FoundRecipe[]): void {
  for (const { item, recipe } of recipes) {
    item.unit.items = item.unit.items.filter((other) => other !== item);
    cluster.declare(EXISTING, { kind: 'Secret', name: recipe.name, namespace: item.manifest.metadata.namespace });
  }
}

function restartOnChange(cluster: ClusterModel, catalog: Catalog, recipes: readonly FoundRecipe[]): void {
  const bySecret = recipes.map(({ item, recipe }) => {
    const keys = recipe.entries.map(([key, template]) => [key, fingerprintOf(template, catalog.revisions)] as const);
    return [`${item.manifest.metadata.namespace}/${recipe.name}`, new Map(keys)] as const;
  });
  annotateConsumers(cluster, new Map(bySecret));
}
