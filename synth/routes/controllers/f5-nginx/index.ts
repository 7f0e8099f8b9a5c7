import { BY_INTERNAL_INGRESS, type Driver, NO_CLOUD_CERTIFICATE, solveByClass } from '../../driver';
import { isNginxGuard } from '../../nginx-annotations';
import { writeTransportServer } from './ports';
import {
  matchIngress,
  readAnnotations,
  readDelegations,
  readPolicy,
  readTransportServer,
  readVirtualServer,
} from './read';
import { HAS_POLICIES, NGINX_API, writeF5 } from './write';

export const f5Nginx: Driver = {
  title: 'f5-nginx',
  product: 'F5 NGINX Ingress Controller, with its CRDs,',
  apis: [NGINX_API],
  defaultClass: 'nginx',
  classController: /^nginx\.org\//,
  workloadNames: ['nginx-ingress'],
  internalBy: ['ingressClass'],
  prefixes: ['nginx.org/', 'nginx.com/'],
  features: {
    internal: BY_INTERNAL_INGRESS,
    tlsCertificate: NO_CLOUD_CERTIFICATE,
    grpc: { limit: 'it needs TLS, and http2 in the ConfigMap' },
    auth: { limit: 'it needs release 5.5, and -enable-snippets' },
    maxBodySize: { limit: 'over 1Mi behind a split or a header match, it needs -enable-snippets' },
  },
  write: writeF5,
  writePort: writeTransportServer,
  plainIngress: (_, tls) => ({ 'nginx.org/ssl-redirect': String(tls?.redirect ?? false) }),
  ownCertificate: "The certificate of the controller's `-wildcard-tls-secret`",
  // The redirect to HTTPS covers the challenge too, and with no Secret the handshake is refused.
  certificateAnnotations: () => ({ 'cert-manager.io/issue-temporary-certificate': 'true' }),
  http01: solveByClass,
  kinds: {
    'VirtualServer.k8s.nginx.org': readVirtualServer,
    'VirtualServerRoute.k8s.nginx.org': readVirtualServer,
    'TransportServer.k8s.nginx.org': readTransportServer,
  },
  readIngress: readAnnotations,
  matchIngress,
  filters: { 'Policy.k8s.nginx.org': readPolicy, 'VirtualServer.k8s.nginx.org': readDelegations },
  namingFields: { 'Policy.k8s.nginx.org': /(^|\/)policies$/ },
  isGuard: (name, value) =>
    /^(policies|basic-auth-secret|jwt-key)$/.test(name) || (name.endsWith('-snippets') && isNginxGuard(name, value)),
  untranslated: (version) =>
    version ? undefined : `set ingressVersion, if the controller is ${HAS_POLICIES} or later; or `,
  final: () => require('./final') as typeof import('./final'),
};
