// What each controller can do. Warnings, errors and the table in docs/routes.md all come from here.
import type { IngressController } from '../core/route-defaults';

/** Traefik extends Gateway API with its Middlewares, so as a Gateway it has a row of its own. */
export type Dialect = IngressController | 'gateway-traefik';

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
  sharedHost: { title: 'Hosts shared by routes', protects: false },
  allowFrom: { title: 'Allow-lists', protects: true },
  auth: { title: 'Forward authentication', protects: true },
  tlsSecret: { title: 'TLS from an issuer or a Secret', protects: true },
  tlsCertificate: { title: 'TLS from a cloud certificate', protects: true },
} as const;

export type Feature = keyof typeof FEATURES;

/** It works, perhaps within a limit; or it does not, and `instead` names the controller's own setting. */
export type Support = true | { readonly limit: string } | { readonly instead: string };

export interface Row {
  readonly defaultClass?: string;
  /** Whether it carries TCP and UDP ports. */
  readonly ports: boolean;
  readonly features: Readonly<Record<Feature, Support>>;
}

const NO_CLOUD_CERTIFICATE = { instead: 'set tls.issuer or tls.secret' };
const VENDOR_POLICY = "attach a policy of your Gateway's vendor, or set ingressClass: 'traefik' if that serves it";

const ALL: Row['features'] = {
  wildcard: true,
  exact: true,
  rewrite: true,
  split: true,
  byHeader: true,
  maxBodySize: true,
  timeout: true,
  websocket: true,
  grpc: true,
  sharedHost: true,
  allowFrom: true,
  auth: true,
  tlsSecret: true,
  tlsCertificate: NO_CLOUD_CERTIFICATE,
};

const BUFFERED = { limit: 'Traefik buffers requests and responses to enforce it' };
const OWN_GATEWAY = { limit: 'the Gateway must be in the program, since it gets a listener for each host' };

export const SUPPORT: Readonly<Record<Dialect, Row>> = {
  traefik: { defaultClass: 'traefik', ports: true, features: { ...ALL, maxBodySize: BUFFERED } },
  'ingress-nginx': {
    defaultClass: 'nginx',
    ports: false,
    features: {
      ...ALL,
      split: { limit: 'two Services' },
      byHeader: { limit: "one match of one header, to the same Service as the path's split" },
    },
  },
  'f5-nginx': {
    defaultClass: 'nginx',
    ports: true,
    features: {
      ...ALL,
      grpc: { limit: 'it needs TLS, and http2 in the ConfigMap' },
      auth: { limit: 'passing headers on needs -enable-snippets' },
    },
  },
  openshift: {
    ports: false,
    features: {
      ...ALL,
      exact: { instead: "leave exact out: a Route's spec.path is always a prefix" },
      split: { limit: 'four Services, whose ports have the same name' },
      byHeader: { instead: "give the other Service a host or a path: a Route's spec matches on nothing else" },
      maxBodySize: { instead: 'limit the body in the app: no haproxy.router.openshift.io annotation does' },
      grpc: {
        instead: 'serve TLS in the app, and patch spec.tls.termination to passthrough',
      },
      auth: { instead: 'put oauth-proxy in front of the app, as a sidecar' },
    },
  },
  alb: {
    defaultClass: 'alb',
    ports: false,
    features: {
      ...ALL,
      rewrite: { limit: 'it needs the AWS Load Balancer Controller 2.14.1, not EKS Auto Mode' },
      split: { limit: 'five Services' },
      byHeader: { limit: 'two headers in a match' },
      maxBodySize: {
        instead: 'name a web ACL with a size rule in the annotation alb.ingress.kubernetes.io/wafv2-acl-arn',
      },
      timeout: { limit: 'up to 4000 seconds' },
      grpc: { limit: 'it needs TLS' },
      sharedHost: {
        instead: 'put the paths in one route, or give each the annotation alb.ingress.kubernetes.io/group.name',
      },
      auth: { instead: 'sign in with OIDC, through the annotation alb.ingress.kubernetes.io/auth-type' },
      tlsSecret: { instead: 'set tls.certificate to an ACM ARN, or tls: true to have one found in ACM' },
      tlsCertificate: true,
    },
  },
  gce: {
    defaultClass: 'gce',
    ports: false,
    features: {
      ...ALL,
      wildcard: { limit: 'not with a ManagedCertificate' },
      rewrite: { instead: "use ingress: 'gateway', whose HTTPRoute has the filter URLRewrite" },
      split: { instead: "use ingress: 'gateway', whose HTTPRoute has backendRefs[].weight" },
      byHeader: { instead: "use ingress: 'gateway', whose HTTPRoute has matches[].headers" },
      maxBodySize: { instead: "name a Cloud Armor policy with a size rule in a BackendConfig's securityPolicy" },
      grpc: { instead: 'serve TLS in the app, and set HTTP2 in the Service annotation cloud.google.com/app-protocols' },
      sharedHost: { instead: 'put the paths in one route: each Ingress gets a load balancer for its own spec.rules' },
      allowFrom: { instead: "name a Cloud Armor policy in a BackendConfig's securityPolicy" },
      auth: { instead: 'turn on iap in a BackendConfig' },
      tlsCertificate: true,
    },
  },
  gateway: {
    ports: true,
    features: {
      ...ALL,
      maxBodySize: { instead: VENDOR_POLICY },
      allowFrom: { instead: VENDOR_POLICY },
      auth: { instead: VENDOR_POLICY },
      tlsSecret: OWN_GATEWAY,
    },
  },
  'gateway-traefik': {
    ports: true,
    features: {
      ...ALL,
      maxBodySize: BUFFERED,
      timeout: { instead: "set serversTransport.forwardingTimeouts in Traefik's install configuration" },
      tlsSecret: OWN_GATEWAY,
    },
  },
};

/** What to do where the controller lacks a feature; undefined if it has it. */
export function insteadOf(dialect: Dialect, feature: Feature): string | undefined {
  const support = SUPPORT[dialect].features[feature];
  return support !== true && 'instead' in support ? support.instead : undefined;
}

export function titleOf(dialect: Dialect): string {
  return dialect === 'gateway-traefik' ? 'gateway (Traefik)' : dialect;
}
