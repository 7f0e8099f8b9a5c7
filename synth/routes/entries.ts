// A route as it is read back from a plain manifest, whoever wrote it.
import { type Fields, type Manifest, textAt } from '../../base/manifest';
import type { Driver } from './driver';
import type { PathMatch } from './paths';
import { asRange, EVERYONE, isRange } from './ranges';

export interface ServicePort {
  readonly namespace: string;
  readonly service: string;
  /** Number or name of the Service's port; undefined if the route does not tell, so it may be any. */
  readonly port?: number | string;
  /** A number means the port on the pods. */
  readonly onPods?: boolean;
}

/** One path of some hosts, or one TCP or UDP port if it has no hosts. */
export interface Entry {
  /** `*` stands for any host. */
  readonly hosts: readonly string[];
  /** The requests that it is meant for. */
  readonly match?: PathMatch;
  /** Those that the controller gives it, if they are others. */
  readonly actual?: readonly PathMatch[];
  readonly ignoresCase?: boolean;
  /** Its place where the controller ranks the entries of all hosts together. The lowest comes first. */
  readonly precedence?: readonly (number | string)[];
  /** Set where the controller tries a host's longest pattern first. */
  readonly patternLength?: number;
  readonly backends: readonly ServicePort[];
  readonly guards: readonly Guard[];
  /** The entry points or listeners that it is bound to; all, if it names none. */
  readonly listeners?: readonly string[];
  /** Equal for entries that compete for requests. The default is the controller and the class. */
  readonly server?: string;
  /** Names its cloud load balancer. Another name means another address. */
  readonly balancer?: string;
}

export interface Guard {
  readonly kind: 'authentication' | 'allowList';
  /** Equal for guards that let the same requests in. */
  readonly id: string;
  /** The Service that is asked about each request. */
  readonly server?: ServicePort;
  /** What the address that the controller sees is tested against. */
  readonly ranges?: readonly string[];
}

/** An object that routes refer to by a key, such as a Middleware. */
export interface Filter {
  readonly guards?: readonly Guard[];
  /** Keys of the filters that it stands for. */
  readonly chain?: readonly string[];
  /** It sends plain HTTP away. */
  readonly redirects?: boolean;
}

/** The controller that will serve an object. */
export interface Serving {
  readonly driver: Driver;
  readonly ingressClass: string | undefined;
}

/** What a reader knows beyond the object. */
export interface Reading {
  readonly filters: ReadonlyMap<string, Filter>;
  readonly servingOf: (manifest: Manifest) => Serving | undefined;
}

export type Reader = (manifest: Manifest, namespace: string, reading: Reading) => Entry[];

/** One path of an Ingress. */
export interface IngressReading extends Reading {
  readonly manifest: Manifest;
  readonly namespace: string;
  /** Empty if it is not set. */
  readonly annotation: (key: string) => string;
  readonly host: string;
  /** With `path`, `pathType` and `backend`. */
  readonly fields: Fields;
  readonly match: PathMatch;
  /** Whether its rule has this path too, with the same back end. */
  readonly hasTwin: (path: string, pathType: string) => boolean;
}

/** Set on the objects that lead to the sign-in pages of an authentication server, which must be open. */
export const CALLBACK_ANNOTATION = 'slipway/auth-callback';
export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

export function annotationOf({ metadata }: Manifest, key: string): string {
  return textAt(metadata.annotations, key) ?? '';
}

export function classOf(manifest: Manifest): string | undefined {
  return textAt(manifest.spec, 'ingressClassName') || annotationOf(manifest, CLASS_ANNOTATION) || undefined;
}

export function wordsOf(list: string): string[] {
  return list.match(/[^,\s]+/g) ?? [];
}

export function servicePort(namespace: string, service: unknown, port: unknown): ServicePort[] {
  if (typeof service !== 'string' || service === '') return [];
  return [{ namespace, service, port: typeof port === 'number' || typeof port === 'string' ? port : undefined }];
}

/** References of the form `{ name, namespace?, port, kind?, group? }`, as far as they name a Service. */
export function referenced(namespace: string, references: readonly Fields[]): ServicePort[] {
  return references
    .filter(({ kind = 'Service', group }) => kind === 'Service' && !group)
    .flatMap((to) => servicePort(textAt(to, 'namespace') || namespace, to.name, to.port));
}

export function guardsBehind({ filters }: Reading, keys: readonly string[]): Guard[] {
  if (keys.length === 0) return [];
  const reached = new Set(keys);
  for (const key of reached) for (const next of filters.get(key)?.chain ?? []) reached.add(next);
  return [...reached].flatMap((key) => filters.get(key)?.guards ?? []);
}

/** No guard if the list is empty, or admits everyone. */
export function allowing(list: unknown): Guard[] {
  const words = Array.isArray(list) ? list.map(String) : typeof list === 'string' ? wordsOf(list) : [];
  if (words.length === 0 || words.includes(EVERYONE)) return [];
  const ranges = words.filter(isRange).map(asRange).sort();
  return [{ kind: 'allowList', id: ranges.join(), ranges }];
}

/** Authentication by whatever `id` names; by a Service, if it is the URL of one. No guard if it is empty. */
export function asking(id: string | undefined): Guard[] {
  if (!id) return [];
  const [, service, namespace, port = 80] = /^http:\/\/([\w-]+)\.([\w-]+)\.svc[\w.]*(?::(\d+))?/.exec(id) ?? [];
  const server = service && namespace ? { namespace, service, port: Number(port) } : undefined;
  return [{ kind: 'authentication', id, server }];
}

/** A guard of `entry` that `other` lacks. */
export function guardLost(entry: Entry, other: Entry): Guard | undefined {
  return entry.guards.find(({ kind, id }) => !other.guards.some((guard) => guard.kind === kind && guard.id === id));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
