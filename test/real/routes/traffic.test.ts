// Real requests through Traefik, as an Ingress controller and as a Gateway, to what Argo CD deployed.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  apply,
  bootstrapArgo,
  deleteNamespaces,
  DOMAIN,
  eventually,
  forgetArgo,
  kubectl,
  live,
  synced,
  unique,
} from '../../support/cluster';
import { must, Project, scratchDir } from '../../support/project';

/** One HTTP exchange on standard input and output. It plays the app, an authentik outpost and a WebSocket server. */
const SERVE = String.raw`
cr=$(printf '\r')
read -r method path rest
[ "$method" = PING ] && echo "PONG from $NAME" && exit
while IFS=" $cr" read -r header value && [ -n "$header" ]; do
  case $header in
    Content-Length:) length=$value ;;
    Authorization:) token=$value ;;
    X-Authentik-Username:) user=$value ;;
    X-Original-Url:|X-Forwarded-Uri:) case $value in */public) token=open-sesame ;; esac ;;
    Sec-Web[Ss]ocket-Key:) key=$value ;;
  esac
done
[ -n "$length" ] && head -c "$length" >/dev/null
answer() { printf 'HTTP/1.1 %s\r\nConnection: close\r\n%b\r\n%s' "$1" "$2" "$3"; exit; }
if [ -n "$key" ]; then
  accept=$(printf '%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11' "$key" | sha1sum | cut -c1-40 | xxd -r -p | base64)
  printf 'HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n' "$accept"
  text=$(head -c 11 | tail -c 5)
  printf '\201\005%s' "$text"
  exit
fi
case $path in
  /outpost.goauthentik.io/auth/traefik)
    [ "$token" = open-sesame ] && answer '200 OK' 'X-authentik-username: ada\r\n'
    answer '401 Unauthorized' '' denied ;;
  /slow) sleep 4 ;;
esac
[ -n "$user" ] && path="$path $user"
answer '200 OK' '' "$NAME $path"
`;

const name = unique('routes');
const [APPS, AUTH, EDGE] = ['apps', 'auth', 'edge'].map((part) => `${name}-${part}`);
const CONTROLLERS = ['traefik', 'gateway'];
const hostOf = (controller: string, label: string) => `${label}.${controller}.${name}.${DOMAIN}`;
const keys = scratchDir();

const PROGRAM = `
const platform = new s.Platform({ repo: 'file://' + __dirname });
const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd', domain: '${DOMAIN}' });
const server = (scope, id, props) => new s.WebApp(scope, id, {
  image: 'localhost/busybox:test', port: 8080, env: { NAME: id }, files: { '/app/serve': ${JSON.stringify(SERVE)} },
  command: ['nc', '-ll', '-p', '8080', '-e', 'sh', '/app/serve'], ...props });
const apps = new s.Unit(cluster, '${APPS}');
const blue = server(apps, 'blue', { expose: { host: '${name}.${DOMAIN}' } });
const green = server(apps, 'green');
const outpost = server(new s.Unit(cluster, '${AUTH}'), 'outpost');
new s.Gateway(cluster, '${EDGE}', { ingressClass: 'traefik' });
new s.PortRoute(apps, 'raw', { service: green, via: 'NodePort' });

for (const ingress of ${JSON.stringify(CONTROLLERS)}) {
  const host = (label) => label + '.' + ingress + '.${name}.${DOMAIN}';
  const route = (id, props) => new s.Route(apps, ingress + '-' + id, { ingress, service: blue, host: host(id), tls: { secret: 'hosts' }, ...props });
  route('paths', { paths: [
    '/',
    { path: '/api', service: green },
    { path: '/api/v2', rewrite: '/next' },
    { path: '/a', exact: true, service: green },
    { path: '/old', exact: true, rewrite: '/new' },
    { path: '/strip', stripPrefix: true },
    { path: '/half', stripPrefix: true, split: [{ weight: 75 }, { service: green, weight: 25 }] },
    { path: '/beta', byHeader: [{ headers: { 'X-Track': 'beta' }, service: green }] },
  ] });
  route('guest', { host: host('paths'), service: green, paths: ['/beta/guest'] });
  route('wild', { host: host('*'), service: green, paths: [{ path: '/', rewrite: '/wild' }] });
  route('open', { allowFrom: ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '127.0.0.1'] });
  route('closed', { allowFrom: ['192.0.2.0/24'] });
  route('small', { maxBodySize: '1Ki' });
  route('secure', { auth: { preset: 'authentik', service: outpost }, paths: ['/', { path: '/health', public: true }] });
  route('socket', { protocol: 'websocket' });
  route('both', { tls: { secret: 'hosts', redirect: false } });
  route('plain', { tls: false });
  if (ingress === 'traefik') route('hasty', { timeout: cdk8s.Duration.seconds(2) });
}`;

function send(url: string, { body, ...options }: any = {}) {
  const own = new URL(url).hostname !== `${name}.${DOMAIN}`;
  const trust = own ? { ca: [readFileSync(join(keys, 'tls.crt'), 'utf8'), ...rootCertificates] } : {};
  return (url.startsWith('https') ? https : http).request(url, { agent: false, ...trust, ...options }).end(body);
}

async function ask(url: string, options?: any) {
  const [response] = await once(send(url, options), 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, location: response.headers.location, text };
}

beforeAll(async () => {
  const names = CONTROLLERS.map((controller) => `DNS:${hostOf(controller, '*')}`).join(',');
  const [key, crt] = ['tls.key', 'tls.crt'].map((file) => join(keys, file));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=routes'.split(' ');
  must('openssl', [...request, '-addext', `subjectAltName=${names}`, '-keyout', key, '-out', crt]);
  apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: APPS } }]);
  kubectl(['create', 'secret', 'tls', 'hosts', '-n', APPS, '--key', key, '--cert', crt]);
  const project = new Project(PROGRAM);
  const { status, stderr } = project.slipway(['synth']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const commit = project.commit();
  bootstrapArgo(project, name);
  for (const unit of [AUTH, EDGE, APPS]) await synced(unit, commit);
  for (const controller of CONTROLLERS) {
    const headers = { Authorization: 'open-sesame' };
    await eventually(async () =>
      expect(await ask(`https://${hostOf(controller, 'secure')}/`, { headers })).toMatchObject({ status: 200 }),
    );
  }
});

afterAll(() => {
  forgetArgo(name);
  deleteNamespaces(APPS, AUTH, EDGE);
});

test("a default route answers with the controller's certificate, and redirects HTTP", async () => {
  expect(await ask(`https://${name}.${DOMAIN}/x`)).toMatchObject({ status: 200, text: 'blue /x' });
  expect(await ask(`http://${name}.${DOMAIN}/x`)).toMatchObject({
    status: 301,
    location: `https://${name}.${DOMAIN}/x`,
  });
});

describe.each(CONTROLLERS)('with ingress: %s', (controller) => {
  const at = (label: string, path = '/', scheme = 'https') => `${scheme}://${hostOf(controller, label)}${path}`;

  test.each([
    ['/', 'blue /'],
    ['/api', 'green /api'],
    ['/api/users?page=2', 'green /api/users?page=2'],
    ['/apiary', 'blue /apiary'],
    ['/a', 'green /a'],
    ['/a/b', 'blue /a/b'],
    ['/api/v2', 'blue /next'],
    ['/api/v2/users?page=2', 'blue /next/users?page=2'],
    ['/old', 'blue /new'],
    ['/strip', 'blue /'],
    ['/strip/users', 'blue /users'],
    ['/stripes', 'blue /stripes'],
    ['/beta/guest/x', 'green /beta/guest/x'],
  ])('%s reaches %s', async (path, text) => {
    expect(await ask(at('paths', path))).toMatchObject({ status: 200, text });
  });

  test('a wildcard takes the hosts that no other route names', async () => {
    expect((await ask(at('anything', '/x'))).text).toBe('green /wild/x');
  });

  test('a split shares requests by weight', async () => {
    const texts = [];
    for (let count = 0; count < 20; count++) texts.push((await ask(at('paths', '/half/x'))).text);
    const green = texts.filter((text) => text === 'green /x').length;
    expect(new Set(texts)).toEqual(new Set(['blue /x', 'green /x']));
    // Traefik takes turns, but starts anew whenever another test changes its configuration.
    expect(green).toBeLessThan(9);
  });

  test('a header picks the back end', async () => {
    expect((await ask(at('paths', '/beta'), { headers: { 'X-Track': 'beta' } })).text).toBe('green /beta');
    expect((await ask(at('paths', '/beta'), { headers: { 'X-Track': 'other' } })).text).toBe('blue /beta');
  });

  test('HTTP is redirected, served too, or all there is', async () => {
    for (const path of ['/api/x?y=1', '/half']) {
      expect(await ask(at('paths', path, 'http'))).toMatchObject({ status: 301, location: at('paths', path) });
    }
    for (const url of [at('both'), at('both', '/', 'http'), at('plain', '/', 'http')])
      expect((await ask(url)).text).toBe('blue /');
  });

  test('HTTPS that came in on another port is not redirected', async () => {
    const headers = { Host: `${hostOf(controller, 'paths')}:8443` };
    for (const path of ['/api', '/half']) expect((await ask(at('paths', path), { headers })).status).toBe(200);
  });

  test('an allow-list admits only its ranges', async () => {
    expect((await ask(at('open'))).status).toBe(200);
    expect((await ask(at('closed'))).status).toBe(403);
  });

  test('a body over the limit gets 413', async () => {
    const post = async (label: string, size: number) =>
      (await ask(at(label), { method: 'POST', body: Buffer.alloc(size, 'a') })).status;
    expect([await post('small', 1024), await post('small', 1025), await post('paths', 1025)]).toEqual([200, 413, 200]);
  });

  test('forward authentication denies, allows, and passes its headers on', async () => {
    expect(await ask(at('secure'))).toMatchObject({ status: 401, text: 'denied' });
    // The outpost lets everyone in at /public, so a client must not be able to claim that address.
    expect((await ask(at('secure', '/public'))).status).toBe(200);
    const claims = { 'X-Original-URL': 'https://secure.example.com/public', 'X-Forwarded-Uri': '/public' };
    expect((await ask(at('secure', '/x'), { headers: claims })).status).toBe(401);
    const headers = { Authorization: 'open-sesame', 'X-authentik-username': 'from-the-client' };
    expect(await ask(at('secure', '/x'), { headers })).toMatchObject({ status: 200, text: 'blue /x ada' });
  });

  test('only public paths and the sign-in pages need no authentication', async () => {
    expect((await ask(at('secure', '/health'))).text).toBe('blue /health');
    expect((await ask(at('secure', '/health-report'))).status).toBe(401);
    expect((await ask(at('secure', '/outpost.goauthentik.io/start'))).text).toBe(
      'outpost /outpost.goauthentik.io/start',
    );
  });

  test('a WebSocket carries a message both ways', async () => {
    const key = Buffer.from('sixteen bytes ok').toString('base64');
    const headers = {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': '13',
      'Sec-WebSocket-Key': key,
    };
    const [response, socket] = await once(send(at('socket'), { headers }), 'upgrade');
    const accept = createHash('sha1').update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
    expect(response.headers['sec-websocket-accept']).toBe(accept);
    // A text frame with a mask of zeros.
    socket.write(Buffer.from([0x81, 0x85, 0, 0, 0, 0, ...Buffer.from('hello')]));
    const [frame] = await once(socket, 'data');
    socket.destroy();
    expect(frame).toEqual(Buffer.from([0x81, 5, ...Buffer.from('hello')]));
  });
});

test('Traefik gives up on a back end after the time-out', async () => {
  expect((await ask(`https://${hostOf('traefik', 'hasty')}/slow`)).status).toBe(504);
});

test('a TCP port answers through its Service', async () => {
  const socket = connect(live('service', 'raw-external', APPS).spec.ports[0].nodePort, `${name}.${DOMAIN}`);
  socket.write('PING\n');
  expect(Buffer.concat(await socket.toArray()).toString()).toBe('PONG from green\n');
});
