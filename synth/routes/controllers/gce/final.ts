// What GKE needs once the Services and pods behind its Ingresses are final.
import { groupBy } from '../../../../base/collections';
import { annotate, type Fields, fieldsAt, labelOf, listAt, textAt, valueAt } from '../../../../base/manifest';
import { shorten } from '../../../../base/names';
import { podTemplateOf } from '../../../../base/pods';
import { inlineCode } from '../../../../base/text';
import { gitOpsDriver } from '../../../gitops/drivers';
import type { ClusterModel, Item } from '../../../model';
import type { Driver, Translation } from '../../driver';
import { annotationOf, classOf, parseJson } from '../../entries';
import type { FinalRoutes } from '../../final';
import {
  BACKEND_CONFIG,
  CHALLENGE_INGRESS,
  configFor,
  ENDPOINT_GROUPS,
  FRONTEND_CONFIG,
  INTERNAL_CLASS,
  withConfig,
} from './write';

interface Backend {
  readonly service: Item;
  /** The Service's entry for the port. */
  readonly port: Fields;
}

export function translate({ routes, item, settings, meets, set }: Translation): void {
  const { timeoutSeconds, httpsRedirect, protocol, maxBodyBytes } = settings;
  const { manifest } = item;
  const backends = backendsOf(routes, item);
  const isWhole = backends.length > 0 && backends.every((backend) => backend !== undefined);
  const specs = isWhole && timeoutSeconds ? backends.map((backend) => configOf(routes, item, backend)) : [undefined];
  for (const spec of specs) if (spec) spec.timeoutSec ??= timeoutSeconds;
  if (specs.every(Boolean)) meets('timeoutSeconds');
  if (isWhole && protocol?.endsWith('S') && backends.every(({ port }) => port.name)) {
    for (const { service, port } of backends) {
      const key = 'cloud.google.com/app-protocols';
      const known = parseJson(annotationOf(service.manifest, key));
      const protocols = { [String(port.name)]: protocol === 'HTTPS' ? 'HTTPS' : 'HTTP2', ...fieldsAt(known) };
      annotate(service.manifest, key, JSON.stringify(protocols));
    }
    meets('protocol');
  }
  const canRedirect =
    listAt(manifest, 'spec', 'tls').length > 0 &&
    classOf(manifest) !== INTERNAL_CLASS &&
    !annotationOf(manifest, FRONTEND_CONFIG);
  if (httpsRedirect && canRedirect) {
    const name = shorten(`${manifest.metadata.name}-nginx`);
    routes.add(item, 'networking.gke.io/v1beta1', 'FrontendConfig', { name }, { redirectToHttps: { enabled: true } });
    set(FRONTEND_CONFIG, name);
  }
  if (!httpsRedirect || canRedirect) meets('httpsRedirect');
  if (maxBodyBytes === Infinity) meets('maxBodyBytes');
}

export function complete(routes: FinalRoutes, driver: Driver): void {
  const done = new Set<Fields>();
  for (const item of routes.servedBy(driver)) {
    for (const backend of backendsOf(routes, item)) {
      if (backend && !done.has(backend.port) && done.add(backend.port)) checkHealth(routes, item, backend);
    }
  }
  checkChallenges(routes);
}

function backendsOf(routes: FinalRoutes, item: Item): (Backend | undefined)[] {
  return routes.entriesOf(item).flatMap(({ backends }) =>
    backends.map((to) => {
      const service = routes.service(to.namespace, to.service);
      const port = listAt(service?.manifest.spec, 'ports').find(
        (each) => each.port === to.port || each.name === to.port,
      );
      return service && port && { service, port };
    }),
  );
}

function configName({ service, port }: Backend): unknown {
  return configFor(parseJson(annotationOf(service.manifest, BACKEND_CONFIG)), port.port, port.name);
}

/** The `spec` of the port's BackendConfig, made if it has none. Undefined if it has the user's own. */
function configOf(routes: FinalRoutes, user: Item, backend: Backend): Fields | undefined {
  const { manifest } = backend.service;
  const { namespace } = manifest.metadata;
  const named = configName(backend);
  const known = routes.named('BackendConfig', namespace, typeof named === 'string' ? named : undefined);
  if (named !== undefined)
    return known && (routes.isOurs(known) || known.owner === user.owner) ? fieldsAt(known.manifest, 'spec') : undefined;
  const name = shorten(`${manifest.metadata.name}-${String(backend.port.port)}-backend`);
  const configs = parseJson(annotationOf(manifest, BACKEND_CONFIG));
  annotate(manifest, BACKEND_CONFIG, withConfig(configs, backend.port.port, name));
  return fieldsAt(routes.add(user, 'cloud.google.com/v1', 'BackendConfig', { name }, {}).manifest, 'spec');
}

function templatesByLabel({ items }: ClusterModel): Map<string, { template: Fields }[]> {
  const labelled = items.flatMap(({ manifest }) => {
    const template = podTemplateOf(manifest);
    const labels = Object.entries(fieldsAt(template, 'metadata', 'labels') ?? {});
    return labels.map(([key, value]) => ({
      key: `${manifest.metadata.namespace} ${key}=${String(value)}`,
      template: template!,
    }));
  });
  return groupBy(labelled, ({ key }) => key);
}

/** GKE has no TCP check. It copies an HTTP readiness probe of the serving port, once; failing that, `/` must answer 200. */
function checkHealth(routes: FinalRoutes, ingress: Item, backend: Backend): void {
  const { metadata, spec } = backend.service.manifest;
  const selector = Object.entries(fieldsAt(spec, 'selector') ?? {});
  const lists = selector.map(
    ([key, value]) => routes.cluster.once(templatesByLabel).get(`${metadata.namespace} ${key}=${String(value)}`) ?? [],
  );
  const [fewest = []] = lists.sort((a, b) => a.length - b.length);
  const pod = fewest.find(({ template }) =>
    selector.every(([key, value]) => valueAt(template, 'metadata', 'labels', key) === value),
  );
  const containers = listAt(pod?.template, 'spec', 'containers');
  const numberOf = (port: unknown): unknown =>
    containers.flatMap((each) => listAt(each, 'ports')).find(({ name }) => name === port)?.containerPort ?? port;
  const serving = numberOf(backend.port.targetPort ?? backend.port.port);
  const container =
    containers.find((each) => listAt(each, 'ports').some(({ containerPort }) => containerPort === serving)) ??
    containers[0];
  if (!container) return;
  // Only an endpoint group reaches another port of the pod.
  const reachesPods = annotationOf(backend.service.manifest, ENDPOINT_GROUPS) !== '';
  const probes = ['readinessProbe', 'livenessProbe', 'startupProbe']
    .map((field) => fieldsAt(container, field, 'httpGet'))
    .map((probe) => (probe && !probe.host && listAt(probe, 'httpHeaders').length === 0 ? probe : undefined));
  const probe =
    probes.find((each) => each && numberOf(each.port) === serving) ?? probes.find((each) => each && reachesPods);
  if (probe && probe === probes[0] && numberOf(probe.port) === serving && !routes.isOurs(ingress)) return;
  const config = probe && configOf(routes, ingress, backend);
  if (config) {
    const port = numberOf(probe.port);
    config.healthCheck ??= {
      type: probe.scheme === 'HTTPS' ? 'HTTPS' : 'HTTP',
      requestPath: textAt(probe, 'path') ?? '/',
      ...(port !== serving && { port }),
    };
  }
  const named = configName(backend);
  const own = typeof named === 'string' ? routes.named('BackendConfig', metadata.namespace, named) : undefined;
  if (probe || (named !== undefined && (!own || valueAt(own.manifest, 'spec', 'healthCheck')))) return;
  routes.report(ingress, {
    rule: 'route-health',
    severity: 'warning',
    cause: `the pods behind ${labelOf(backend.service.manifest)} have no HTTP probe, so GKE serves nothing unless GET / answers 200`,
    fix: 'give the app an HTTP readiness probe with a path that answers 200, or silence this rule if / does',
  });
}

/** cert-manager answers a challenge by adding a path to the route's Ingress, which a GitOps tool takes out again. */
function checkChallenges(routes: FinalRoutes): void {
  const tool = gitOpsDriver(routes.cluster.settings);
  if (!tool.controller) return;
  for (const certificate of routes.all('Certificate.cert-manager.io')) {
    if (!annotationOf(certificate.manifest, CHALLENGE_INGRESS) || !routes.isOurs(certificate)) continue;
    const name = textAt(certificate.manifest, 'spec', 'issuerRef', 'name') ?? '';
    const issuer = routes.named('ClusterIssuer', undefined, name);
    const solvers = listAt(issuer?.manifest, 'spec', 'acme', 'solvers');
    if (!issuer)
      routes.assume(
        'Issuer',
        `${inlineCode(name)} needs no HTTP-01 challenge, which cannot complete on GKE's Ingress under ${tool.title}.`,
      );
    if (solvers.length === 0 || solvers.some(({ dns01 }) => dns01)) continue;
    routes.report(certificate, {
      rule: 'route-protection',
      cause: `the issuer ${name} answers HTTP-01 by editing the Ingress, which ${tool.title} undoes before GKE serves the challenge`,
      fix: 'set tls: true for a certificate from Google, or give the issuer acme.dns01',
    });
  }
}
