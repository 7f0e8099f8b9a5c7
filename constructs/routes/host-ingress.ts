// One Ingress whose hosts each lead to a port of one Service, and each have a certificate of their own.
import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { groupBy } from '../../base/collections';
import { compareText, shorten, shortHash } from '../../base/names';
import { CONTROLLERS } from '../../synth/routes/controllers';
import { insteadOf } from '../../synth/routes/driver';
import { backendOf, emitRoute } from '../../synth/routes/emit';
import { cannot, type PlanBase } from '../../synth/routes/plan';
import { inPass } from '../../tree/passes';
import { controllerOf, inheritedProp } from '../core/inherited';
import { provideSecret } from './certificates';
import { contextOf } from './context';
import { assumeController, chooseController } from './controller';
import { tlsOf } from './resolve';
import { Route } from './route';

export interface HostRouting {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly service: ApiObject;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly portByHost: ReadonlyMap<string, number>;
}

export function routeHosts(at: Construct, routing: HostRouting): void {
  const { name, namespace, service, labels } = routing;
  const entries = [...routing.portByHost].sort(([a], [b]) => compareText(a, b));
  const chosen = controllerOf(at);
  if (chosen && (!CONTROLLERS[chosen].plainIngress || inheritedProp(at, 'internal')))
    return routeEachPort(at, routing, entries);
  const context = contextOf(at);
  const controller = chooseController(context, at);
  if (!controller) return;
  const annotations = { ...inheritedProp(at, 'routeAnnotations'), ...routing.annotations };
  const plan: PlanBase = { context, at, name, namespace, controller, annotations };
  const tls = tlsOf(plan);
  if (tls?.certificate)
    cannot(plan, 'tlsCertificate', 'use tls.certificate', insteadOf(controller.driver, 'tlsCertificate')!);
  const secrets = entries.map(([host]) => ({
    hosts: [host],
    secretName: (!tls?.issuer && tls?.secret) || secretFor(host),
  }));
  const spec = {
    ingressClassName: controller.ingressClass,
    tls: tls && secrets,
    rules: entries.map(([host, port]) => ({
      host,
      http: { paths: [{ path: '/', pathType: 'Prefix', backend: backendOf({ service: service.name, port }) }] },
    })),
  };
  const own = controller.driver.plainIngress!(plan, tls);
  const ingress = emitRoute(plan, { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', name, spec, own });
  for (const [key, value] of Object.entries(labels)) ingress.metadata.addLabel(key, value);
  assumeController(context, at, controller);
  if (!tls) return;
  inPass('link', at, () => {
    for (const { hosts, secretName } of secrets) provideSecret(plan, { hosts, issuer: tls.issuer, secret: secretName });
  });
}

function secretFor(host: string): string {
  return shorten(`${host.replace('*', `wildcard-${shortHash(host, 4)}`)}-tls`, 253);
}

function routeEachPort(at: Construct, routing: HostRouting, entries: readonly (readonly [string, number])[]): void {
  const { name, namespace, service, annotations } = routing;
  for (const [port, group] of groupBy(entries, ([, port]) => port)) {
    const hosts = group.map(([host]) => host);
    new Route(at, `port${port}`, { name: shorten(`${name}-${port}`), namespace, service, port, hosts, annotations });
  }
}
