// Finds the objects that still name one which a patch has deleted, renamed or moved.
import { addTo } from '../../base/collections';
import { CRD } from '../../base/kinds';
import { groupKindOf, isFields, labelOf, type Manifest, textAt } from '../../base/manifest';
import { Inventory } from '../check/cluster/inventory';
import { type ClusterModel, findingOn } from '../model';
import type { Removed } from '../patch/apply';
import { DRIVERS } from '../routes/controllers';
import { middlewareKey } from '../routes/controllers/traefik/read';
import { silenceable } from '../silenceable';
import { textFinder } from '../workloads/mentions';

/** The fields that name a kind without stating it. The checks already follow what a pod mounts or reads. */
const NAMING_FIELDS: Readonly<Record<string, RegExp>> = Object.assign(
  { Service: /^serviceName$/, Secret: /^imagePullSecrets$/ },
  ...DRIVERS.map(({ namingFields }) => namingFields),
);
const ANY_NAMING_FIELD = new RegExp(
  Object.values(NAMING_FIELDS)
    .map(({ source }) => source)
    .join('|'),
);

const IN_TEXT = '(a variable, an argument or a file)';

export function reportDangling(cluster: ClusterModel, removed: Iterable<Removed>): void {
  const items = cluster.items.filter(({ manifest }) => groupKindOf(manifest) !== CRD);
  const inventory = new Inventory(cluster, items);
  const gone = [...removed].filter(({ manifest }) => {
    const reference = {
      kind: manifest.kind,
      name: manifest.metadata.name,
      namespace: manifest.metadata.namespace ?? '',
    };
    // A Namespace that is in use is generated later.
    return manifest.kind !== 'Namespace' && !inventory.find(reference) && !inventory.isDeclared(reference);
  });
  const byWord = new Map<string, Removed[]>();
  for (const each of gone) for (const word of wordsFor(each.manifest)) addTo(byWord, word, each);
  const textsOf = textFinder(items);
  for (const item of gone.length > 0 ? items : []) {
    const named = new Map<Removed, string>();
    for (const { word, field, kind, namespace } of namesIn(item.manifest, textsOf(item.manifest))) {
      for (const each of byWord.get(word) ?? []) {
        const { manifest } = each;
        const { name, namespace: home = namespace } = manifest.metadata;
        const isOfKind = kind ? kind === manifest.kind : NAMING_FIELDS[groupKindOf(manifest)]?.test(field);
        if (isOfKind && (word !== name || home === namespace) && !named.has(each)) named.set(each, field);
      }
    }
    for (const [{ manifest, by }, field] of named) {
      const { name, namespace } = manifest.metadata;
      const entry = `{ kind: '${manifest.kind}', name: '${name}'${namespace ? `, namespace: '${namespace}'` : ''} }`;
      const finding = findingOn(item, {
        rule: 'dangling-reference',
        // A chart often passes its pods the address of a part that they never call.
        severity: field === IN_TEXT && item.traits.imported ? 'warning' : 'error',
        cause: `${labelOf(item.manifest)} still names ${labelOf(manifest)}, which ${by} deletes, renames or moves`,
        fix: `keep that object, or patch the reference too; if it comes from outside, add ${entry} to the Cluster's existing`,
      });
      cluster.findings.push(silenceable(finding));
    }
  }
}

/** All but the first hold the namespace too. */
function wordsFor({ metadata: { name, namespace } }: Manifest): string[] {
  return namespace ? [name, `${namespace}/${name}`, middlewareKey(namespace, name)] : [name];
}

interface Name {
  readonly word: string;
  /** The key of the field or annotation that holds it. */
  readonly field: string;
  readonly kind?: string;
  readonly namespace?: string;
}

function namesIn(manifest: Manifest, podTexts: readonly string[]): Name[] {
  const found: Name[] = [];
  const { namespace } = manifest.metadata;
  const visit = (value: unknown, field: string): void => {
    if (Array.isArray(value)) {
      for (const entry of value) visit(entry, field);
    } else if (isFields(value)) {
      const [word, kind] = [textAt(value, 'name'), textAt(value, 'kind')];
      if (word) found.push({ word, field, kind, namespace: textAt(value, 'namespace') ?? namespace });
      for (const key in value) visit(value[key], key);
    } else if (typeof value === 'string' && ANY_NAMING_FIELD.test(field)) {
      // An annotation may hold a list, or JSON.
      for (const word of value.match(/[\w.@/-]+/g) ?? []) found.push({ word, field, namespace });
    }
  };
  visit(manifest, '');
  // A shorter form than `serviceHost` has may be any word.
  for (const [, word, home] of podTexts.join(' ').matchAll(/(?<![\w-])([\w-]+)\.([\w-]+)\.svc\b/g))
    found.push({ word: word!, field: IN_TEXT, kind: 'Service', namespace: home });
  return found;
}
