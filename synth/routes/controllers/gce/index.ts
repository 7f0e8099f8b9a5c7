import type { Driver } from '../../driver';
import { annotationOf, CLASS_ANNOTATION, classOf } from '../../entries';
import { gceCertificateAnnotations, INTERNAL_CLASS, writeGce } from './write';

export const gce: Driver = {
  title: 'gce',
  product: "GKE's Ingress controller",
  apis: ['cloud.google.com/v1', 'networking.gke.io/v1', 'networking.gke.io/v1beta1'],
  defaultClass: 'gce',
  classController: /ingress-gce$/,
  readsClassAnnotation: true,
  isInternal: (ingress) => annotationOf(ingress, CLASS_ANNOTATION) === INTERNAL_CLASS,
  features: {
    tlsSecret: { limit: 'under a GitOps tool, an ACME issuer needs `dns01`' },
    wildcard: { limit: 'not with a ManagedCertificate' },
    rewrite: { instead: "use ingress: 'gateway', whose HTTPRoute has the filter URLRewrite" },
    split: { instead: "use ingress: 'gateway', whose HTTPRoute has backendRefs[].weight" },
    byHeader: { instead: "use ingress: 'gateway', whose HTTPRoute has matches[].headers" },
    maxBodySize: { instead: "name a Cloud Armor policy with a size rule in a BackendConfig's securityPolicy" },
    grpc: { instead: 'serve TLS in the app, and set HTTP2 in the Service annotation cloud.google.com/app-protocols' },
    sharedHost: { instead: 'put the paths in one route: each Ingress gets a load balancer for its own spec.rules' },
    allowFrom: { instead: "name a Cloud Armor policy in a BackendConfig's securityPolicy" },
    auth: { instead: 'turn on iap in a BackendConfig' },
  },
  attach: (choice) =>
    choice.internal ? { ...choice, ingressClass: INTERNAL_CLASS, key: `${choice.name}/${INTERNAL_CLASS}` } : choice,
  write: writeGce,
  certificateAnnotations: gceCertificateAnnotations,
  // Each Certificate names its own Ingress, which cert-manager refuses beside a class.
  http01: () => ({ ingress: {} }),
  matchIngress: ({ manifest, namespace }) => ({
    balancer: `${classOf(manifest) ?? 'gce'} ${namespace}/${manifest.metadata.name}`,
  }),
  namingFields: {
    'BackendConfig.cloud.google.com': /\/backend-config$/,
    'FrontendConfig.networking.gke.io': /\.FrontendConfig$/,
    'ManagedCertificate.networking.gke.io': /\/managed-certificates$/,
  },
  final: () => require('./final') as typeof import('./final'),
};
