// What OpenShift's router needs once a host's objects are final.
import { labelOf, listAt, textAt, valueAt } from '../../../../base/manifest';
import { pathOf } from '../../../../tree/paths';
import type { Item } from '../../../model';
import { certManagersIn } from '../../cert-manager';
import type { Driver, Translation } from '../../driver';
import { guardLost } from '../../entries';
import type { FinalRoutes } from '../../final';
import { compareMeant, type Row } from '../../hosts';
import { plainPathOf } from '../../nginx-annotations';
import { takes } from '../../paths';
import { isRange } from '../../ranges';
import { isAtLeast, programOf } from '../../routing';
import { allowListOf, OPENSHIFT_PREFIX, rewriteTarget } from './write';

/** The Routes that OpenShift makes of an Ingress take its annotations. */
export function translate({ item, settings, paths, meets, set }: Translation): void {
  const { allowFrom, timeoutSeconds, httpsRedirect, maxBodyBytes } = settings;
  const lists = ['ip_allowlist', 'ip_whitelist'].map((name) => OPENSHIFT_PREFIX + name);
  if (allowFrom && lists.every((key) => !item.manifest.metadata.annotations?.[key])) {
    for (const key of lists) set(key, allowFrom.join(' '));
    meets('allowFrom');
  }
  set(`${OPENSHIFT_PREFIX}timeout`, timeoutSeconds ? `${timeoutSeconds}s` : undefined);
  meets('timeoutSeconds');
  // Such a Route redirects if it has TLS, and only then.
  if (Boolean(httpsRedirect) === listAt(item.manifest, 'spec', 'tls').length > 0) meets('httpsRedirect');
  if (maxBodyBytes === Infinity) meets('maxBodyBytes');
  const plain = settings.patterns ? paths.map((path) => plainPathOf(settings, path)) : [undefined];
  if (!plain.every((each) => each !== undefined) || plain.some(({ exact, path }) => exact || /[^\w./~-]/.test(path)))
    return;
  const [target, ...others] = new Set(plain.map(rewriteTarget));
  if (others.length > 0) return;
  plain.forEach(({ path }, index) => Object.assign(paths[index]!, { path, pathType: 'Prefix' }));
  set(`${OPENSHIFT_PREFIX}rewrite-target`, target);
  meets('patterns');
}

export function complete(routes: FinalRoutes, driver: Driver): void {
  const isOnRouter = ({ server }: Row): boolean => server.startsWith(`${driver.title}/`);
  for (const host of routes.hosts.names) checkInnerGuards(routes, routes.hosts.rowsOf(host).filter(isOnRouter));
  for (const item of routes.servedBy(driver)) checkList(routes, item);
  allowChallenges(routes);
}

/** The router admits everyone if it cannot read the list. */
function checkList(routes: FinalRoutes, item: Item): void {
  const list = allowListOf(item.manifest);
  if (!list || (list === list.trim() && list.split(/\s+/).some(isRange))) return;
  routes.report(item, {
    rule: 'route-protection',
    cause: `${labelOf(item.manifest)} would be open: the router ignores the allow-list ${JSON.stringify(list)}`,
    fix: 'separate its addresses by spaces, with no commas, and none at its ends',
  });
}

/** The router matches the path as it was sent, so `/%61dmin` goes where `/` goes, and the app decodes it. */
function checkInnerGuards(routes: FinalRoutes, rows: readonly Row[]): void {
  for (const row of rows.filter(({ guards }) => guards.length > 0)) {
    const open = rows.find(
      (other) =>
        other.host === row.host &&
        compareMeant(row, other) < 0 &&
        takes(other.match, row.match.path) &&
        guardLost(row, other) &&
        routes.sharePods(row, other),
    );
    if (!open) continue;
    const other = routes.itemOf(open.manifest);
    routes.report(routes.itemOf(row.manifest), {
      rule: 'route-protection',
      cause: `the router does not decode paths, so another spelling of ${row.host}${row.match.path} reaches the same pods through ${labelOf(open.manifest)} of ${pathOf(other.owner)}, without its allow-list`,
      fix: 'put the allow-list on the outer path and open only what is public, or serve the inner path from another Service',
    });
  }
}

const GATE = 'ACMEHTTP01IngressPathTypeExact';
const GATES_FLAG = '--feature-gates=';

/** From 1.18, cert-manager's challenge is an `Exact` path, of which OpenShift makes no Route. */
function allowChallenges(routes: FinalRoutes): void {
  const issuers = [...routes.all('ClusterIssuer.cert-manager.io'), ...routes.all('Issuer.cert-manager.io')];
  const usesIngress = issuers.some(({ manifest }) =>
    listAt(manifest, 'spec', 'acme', 'solvers').some((solver) => valueAt(solver, 'http01', 'ingress')),
  );
  const known = new Set(issuers.map(({ manifest }) => manifest.metadata.name));
  const usesUnknown = routes
    .all('Certificate.cert-manager.io')
    .some((item) => routes.isOurs(item) && !known.has(textAt(item.manifest, 'spec', 'issuerRef', 'name') ?? ''));
  const installed = usesIngress ? certManagersIn(routes.cluster) : [];
  for (const deployment of installed) turnGateOff(routes, deployment);
  if (installed.length > 0 || !(usesIngress || usesUnknown)) return;
  routes.assume(
    'cert-manager',
    `For HTTP-01 from release 1.18.1 on, it runs with \`${GATES_FLAG}${GATE}=false\`, as Red Hat's operator has it.`,
  );
}

function turnGateOff(routes: FinalRoutes, deployment: Item): void {
  const { manifest, unit } = deployment;
  const labelled = textAt(manifest.metadata, 'labels', 'app.kubernetes.io/version');
  const { container, args, version = labelled } = programOf(manifest);
  const configs = args.some((arg) => arg.startsWith('--config'))
    ? unit.items.filter((item) => item.manifest.kind === 'ConfigMap')
    : [];
  const config = configs.map((item) => JSON.stringify(item.manifest.data)).join();
  const isOff = new RegExp(`${GATE}\\W{1,6}false`).test(args.join() + config);
  if (!container || isOff || (version && !isAtLeast(version, '1.18'))) return;
  // A release without the gate does not start with it, and the flag would replace the gates of a configuration file.
  if (!version || !isAtLeast(version, '1.18.1') || config.includes('featureGates') || args.join().includes(GATE)) {
    return routes.report(deployment, {
      rule: 'route-protection',
      cause: "OpenShift makes no Route for this cert-manager's HTTP-01 challenges, so no certificate would be issued",
      fix: `run 1.18.1 or later with the feature gate ${GATE}=false, or give the issuers dns01`,
    });
  }
  const own = args.findIndex((arg) => arg.startsWith(GATES_FLAG));
  container.args = own < 0 ? [...args, `${GATES_FLAG}${GATE}=false`] : args.with(own, `${args[own]},${GATE}=false`);
}
