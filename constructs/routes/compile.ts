// Compiles all routes of a cluster together, since they share hosts, Gateways and Services.
import type { IngressController } from '../core/route-defaults';
import { provideSecret } from './certificates';
import { newClaims } from './claims';
import { writeAlb } from './controllers/alb';
import { writeF5 } from './controllers/f5-nginx';
import { addListeners, writeGateway } from './controllers/gateway';
import { gceCertificateAnnotations, writeGce } from './controllers/gce';
import { writeIngressNginx } from './controllers/ingress-nginx';
import { writeOpenShift } from './controllers/openshift';
import { writeTraefik } from './controllers/traefik';
import { assumeController } from './edge';
import { fit } from './fit';
import { isRoot, type Plan } from './plan';
import { callbackOf, type Request, resolve } from './resolve';
import { type Site, siteOf } from './site';

interface Compiler {
  /** Runs for every plan before any is written. */
  readonly prepare?: (plan: Plan) => void;
  readonly write: (plan: Plan) => void;
  /** What is assumed when a route names no certificate. */
  readonly ownCertificate?: string;
  readonly certificateAnnotations?: (plan: Plan) => Record<string, string>;
  readonly needsSecretFirst?: boolean;
}

const COMPILERS: Readonly<Record<IngressController, Compiler>> = {
  traefik: { write: writeTraefik, ownCertificate: "Traefik's default certificate (the TLSStore `default`)" },
  'ingress-nginx': {
    write: writeIngressNginx,
    ownCertificate: "The certificate of the controller's `--default-ssl-certificate`",
  },
  'f5-nginx': { write: writeF5, ownCertificate: "The certificate of the controller's `-wildcard-tls-secret`" },
  openshift: { write: writeOpenShift, ownCertificate: "The router's default certificate", needsSecretFirst: true },
  alb: { write: writeAlb, ownCertificate: 'A certificate in AWS Certificate Manager' },
  gce: { write: writeGce, certificateAnnotations: gceCertificateAnnotations },
  gateway: {
    prepare: addListeners,
    write: writeGateway,
    ownCertificate: "The certificate on the Gateway's HTTPS listener",
  },
};

function newQueue(): Request[] {
  return [];
}

export function compileLater(request: Request): void {
  const site = siteOf(request.at);
  const queue = site.shared(newQueue);
  if (queue.push(request) === 1) site.late(() => compile(site, queue.splice(0)));
}

function compile(site: Site, requests: readonly Request[]): void {
  site.forgetObjects();
  const claims = site.shared(newClaims);
  const routes = requests
    .flatMap((request) => resolve(site, request) ?? [])
    .flatMap((plan) => claims.add(fit(plan)) ?? []);
  const callbacks = routes.flatMap((plan) => callbackOf(plan) ?? []).flatMap((plan) => claims.add(plan) ?? []);
  // Where one object must own a host, it is that of the route with the root path.
  const rank = (plan: Plan): number => (plan.rules.some(isRoot) ? 0 : 1);
  const plans = [...routes.sort((a, b) => rank(a) - rank(b)), ...callbacks];
  for (const plan of routes) COMPILERS[plan.edge.controller].prepare?.(plan);
  for (const plan of plans) write(plan, COMPILERS[plan.edge.controller]);
}

function write(plan: Plan, compiler: Compiler): void {
  const { site, tls, hosts } = plan;
  assumeController(site, plan.at, plan.edge);
  site.assume('DNS', "Each route's hosts resolve to the address of its ingress controller or load balancer.");
  if (tls?.secret) {
    const annotations = compiler.certificateAnnotations?.(plan);
    provideSecret(plan, { ...tls, hosts, annotations, first: compiler.needsSecretFirst });
  } else if (tls && !tls.certificate && !plan.isCallback && compiler.ownCertificate) {
    site.assume(
      'Certificate',
      `${compiler.ownCertificate} is trusted and covers the hosts of the routes that name no other. To name one, set \`tls\`.`,
    );
  }
  compiler.write(plan);
}
