import { fieldsAt, listAt, type Manifest, textAt, valueAt } from '../../../../base/manifest';
import {
  allowing,
  asking,
  type Entry,
  type Filter,
  guardsBehind,
  type IngressReading,
  type Reading,
  type ServicePort,
  servicePort,
  wordsOf,
} from '../../entries';
import { asPrefix, readPattern } from '../../paths';

const SIGN_INS = ['basicAuth', 'jwt', 'oidc', 'apiKey', 'ingressMTLS'];

export function readPolicy({ metadata: { namespace = '', name }, spec }: Manifest): [string, Filter][] {
  const external = fieldsAt(spec, 'externalAuth');
  const [service, home = namespace] = textAt(external, 'authServiceName')?.split('/').reverse() ?? [];
  const id = `${home}/${service}${textAt(external, 'authURI')?.replace(/\?.*/, '')}`;
  const guards = [
    ...allowing(valueAt(spec, 'accessControl', 'allow')),
    ...asking(service && id).map((guard) => ({ ...guard, server: { namespace: home, service: service! } })),
    ...asking(SIGN_INS.some((field) => valueAt(spec, field)) ? `${namespace}/${name}` : ''),
  ];
  return [[`policy ${namespace}/${name}`, { guards }]];
}

function policiesOf(holder: unknown, namespace: string): string[] {
  return listAt(holder, 'policies').map((to) => `policy ${textAt(to, 'namespace') ?? namespace}/${textAt(to, 'name')}`);
}

/** A VirtualServerRoute has the policies of its VirtualServer and, if it names none, those of the route that leads to it. */
export function readDelegations({ metadata: { namespace = '' }, spec }: Manifest): [string, Filter][] {
  return listAt(spec, 'routes').flatMap((route): [string, Filter][] => {
    const to = textAt(route, 'route');
    if (!to) return [];
    const name = to.includes('/') ? to : `${namespace}/${to}`;
    return [
      [`server ${name}`, { chain: policiesOf(spec, namespace) }],
      [`route ${name}`, { chain: policiesOf(route, namespace) }],
    ];
  });
}

function upstreamsOf(manifest: Manifest, namespace: string): ServicePort[] {
  return listAt(manifest, 'spec', 'upstreams').flatMap(({ service, port }) => servicePort(namespace, service, port));
}

export function readVirtualServer(manifest: Manifest, namespace: string, reading: Reading): Entry[] {
  const { kind, spec, metadata } = manifest;
  const backends = upstreamsOf(manifest, namespace);
  const inherited = (from: string): string[] =>
    kind === 'VirtualServerRoute' ? [`${from} ${namespace}/${metadata.name}`] : [];
  const common = [...policiesOf(spec, namespace), ...inherited('server')];
  return [...listAt(spec, 'routes'), ...listAt(spec, 'subroutes')]
    .filter((route) => route.route === undefined)
    .map((route) => {
      const own = policiesOf(route, namespace);
      const keys = [...common, ...(own.length > 0 ? own : inherited('route'))];
      return {
        hosts: [textAt(spec, 'host') ?? '*'],
        backends,
        guards: guardsBehind(reading, keys),
        ...readLocation(textAt(route, 'path') ?? '/'),
      };
    });
}

function readLocation(location: string): Pick<Entry, 'match' | 'actual'> {
  const [, modifier, path = ''] = /^(=|~\*?|\^~)?\s*(.*)$/s.exec(location)!;
  if (modifier === '=') return { match: { path, exact: true } };
  if (modifier?.startsWith('~')) {
    const pattern = path.replace(/\(\?:(\\x[\dA-F]{2})\|%[\dA-F]{2}\)/g, '$1');
    return { match: path.startsWith('^') ? readPattern(pattern) : { path: '/', partial: true } };
  }
  // We write a prefix as two locations: itself, and this one.
  return path.endsWith('/') ? { match: { path: asPrefix(path) } } : { match: { path, loose: true } };
}

export function readTransportServer(manifest: Manifest, namespace: string): Entry[] {
  return [{ hosts: [], backends: upstreamsOf(manifest, namespace), guards: [] }];
}

export function readAnnotations(ingress: IngressReading): Partial<Entry> {
  const { namespace, annotation } = ingress;
  const names = wordsOf(`${annotation('nginx.org/policies')} ${annotation('nginx.com/policies')}`);
  const secret = annotation('nginx.org/basic-auth-secret') || annotation('nginx.com/jwt-key');
  const keys = names.map((name) => `policy ${name.includes('/') ? name : `${namespace}/${name}`}`);
  return { guards: [...guardsBehind(ingress, keys), ...asking(secret && `${namespace}/${secret}`)] };
}

export function matchIngress({ annotation, fields }: IngressReading): Partial<Entry> {
  return annotation('nginx.org/path-regex').startsWith('case_')
    ? { match: readPattern(textAt(fields, 'path') || '/') }
    : {};
}
