import { BY_INTERNAL_INGRESS, type Driver, NO_CLOUD_CERTIFICATE, solveByClass } from '../../driver';
import { guardsBehind, wordsOf } from '../../entries';
import { TRAEFIK_API } from './middlewares';
import { matchIngress, readAnnotations, readIngressRoute, readMiddleware, readPorts, TRAEFIK_PREFIX } from './read';
import { plainTraefikAnnotations, writeTraefik, writeTraefikPort } from './write';

export const traefik: Driver = {
  title: 'traefik',
  product: 'Traefik 3, with its CRDs,',
  apis: [TRAEFIK_API],
  defaultClass: 'traefik',
  classController: /^traefik\.io\//,
  workloadNames: ['traefik'],
  internalBy: ['ingressClass', 'listeners'],
  servesEveryClass: true,
  prefixes: [TRAEFIK_PREFIX],
  listAnnotations: [`${TRAEFIK_PREFIX}router.middlewares`],
  features: {
    maxBodySize: { limit: 'Traefik buffers requests and responses to enforce it' },
    internal: BY_INTERNAL_INGRESS,
    auth: { limit: "before 3.7, a `signInPath` must redirect, and takes the app's own 401s too" },
    tlsCertificate: NO_CLOUD_CERTIFICATE,
  },
  write: writeTraefik,
  writePort: writeTraefikPort,
  plainIngress: plainTraefikAnnotations,
  ownCertificate: "Traefik's default certificate (the TLSStore `default`)",
  http01: solveByClass,
  kinds: {
    'IngressRoute.traefik.io': readIngressRoute,
    'IngressRouteTCP.traefik.io': readPorts,
    'IngressRouteUDP.traefik.io': readPorts,
  },
  readIngress: readAnnotations,
  matchIngress,
  filters: { 'Middleware.traefik.io': readMiddleware, 'MiddlewareTCP.traefik.io': readMiddleware },
  namingFields: {
    'Middleware.traefik.io': /(^|\.)middlewares$/,
    'MiddlewareTCP.traefik.io': /^middlewares$/,
    'ServersTransport.traefik.io': /^serversTransport$|\.serverstransport$/,
  },
  // One that the program does not hold may be anything.
  isGuard: (name, value, { reading }) =>
    name === 'router.middlewares' &&
    wordsOf(value).some((key) => !reading.filters.has(key) || guardsBehind(reading, [key]).length > 0),
  final: () => require('./final') as typeof import('./final'),
};
