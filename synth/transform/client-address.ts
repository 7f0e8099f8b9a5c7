// An allow-list is worth nothing unless the controller sees the client's own address.
import { annotate, type Fields, fieldsAt, isFields, labelOf, mergePatch, textAt } from '../../base/manifest';
import { unlessRefused } from '../../base/problems';
import { inlineCode } from '../../base/text';
import { parseYaml } from '../../base/yaml/read';
import { toYaml } from '../../base/yaml/write';
import { EXISTING } from '../check/settings';
import { gitOpsDriver } from '../gitops/drivers';
import { DRIFT } from '../gitops/settings';
import { addItem, type Item } from '../model';
import type { FinalRoutes } from '../routes/final';
import { admitPrivate, overlaps } from '../routes/ranges';
import { type AddOn, addOnOf, NAME_LABEL } from '../routes/routing';
import { CREATE_ONLY } from '../secrets/filled';

const VOUCH = "set clientAddress: 'preserved' on the Cluster";
const LOCAL = { service: { spec: { externalTrafficPolicy: 'Local' } } };

export function keepClientAddresses(routes: FinalRoutes): void {
  const fronts = new Map<string, Item[]>();
  for (const item of routes.items) {
    const entries = routes.entriesOf(item);
    if (!entries.some(({ guards }) => guards.some(({ ranges }) => ranges))) continue;
    const lists = entries.map(({ guards }) => guards.flatMap(({ ranges }) => (ranges ? [ranges] : [])));
    const routing = routes.routingOf(item);
    const serving = routes.servingOf(item);
    const names = serving?.driver.workloadNames;
    if (routing.seesClients || !names) continue;
    const masked = routing.flavor.maskedRange;
    if (masked && lists.some((each) => each.length > 0 && each.every((ranges) => overlaps(ranges, masked)))) {
      const cause = `the allow-list of ${labelOf(item.manifest)} admits ${masked}, where the load balancer may make any client appear`;
      refuse(routes, item, cause, `leave that range out; or, if no connection is masked in this cluster, ${VOUCH}`);
    }
    const key = `${names.join()} ${serving.ingressClass}`;
    const isFirst = !fronts.has(key);
    const services =
      fronts.get(key) ??
      routes
        .all('Service')
        .filter(({ manifest }) => names.includes(textAt(manifest.spec, 'selector', NAME_LABEL) ?? ''));
    fronts.set(key, services);
    const { service: cloud } = routing.flavor;
    const isKept = services.some(isExternal) && !cloud?.proxies;
    if (cloud && !isKept && lists.some((each) => each.length > 0 && each.every(admitPrivate))) {
      const cause = `the allow-list of ${labelOf(item.manifest)} admits private addresses, and this flavor's load balancer may make any client appear at one`;
      const how = cloud.proxies ? 'the PROXY protocol, or an NLB that preserves it' : 'externalTrafficPolicy: Local';
      refuse(routes, item, cause, `have ${serving.driver.title} see the client's address, by ${how}, and ${VOUCH}`);
    }
    if (!isFirst) continue;
    const addOn = addOnOf(routing, serving.ingressClass);
    if (services.length > 0) for (const service of services) keepTrafficLocal(routes, service);
    else if (addOn?.config) configure(routes, item, addOn);
    else if (masked) {
      const cause = `${labelOf(item.manifest)} has an allow-list, but this flavor's load balancer hides the client from ${serving.driver.title}`;
      refuse(routes, item, cause, `give that controller's Service externalTrafficPolicy: Local, and ${VOUCH}`);
    }
    if (isKept || addOn || masked) continue;
    routes.assume(
      "The client's address",
      `For allow-lists, ${serving.driver.title} sees it: by \`externalTrafficPolicy: Local\`, a host port or the PROXY protocol.`,
    );
  }
}

function isExternal({ manifest }: Item): boolean {
  return ['LoadBalancer', 'NodePort'].includes(textAt(manifest.spec, 'type') ?? '');
}

function refuse(routes: FinalRoutes, item: Item, cause: string, fix: string): void {
  routes.report(item, { rule: 'route-protection', cause, fix });
}

/** Under the policy Cluster, kube-proxy puts the node's address in place of the client's. */
function keepTrafficLocal(routes: FinalRoutes, service: Item): void {
  const spec = fieldsAt(service.manifest, 'spec')!;
  if (!isExternal(service) || (spec.externalTrafficPolicy ||= 'Local') === 'Local') return;
  const cause = `routes have allow-lists, but ${labelOf(service.manifest)} hides the client's address from the controller`;
  refuse(
    routes,
    service,
    cause,
    `set its externalTrafficPolicy to Local; or, if the address arrives by other means, ${VOUCH}`,
  );
}

/** A cluster has one HelmChartConfig for a chart. The program's own gains a value, and one from elsewhere is left alone. */
function configure(routes: FinalRoutes, user: Item, { config }: AddOn): void {
  const { cluster } = routes;
  const { name, namespace } = config!;
  const own = routes
    .all('HelmChartConfig.helm.cattle.io')
    .find(({ manifest: { metadata } }) => metadata.name === name && metadata.namespace === namespace);
  if (own) return addValue(routes, own);
  if (cluster.units.some((unit) => unit.name === `${name}-config` && unit.owner === cluster.owner)) return;
  const isElsewhere =
    cluster.declared(EXISTING).some(({ value }) => value.kind === 'HelmChartConfig') ||
    cluster.settings.existing?.some(({ kind }) => kind === 'HelmChartConfig');
  if (isElsewhere) {
    const cause = `${labelOf(user.manifest)} has an allow-list, but the HelmChartConfig that could keep the client's address is made elsewhere`;
    return refuse(routes, user, cause, `give it the value service.spec.externalTrafficPolicy: Local, and ${VOUCH}`);
  }
  const manifest = {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChartConfig',
    metadata: { name, namespace },
    spec: { valuesContent: yamlOf(LOCAL) },
  };
  const item = addItem(cluster.addUnit(`${name}-config`, cluster.owner, namespace), manifest, cluster.owner, {
    protect: true,
  });
  if (gitOpsDriver(cluster.settings).appliesServerSide) annotate(manifest, ...CREATE_ONLY);
  else cluster.declare(DRIFT, { kind: manifest.kind, name, paths: ['/spec'] }, item.owner, item.unit);
  routes.step({
    when: 'before',
    title: `Let ${name} see the client's address`,
    text:
      `Allow-lists need \`service.spec.externalTrafficPolicy: Local\` in the HelmChartConfig ${inlineCode(`${namespace}/${name}`)}. ` +
      'The output creates one, which is never written over one that exists. If this command finds one, move it ' +
      'into the program, where it gets that value; until then, allow-lists admit nobody from outside. Only the nodes that run the ' +
      'controller then answer for it.',
    commands: [['kubectl', 'get', 'helmchartconfig', name, '--namespace', namespace, '--ignore-not-found']],
  });
}

function addValue(routes: FinalRoutes, config: Item): void {
  const spec = fieldsAt(config.manifest, 'spec') ?? {};
  const text = textAt(spec, 'valuesContent') ?? '';
  const documents = unlessRefused(() => parseYaml(text, 'valuesContent'));
  const values = documents?.[0]?.value ?? {};
  const policy = [spec.values, values]
    .map((each) => textAt(each, 'service', 'spec', 'externalTrafficPolicy'))
    .find(Boolean);
  if (policy === 'Local') return;
  if (policy || !documents || documents.length > 1 || !isFields(values)) {
    const cause = `routes have allow-lists, but ${labelOf(config.manifest)} does not keep the client's address`;
    const fix = `give it the value service.spec.externalTrafficPolicy: Local; or, if the address arrives by other means, ${VOUCH}`;
    return refuse(routes, config, cause, fix);
  }
  config.manifest.spec = { ...spec, valuesContent: yamlOf(mergePatch(values, LOCAL) as Fields) };
}

function yamlOf(values: Fields): string {
  return toYaml(values).replace(/^---\n/, '');
}
