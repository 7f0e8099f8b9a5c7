import { BY_INTERNAL_INGRESS, type Driver, NO_CLOUD_CERTIFICATE, solveByClass } from '../../driver';
import { isNginxGuard, NGINX_PREFIX } from '../../nginx-annotations';
import { matchIngress, readAnnotations } from './read';
import { prepareIngressNginx, writeIngressNginx } from './write';

export const ingressNginx: Driver = {
  title: 'ingress-nginx',
  product: 'ingress-nginx, which is retired and gets no security fixes,',
  defaultClass: 'nginx',
  classController: /^k8s\.io\/.*nginx|^webapprouting\.kubernetes\.azure\.com\//,
  workloadNames: ['ingress-nginx'],
  internalBy: ['ingressClass'],
  prefixes: [NGINX_PREFIX],
  features: {
    internal: BY_INTERNAL_INGRESS,
    auth: { limit: 'no `public` path to an app that gets `responseHeaders`' },
    tlsCertificate: NO_CLOUD_CERTIFICATE,
    split: { limit: 'two Services' },
    byHeader: { limit: "one match of one header, to the same Service as the path's split" },
  },
  prepare: prepareIngressNginx,
  write: writeIngressNginx,
  plainIngress: (_, tls) => ({ [`${NGINX_PREFIX}ssl-redirect`]: String(tls?.redirect ?? false) }),
  ownCertificate: "The certificate of the controller's `--default-ssl-certificate`",
  http01: solveByClass,
  readIngress: readAnnotations,
  matchIngress,
  namingFields: { ConfigMap: /\/(auth-proxy-set-headers|custom-headers)$/ },
  isGuard: isNginxGuard,
  final: () => require('./final') as typeof import('./final'),
};
