// Our snippets, locations and patterns in a real nginx. Neither NGINX controller runs here, so this file lays the
// objects out as their templates do.
import { Duration } from 'cdk8s';
import { Route, Unit } from 'cdk8s-slipway';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { service } from '../../routes/support';
import { deleteNamespaces, DOMAIN, eventually, unique } from '../../support/cluster';
import { newCluster, objectsIn } from '../../support/render';
import { ask, deploy, echo, patiently, TOKEN } from './requests';

const namespace = unique('snippets');
const hostOf = (name: string) => `${namespace}-${name}`;
const NGINX = 'nginx.ingress.kubernetes.io/';
const PORTS: Record<string, number> = { blue: 9001, green: 9002, rpc: 9003, staff: 9004, admins: 9005 };
const SPECIAL = [
  { path: '/@me', service: 'green' },
  { path: '/c++', stripPrefix: true },
  { path: '/c++/docs', service: 'green' },
  { path: '/a:b', exact: true, rewrite: '/new' },
  { path: '/a%20b', stripPrefix: true },
  { path: '/caf%C3%A9', service: 'green' },
];

function written(ingress: string) {
  const { platform, cluster } = newCluster({ flavor: 'generic', ingress, domain: DOMAIN });
  const unit = new Unit(cluster, 'shop');
  for (const name of Object.keys(PORTS)) service(unit, name);
  const route = (id: string, host: string, props: object) =>
    new Route(unit, id, { service: 'blue', subdomain: hostOf(`${ingress}-${host}`), ...props });
  const auth = (name: string) => ({ service: name, path: '/check', responseHeaders: ['X-User'] });
  const split = [{ weight: 100 }, { service: 'green', weight: 0 }];
  const byHeader = [{ headers: { 'X-Track': 'beta' }, service: 'green' }];
  route('paths', 'paths', { paths: ['/', ...SPECIAL] });
  route('inner', 'paths', { paths: ['/c++/admin'], auth: auth('staff') });
  route('guarded', 'auth', {
    silence: ingress === 'ingress-nginx' ? { 'route-identity': 'the back end only echoes it' } : undefined,
    auth: { ...auth('staff'), callbackPath: '/oauth2', signInPath: '/oauth2/start' },
    paths: ['/', '/reports', { path: '/health', exact: true, public: true }, { path: '/v1.0', public: true }],
  });
  if (ingress === 'f5-nginx') {
    route('admin', 'auth', { auth: auth('admins'), paths: ['/admin'] });
    route('rpc', 'rpc', { service: 'rpc', protocol: 'grpc', auth: auth('staff'), timeout: Duration.seconds(5) });
    route('upload', 'upload', {
      maxBodySize: '2Mi',
      paths: [
        { path: '/', split, byHeader },
        { path: '/x%20y', stripPrefix: true, byHeader },
      ],
    });
  }
  return objectsIn(platform.render());
}

function f5Servers(objects: any[]) {
  const named = (kind: string, name: string) =>
    objects.find((each) => each.kind === kind && each.metadata.name === name);
  return objects
    .filter(({ kind }) => kind === 'VirtualServer')
    .map(({ spec: server }) => {
      const asked = new Map<string, string>();
      // Delegated locations come after the VirtualServer's own.
      const locations = server.routes
        .toSorted((a: any, b: any) => Number('route' in a) - Number('route' in b))
        .map((given: any, index: number) => {
          const spec = given.route ? named('VirtualServerRoute', given.route.split('/')[1]).spec : server;
          const route = given.route ? spec.subroutes[0] : given;
          const auth = (route.policies ?? [])
            .map(({ name }: any) => named('Policy', name).spec.externalAuth)
            .find(Boolean);
          // The controller keeps the first location for a URI, and warns of a second.
          if (auth) expect(asked.has(auth.authURI)).toBe(false);
          if (auth)
            asked.set(
              auth.authURI,
              `location /_external_auth${auth.authURI} { internal; ${auth.authSnippets} client_max_body_size 0; proxy_pass_request_body off; proxy_set_header Content-Length 0; proxy_pass http://127.0.0.1:${PORTS[auth.authServiceName.split('/')[1]]}${auth.authURI}; }`,
            );
          const pattern = route.path.startsWith('~') && route.path.slice(2);
          const body = ({ pass, proxy }: any, isInner: boolean) => {
            const upstream = spec.upstreams.find(({ name }: any) => name === (pass ?? proxy.upstream));
            const rewrite =
              proxy && pattern
                ? `${isInner ? 'rewrite ^ $request_uri_no_args;' : ''} rewrite "^${pattern}" "${proxy.rewritePath}" break;`
                : '';
            const tail = proxy ? (pattern ? '' : proxy.rewritePath) : isInner ? '$request_uri' : '';
            const to = `127.0.0.1:${PORTS[upstream.service]}`;
            return `${route['location-snippets'] ?? ''} ${auth ? `auth_request /_external_auth${auth.authURI};` : ''} ${rewrite}
          client_max_body_size ${upstream['client-max-body-size'] ?? '1m'};
          ${upstream.type === 'grpc' ? `grpc_pass grpc://${to};` : `proxy_pass http://${to}${tail};`}`;
          };
          const at = pattern ? `~ "${pattern}"` : route.path.replace(/^=/, '= ');
          if (!route.matches) return `location ${at} { ${body(route.action, false)} }`;
          return `location ${at} { rewrite ^ /internal_${index} last; } location /internal_${index} { internal; ${body(route.action, true)} }`;
        });
      return `server { listen 8080; server_name ${server.host}; ${server['server-snippets'] ?? ''} ${[...asked.values(), ...locations].join('\n')} }`;
    });
}

/** For hosts that have a pattern, where every location is one, and the longest comes first. */
function communityServers(objects: any[]) {
  const paths = objects
    .filter(({ kind }) => kind === 'Ingress')
    .map(({ metadata, spec: { rules } }) => ({
      ...rules[0].http.paths[0],
      host: rules[0].host,
      setting: (key: string) => metadata.annotations[NGINX + key],
    }))
    .sort((a, b) => b.path.length - a.path.length);
  return [...new Set(paths.map(({ host }) => host))].map((name) => {
    const locations = paths
      .filter(({ host }) => host === name)
      .map(({ path, backend, setting }, index) => {
        const pattern = path.replaceAll('\\', '\\\\');
        const rewrite = setting('rewrite-target') ? `rewrite "(?i)${pattern}" ${setting('rewrite-target')} break;` : '';
        const given = objects.find(
          ({ metadata }) => `${metadata.namespace}/${metadata.name}` === setting('auth-proxy-set-headers'),
        );
        const headers = Object.entries<string>(given?.data ?? {}).map(
          ([key, value]) => `proxy_set_header "${key}" "${value}";`,
        );
        return `location = /_auth${index} { internal; ${headers.join(' ')} proxy_pass http://127.0.0.1:${PORTS.staff}/check; }
          location ~* "^${pattern}" { ${setting('auth-url') ? `auth_request /_auth${index};` : ''} ${rewrite} proxy_pass http://127.0.0.1:${PORTS[backend.service.name]}; }`;
      });
    return `server { listen 8080; server_name ${name}; ${locations.join('\n')} }`;
  });
}

/** It lets everyone in at /open. */
const checker = (name: string, token: string) =>
  `server { listen ${PORTS[name]}; location = /check { if ($http_x_forwarded_uri = /open) { return 200; } if ($http_x_original_uri = /open) { return 200; } if ($http_authorization != ${token}) { return 401; } add_header X-User ${name}:$http_x_original_method; return 200; } location / { return 200 "${name} $request_uri"; } }`;

beforeAll(async () => {
  const servers = [
    'map $request_uri $request_uri_no_args { "~^(?P<path>[^?]*)" $path; }',
    'server_names_hash_bucket_size 128;',
    ...['blue', 'green', 'rpc'].map(
      (name) =>
        `server { listen ${PORTS[name]}${name === 'rpc' ? ' http2' : ''}; return 200 "${name} $request_uri $http_x_user"; }`,
    ),
    checker('staff', TOKEN),
    checker('admins', 'root'),
    ...f5Servers(written('f5-nginx')),
    ...communityServers(written('ingress-nginx')),
  ];
  const hosts = ['f5-nginx', 'ingress-nginx'].flatMap((ingress) =>
    ['paths', 'auth', 'rpc', 'upload'].map((name) => `${hostOf(`${ingress}-${name}`)}.${DOMAIN}`),
  );
  const { platform, cluster } = newCluster({ flavor: 'kind' });
  echo(cluster, namespace, servers.join('\n'), { expose: { hosts } });
  deploy(platform);
  await eventually(async () => expect((await ask(hostOf('f5-nginx-paths'), '/')).text).toBe('blue /'));
});

afterAll(() => deleteNamespaces(namespace));

describe.each(['f5-nginx', 'ingress-nginx'])('%s', (ingress) => {
  test.each([
    ['/@me/x', 'green /@me/x'],
    ['/%40me', 'green /%40me'],
    ['/@mean', 'blue /@mean'],
    ['/c++', 'blue /'],
    ['/c++/x', 'blue /x'],
    ['/c++/docs/x', 'green /c++/docs/x'],
    ['/cc/x', 'blue /cc/x'],
    ['/a:b', 'blue /new'],
    ['/a:b/x', 'blue /a:b/x'],
    ['/a%20b/x', 'blue /x'],
    ['/a%20bx', 'blue /a%20bx'],
    ['/caf%C3%A9/x', 'green /caf%C3%A9/x'],
  ])(
    '%s reaches %s',
    patiently(async (path, text) => {
      expect((await ask(hostOf(`${ingress}-paths`), path)).text).toBe(text);
    }),
  );

  test(
    "a guarded pattern wins over another route's around it",
    patiently(async () => {
      expect((await ask(hostOf(`${ingress}-paths`), '/c++/admin/x')).status).toBe(401);
    }),
  );

  test(
    'a client cannot tell the authentication server another path',
    patiently(async () => {
      const host = hostOf(`${ingress}-auth`);
      expect((await ask(host, '/open')).status).toBe(200);
      for (const header of ['X-Forwarded-Uri', 'X-Original-URI'])
        expect([302, 401]).toContain((await ask(host, '/reports', { headers: { [header]: '/open' } })).status);
    }),
  );

  test(
    'only the public paths need no authentication',
    patiently(async () => {
      const isOpen = async (path: string) => (await ask(hostOf(`${ingress}-auth`), path)).status === 200;
      for (const path of ['/health', '/v1.0/x', '/oauth2/start']) expect(await isOpen(path), path).toBe(true);
      for (const path of ['/', '/health-admin', '/health/x', '/v1x0', '/v1.0/..%2Freports', '/reports', '/reports/x'])
        expect(await isOpen(path), path).toBe(false);
    }),
  );
});

describe("f5-nginx's snippets", () => {
  const host = hostOf('f5-nginx-auth');
  const as = (token: string) => ({
    headers: { Authorization: token, 'X-User': 'forged', 'X-Original-Method': 'forged' },
  });

  test(
    'a visitor is redirected to sign in',
    patiently(async () => {
      const here = `http://${host}.${DOMAIN}`;
      expect(await ask(host, '/reports/x')).toMatchObject({
        status: 302,
        location: `${here}/oauth2/start?rd=${here}/reports/x`,
      });
    }),
  );

  test(
    'each of two servers on a host decides for its own paths',
    patiently(async () => {
      for (const path of ['/', '/reports', '/reports/x'])
        expect((await ask(host, path, as(TOKEN))).text).toBe(`blue ${path} staff:GET`);
      for (const path of ['/admin', '/admin/x']) {
        expect((await ask(host, path, as(TOKEN))).status).toBe(401);
        expect((await ask(host, path, as('root'))).text).toBe(`blue ${path} admins:GET`);
      }
    }),
  );

  test(
    "a client's identity header reaches neither a public path nor a gRPC back end",
    patiently(async () => {
      expect((await ask(host, '/health', as(''))).text).toBe('blue /health');
      expect((await ask(hostOf('f5-nginx-rpc'), '/x', as(TOKEN))).text).toBe('rpc /x staff:GET');
    }),
  );

  test(
    'a body limit and a rewrite hold behind a header match',
    patiently(async () => {
      const declaring = async (size: number) => {
        const options = { method: 'POST', headers: { 'Content-Length': size }, body: Buffer.alloc(size), agent: false };
        return (await ask(hostOf('f5-nginx-upload'), '/', options)).status;
      };
      expect([await declaring(1.5 * 2 ** 20), await declaring(2 * 2 ** 20 + 1)]).toEqual([200, 413]);
      expect((await ask(hostOf('f5-nginx-upload'), '/x%20y/z')).text).toBe('blue /z');
    }),
  );
});
