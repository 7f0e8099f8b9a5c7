// The one reader of routes, for checks, network policies and `diff`. Each driver reads its own kinds and annotations.
import { type Fields, groupKindOf, listAt, type Manifest, textAt, valueAt } from '../../base/manifest';
import { DRIVERS } from './controllers';
import { annotationOf, type Entry, type Filter, type Reader, type Reading, servicePort } from './entries';
import { asPrefix, encoded } from './paths';

export const INGRESS = 'Ingress.networking.k8s.io';

const READERS = new Map<string, Reader>([
  [INGRESS, readIngress],
  ...DRIVERS.flatMap(({ kinds = {} }) => Object.entries(kinds)),
]);
const FILTER_READERS = new Map(DRIVERS.flatMap(({ filters = {} }) => Object.entries(filters)));
const ALONE: Reading = { filters: new Map(), servingOf: () => undefined };

export const ROUTE_KINDS = [...READERS.keys()].map((groupKind) => groupKind.split('.')[0]!);

export function filtersIn(manifests: readonly Manifest[]): Map<string, Filter> {
  const filters = manifests.filter((manifest) => FILTER_READERS.has(groupKindOf(manifest)));
  return new Map(filters.flatMap((manifest) => FILTER_READERS.get(groupKindOf(manifest))!(manifest)));
}

export function isRoute(manifest: Manifest): boolean {
  return READERS.has(groupKindOf(manifest));
}

/** Empty for an object that is no route, and for one that only redirects. */
export function entriesOf(manifest: Manifest, reading = ALONE): Entry[] {
  return READERS.get(groupKindOf(manifest))?.(manifest, manifest.metadata.namespace ?? '', reading) ?? [];
}

/** An annotation counts only if the serving controller reads it. Where that is unknown, they all do. */
function readIngress(manifest: Manifest, namespace: string, { filters, servingOf }: Reading): Entry[] {
  const driver = servingOf(manifest)?.driver;
  const annotation = (key: string): string => annotationOf(manifest, key);
  const backendsOf = ({ backend }: Fields): Entry['backends'] => {
    const port = valueAt(backend, 'service', 'port', 'number') || valueAt(backend, 'service', 'port', 'name');
    return servicePort(namespace, textAt(backend, 'service', 'name'), port);
  };
  const readPaths = (host: string, paths: readonly Fields[]): Entry[] => {
    const keyOf = (path: unknown, type: unknown, { backend }: Fields): string => JSON.stringify([path, type, backend]);
    const all = new Set(paths.length > 1 ? paths.map((each) => keyOf(each.path, each.pathType, each)) : []);
    return paths.map((fields) => {
      const text = encoded(textAt(fields, 'path') || '/');
      const [exact, isPrefix] = [fields.pathType === 'Exact', fields.pathType === 'Prefix'];
      const match = { path: isPrefix ? asPrefix(text) : text, exact, loose: !exact && !isPrefix && text !== '/' };
      const hasTwin = (path: string, type: string): boolean => all.size > 0 && all.has(keyOf(path, type, fields));
      const path = { filters, servingOf, manifest, namespace, annotation, host, fields, match, hasTwin };
      const entry: Entry = { hosts: [host], match, backends: backendsOf(fields), guards: [] };
      // A port's name may stand for an annotation, which is then missing.
      const isPlain = !manifest.metadata.annotations && typeof entry.backends[0]?.port === 'number';
      for (const { readIngress: read } of isPlain ? [] : driver ? [driver] : DRIVERS) {
        const more = read?.(path);
        if (more) Object.assign(entry, more, { guards: entry.guards.concat(more.guards ?? []) });
      }
      return Object.assign(entry, driver?.matchIngress?.(path));
    });
  };
  const entries = listAt(manifest, 'spec', 'rules').flatMap((rule) =>
    readPaths(textAt(rule, 'host') || '*', listAt(rule, 'http', 'paths')),
  );
  const backend = valueAt(manifest, 'spec', 'defaultBackend');
  if (!backend) return entries;
  return [...entries, { ...readPaths('*', [{ backend }])[0]!, match: { path: '/', partial: true }, actual: [] }];
}
