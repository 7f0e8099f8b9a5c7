import { addTo, groupBy, remembering } from '../../base/collections';
import { listAt, textAt } from '../../base/manifest';
import { type Item, originalOf } from '../model';
import { madeBy } from './makers';
import type { Reference } from './references';

/** Finds the object behind a name: the one that has it, or the one for which a controller makes it. */
export class Providers {
  private byKind?: Map<string, Item[]>;
  private bindings?: Map<string, Item[]>;

  constructor(private readonly items: readonly Item[]) {}

  ofKind(kind: string): readonly Item[] {
    this.byKind ??= groupBy(this.items, (item) => originalOf(item).kind);
    return this.byKind.get(kind) ?? [];
  }

  find({ kinds, name, namespace }: Reference, from: Item): Item | undefined {
    const place = namespace ?? from.manifest.metadata.namespace;
    for (const kind of kinds) {
      const names = this.namesOf(kind);
      const found = names.size > 0 && (names.get(`${place}/${name}`) ?? names.get(`/${name}`));
      if (found) return found;
    }
    return undefined;
  }

  /** The RoleBindings and ClusterRoleBindings that give a ServiceAccount its rights. */
  bindingsOf({ manifest: { metadata } }: Item): readonly Item[] {
    if (!this.bindings) {
      this.bindings = new Map();
      for (const binding of [...this.ofKind('RoleBinding'), ...this.ofKind('ClusterRoleBinding')]) {
        for (const subject of listAt(binding.manifest, 'subjects').filter(({ kind }) => kind === 'ServiceAccount')) {
          const namespace = textAt(subject, 'namespace') ?? binding.manifest.metadata.namespace;
          addTo(this.bindings, `${namespace}/${textAt(subject, 'name')}`, binding);
        }
      }
    }
    return this.bindings.get(`${metadata.namespace}/${metadata.name}`) ?? [];
  }

  private readonly namesOf = remembering((kind) => {
    const names = new Map<string, Item>();
    for (const item of kind === 'Secret' ? this.items : []) {
      for (const made of madeBy(originalOf(item)))
        if (made.kind === kind) names.set(`${item.manifest.metadata.namespace}/${made.name}`, item);
    }
    for (const item of this.ofKind(kind)) {
      const { namespace = '', name } = originalOf(item).metadata;
      names.set(`${namespace}/${name}`, item);
    }
    return names;
  });
}
