// What Slipway knows of one ingress controller. Warnings, errors and the table in docs/routes.md come from it.
import type { IConstruct } from 'constructs';
import type { Fields, Manifest } from '../../base/manifest';
import type { Item } from '../model';
import type { RouteContext } from './context';
import type { Entry, Filter, IngressReading, Reader } from './entries';
import type { FinalRoutes } from './final';
import type { NginxSettings, Setting } from './nginx-annotations';
import type { Annotations, ControllerChoice, Plan, PlanBase, PortPlan, Tls } from './plan';
import type { Routing } from './routing';

export interface Driver {
  readonly title: string;
  /** The subject of "... is installed", in the bootstrap README. */
  readonly product: string;
  /** `group/version` of the APIs that come with it. */
  readonly apis?: readonly string[];
  readonly defaultClass?: string;
  /** Matches `spec.controller` of its IngressClasses. Left out if it serves no Ingress. */
  readonly classController?: RegExp;
  /** It looks for its class in the old annotation alone. */
  readonly readsClassAnnotation?: boolean;
  /** The values of `app.kubernetes.io/name` on its pods. Left out if they are not the user's to run. */
  readonly workloadNames?: readonly string[];
  /** The fields of `internalIngress` that keep a route internal. Left out if it makes internal load balancers itself. */
  readonly internalBy?: readonly ('ingressClass' | 'listeners' | 'gateway')[];
  /** Whether an Ingress gets an internal load balancer, where it makes those itself. */
  readonly isInternal?: (ingress: Manifest) => boolean;
  /** Unless told otherwise, each installation takes the Ingresses of all the others' classes. */
  readonly servesEveryClass?: boolean;
  /** The kind of its own that takes its annotations, as an Ingress does. */
  readonly annotatedKind?: string;
  /** Of the annotations that only this controller reads. */
  readonly prefixes?: readonly string[];
  /** Annotations that hold a list, so that a user's value adds to ours. */
  readonly listAnnotations?: readonly string[];
  /** The features that have a limit, or that it lacks. */
  readonly features: Readonly<Partial<Record<Feature, Support>>>;

  /** Completes the choice with what the program holds, such as a Gateway. */
  readonly attach?: (choice: ControllerChoice, context: RouteContext, at: IConstruct) => ControllerChoice;
  /** Runs for every plan before any is written. */
  readonly prepare?: (plan: Plan) => void;
  readonly write: (plan: Plan) => void;
  /** Left out if it carries no TCP or UDP ports. */
  readonly writePort?: (plan: PortPlan) => void;
  /** For one Ingress with many hosts and nothing but a redirect. Left out if it cannot serve that. */
  readonly plainIngress?: (plan: PlanBase, tls: Tls | undefined) => Annotations;

  /** What is assumed when a route names no certificate. */
  readonly ownCertificate?: string;
  readonly certificateAnnotations?: (plan: Plan) => Record<string, string>;
  /** It refuses a route while the route's Secret is missing. */
  readonly needsSecretFirst?: boolean;
  /** cert-manager's solver. Left out if it cannot use a certificate from cert-manager. */
  readonly http01?: (choice: ControllerChoice) => Fields;

  /** Readers of its own route kinds, by `Kind.group`. */
  readonly kinds?: Readonly<Record<string, Reader>>;
  /** What its annotations add to a path of an Ingress. */
  readonly readIngress?: (ingress: IngressReading) => Partial<Entry>;
  /** Which requests it gives to that path, where that is not what Kubernetes says. */
  readonly matchIngress?: (ingress: IngressReading) => Partial<Entry>;
  /** Readers of the objects that its routes refer to, by `Kind.group`. They give the keys of those references. */
  readonly filters?: Readonly<Record<string, (manifest: Manifest) => [key: string, filter: Filter][]>>;
  /** By `Kind.group`: the keys of the fields and annotations that name such an object without stating its kind. */
  readonly namingFields?: Readonly<Record<string, RegExp>>;
  /** Whether one of its annotations, named without the prefix, keeps some requests out. */
  readonly isGuard?: (name: string, value: string, routes: FinalRoutes) => boolean;
  /** The first remedy for a guard that was not translated, if its release is why. It ends in `or `. */
  readonly untranslated?: (version: string | undefined) => string | undefined;
  /** Its work on a cluster's finished objects, loaded only if it serves one. */
  readonly final?: () => FinalSteps;
}

export interface FinalSteps {
  /** Says the ingress-nginx annotations of an Ingress that it serves in its own terms, as far as it can. */
  readonly translate?: (translation: Translation) => void;
  /** Mends or reports what only a host as a whole shows. */
  readonly complete: (routes: FinalRoutes, driver: Driver) => void;
}

export interface Translation {
  readonly routes: FinalRoutes;
  readonly item: Item;
  readonly routing: Routing;
  readonly settings: NginxSettings;
  /** The entries of `spec.rules[].http.paths`. */
  readonly paths: readonly Fields[];
  /** Takes the annotations of these settings off the Ingress. Those that stay are reported. */
  readonly meets: (...settings: Setting[]) => void;
  /** Sets an annotation, unless the Ingress has it. */
  readonly set: (key: string, value: string | undefined) => void;
}

export const FEATURES = {
  wildcard: { title: 'Wildcard hosts', protects: false },
  exact: { title: 'Exact paths', protects: false },
  rewrite: { title: 'Rewrites', protects: false },
  split: { title: 'Weighted splits', protects: false },
  byHeader: { title: 'Header matches', protects: false },
  maxBodySize: { title: 'Body limits', protects: false },
  timeout: { title: 'Time-outs', protects: false },
  websocket: { title: 'WebSocket', protects: false },
  grpc: { title: 'gRPC', protects: false },
  sharedHost: { title: 'Hosts shared by routes', protects: true },
  internal: { title: 'Internal routes', protects: true },
  allowFrom: { title: 'Allow-lists', protects: true },
  auth: { title: 'Forward authentication', protects: true },
  tlsSecret: { title: 'TLS from an issuer or a Secret', protects: true },
  tlsCertificate: { title: 'TLS from a cloud certificate', protects: true },
} as const;

export type Feature = keyof typeof FEATURES;

/** It works within a limit; or it does not, and `instead` names the controller's own setting. */
export type Support = { readonly limit: string } | { readonly instead: string };

export const BY_INTERNAL_INGRESS = { limit: '`internalIngress` must name what serves them' };
export const NO_CLOUD_CERTIFICATE = { instead: 'set tls.issuer or tls.secret' };

/** What to do where the controller lacks a feature; undefined if it has it. */
export function insteadOf({ features }: Driver, feature: Feature): string | undefined {
  const support = features[feature];
  return support && 'instead' in support ? support.instead : undefined;
}

export function solveByClass({ ingressClass }: ControllerChoice): Fields {
  return { ingress: { ingressClassName: ingressClass } };
}
