// What back ends share in putting their own objects in the place of recipes.
import type { Manifest } from '../../../base/manifest';
import { SlipwayError } from '../../../base/problems';
import type { Catalog } from '../catalog';
import { type Form, readForm, stampOf, stampText } from '../forms';
import { forSecret, type Recipe, RUN_SYNC, STORE_RULE } from '../inventory';
import type { FoundRecipe } from '../recipes';
import { valuesOf } from '../template';
import type { Delivery } from './driver';

/** With no `keys`, a fault of the cluster has been reported, and no form can be right. */
export function replaceFromForms(
  delivery: Delivery,
  keys: readonly string[] | undefined,
  wrap: (found: FoundRecipe, form: Form | undefined) => Manifest,
): void {
  const { cluster, catalog } = delivery;
  const forms = new Map<string, Form | undefined>();
  const formFor = ({ item, recipe }: FoundRecipe): Form | undefined => {
    const ready = recipe.entries
      .flatMap(([, template]) => valuesOf(template))
      .map(({ value }) => catalog.isReady(value));
    if (!keys || ready.includes(false)) return undefined;
    const path = recipe.formPath!;
    // Secrets that share a file share their recipe too.
    const read = (): Form => currentForm(catalog, recipe, keys);
    if (!forms.has(path)) forms.set(path, forSecret(cluster, item, STORE_RULE, read));
    return forms.get(path);
  };
  replaceEach(delivery, (found) => wrap(found, formFor(found)));
}

function currentForm({ store, backend, revisions }: Catalog, recipe: Recipe, keys: readonly string[]): Form {
  const form = readForm(store, recipe.formPath!);
  if (form && stampText(form) === stampText(stampOf(recipe, backend.backend, keys, revisions))) return form;
  const state = form ? 'its sealed form is stale: a value, the keys or the back end changed' : 'it is not sealed yet';
  throw new SlipwayError(state, RUN_SYNC);
}

export function replaceEach({ cluster, recipes }: Delivery, make: (found: FoundRecipe) => Manifest): void {
  for (const found of recipes) {
    const { item } = found;
    item.unsealed = item.manifest;
    item.manifest = forSecret(cluster, item, 'invalid-secret', () => make(found)) ?? item.manifest;
  }
}

/** The Secret with the form's data in place of its own. */
export function withData({ item }: FoundRecipe, form: Form | undefined): Manifest {
  const { data: _data, stringData: _stringData, ...rest } = structuredClone(item.manifest);
  return { ...rest, data: { ...form?.data } };
}
