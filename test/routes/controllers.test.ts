// The controllers that get no real traffic in tests: their objects, read as their documentation says that they do.
import { Duration } from 'cdk8s';
import { assumeExists, Route, Unit } from 'cdk8s-slipway';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { only } from '../support/render';
import { DIALECTS, service, site } from './support';

const NGINX = 'nginx.ingress.kubernetes.io/';
const ALB = 'alb.ingress.kubernetes.io/';
const AUTHENTIK = { preset: 'authentik', service: 'outpost', namespace: 'authentik' };
const all = (objects: any[], kind: string) => objects.filter((object) => object.kind === kind);

/** For each controller, the path that the back end gets for a request, or undefined if none matches. */
const FORWARDERS: Record<string, (objects: any[], request: string) => string | undefined> = {
  'ingress-nginx': (objects, request) => {
    const paths = all(objects, 'Ingress').map(({ metadata, spec }) => ({
      ...spec.rules[0].http.paths[0],
      ...metadata.annotations,
    }));
    for (const entry of paths.sort((a, b) => b.path.length - a.path.length)) {
      const pattern = new RegExp(`^${entry.path}`);
      if (pattern.test(request)) return request.replace(pattern, entry[`${NGINX}rewrite-target`]);
    }
    return undefined;
  },
  'f5-nginx': (objects, request) => {
    const { routes } = only(objects, 'VirtualServer').spec;
    const exact = routes.filter(({ path }: any) => path === `=${request}`);
    expect(exact.length).toBeLessThan(2);
    if (exact[0]) return exact[0].action.proxy.rewritePath;
    const [prefix] = routes
      .filter(({ path }: any) => request.startsWith(path))
      .sort((a: any, b: any) => b.path.length - a.path.length);
    return prefix && prefix.action.proxy.rewritePath + request.slice(prefix.path.length);
  },
  alb: (objects, request) => {
    const { metadata, spec } = only(objects, 'Ingress');
    const entry = winner(
      spec.rules[0].http.paths.map((each: any) => ({ ...each, exact: each.pathType === 'Exact' })),
      request,
    );
    if (!entry) return undefined;
    const [{ urlRewriteConfig }] = JSON.parse(metadata.annotations[`${ALB}transforms.${entry.backend.service.name}`]);
    return request.replace(new RegExp(urlRewriteConfig.rewrites[0].regex), urlRewriteConfig.rewrites[0].replace);
  },
};

function winner(rules: any[], request: string) {
  const below = ({ path, exact }: any) => !exact && (path === '/' || `${request}/`.startsWith(`${path}/`));
  return (
    rules.find(({ path, exact }) => exact && path === request) ??
    rules.filter(below).sort((a, b) => b.path.length - a.path.length)[0]
  );
}

test.each(Object.keys(FORWARDERS))('%s matches and rewrites any path as the description says', (dialect) => {
  const path = fc
    .array(fc.constantFrom('a', 'ab', 'a.b', 'axb'), { maxLength: 3 })
    .map((parts) => `/${parts.join('/')}`);
  const rule = fc
    .record({ path, exact: fc.boolean(), rewrite: fc.constantFrom('/', '/x', '/y/z') })
    .filter((each) => each.path !== each.rewrite);
  const rules = fc.uniqueArray(rule, { minLength: 1, maxLength: 5, selector: (each) => each.path + each.exact });
  const holds = (paths: any[], requests: string[]) => {
    const { route, objects } = site(dialect);
    route({ paths });
    const written = objects();
    for (const request of [
      ...requests,
      ...paths.flatMap((each) => [each.path, `${each.path}x`, `${each.path}/x`.replace('//', '/')]),
    ]) {
      const won = winner(paths, request);
      const rest = won?.path === '/' && !won.exact ? request : request.slice(won?.path.length);
      expect(FORWARDERS[dialect](written, request), request).toBe(won && (won.rewrite + rest).replace('//', '/'));
    }
  };
  fc.assert(fc.property(rules, fc.array(path), holds), { seed: 1, numRuns: 30 });
});

test.each(DIALECTS)('%s gives long and alike names distinct, valid objects', (dialect) => {
  const { route, problems, objects } = site(dialect);
  route(
    { hosts: ['a.b.example.com', 'a-b.example.com'], paths: ['/', '/a/b', '/a-b', '/A/b', `/${'x'.repeat(150)}`] },
    'n'.repeat(63),
  );
  expect(problems()).toEqual([]);
  for (const { metadata } of objects()) expect(metadata.name).toMatch(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/);
});

describe('ingress-nginx', () => {
  test('asks the outpost, signs in on the same host, and routes the callback in its namespace', () => {
    const { route, objects } = site('ingress-nginx');
    route({ auth: AUTHENTIK, allowFrom: ['10.1.2.3'] });
    expect(only(objects(), 'Ingress', 'web').metadata.annotations).toMatchObject({
      [`${NGINX}auth-url`]: 'http://outpost.authentik.svc.cluster.local:9000/outpost.goauthentik.io/auth/nginx',
      [`${NGINX}auth-signin`]: expect.stringContaining('$http_host/outpost.goauthentik.io/start?rd='),
      [`${NGINX}auth-response-headers`]: expect.stringContaining('X-authentik-entitlements'),
    });
    const { metadata, spec } = only(objects(), 'Ingress', 'shop-web-callback');
    expect(metadata).toMatchObject({
      namespace: 'authentik',
      annotations: { [`${NGINX}allowlist-source-range`]: '10.1.2.3/32' },
    });
    expect(metadata.annotations).not.toHaveProperty([`${NGINX}auth-url`]);
    // A TLS entry with no Secret could put the default certificate in place of the route's.
    expect(spec.tls).toBeUndefined();
  });

  test("gives the authentication server the request's own address, unless the route names its headers", () => {
    const { route, objects } = site('ingress-nginx');
    const key = `${NGINX}auth-proxy-set-headers`;
    route({ auth: AUTHENTIK });
    route({ auth: AUTHENTIK, annotations: { [key]: 'shop/mine' } }, 'own');
    const { metadata, data } = only(objects(), 'ConfigMap');
    expect(only(objects(), 'Ingress', 'web').metadata.annotations[key]).toBe(`${metadata.namespace}/${metadata.name}`);
    expect(data).toMatchObject({ 'X-Forwarded-Host': '$http_host', 'X-Forwarded-Uri': '$request_uri' });
    expect(only(objects(), 'Ingress', 'own').metadata.annotations[key]).toBe('shop/mine');
  });

  test("keeps a public path narrow when another route's rewrite makes patterns of the host's paths", () => {
    const { route, objects } = site('ingress-nginx');
    route({ auth: { service: 'green' }, paths: [{ path: '/health', public: true }, '/'] });
    route({ subdomain: 'web', paths: [{ path: '/api', stripPrefix: true }] }, 'api');
    const pattern = new RegExp(`^${only(objects(), 'Ingress', 'web').spec.rules[0].http.paths[0].path}`);
    expect(['/health', '/health/x', '/health-report'].map((path) => pattern.test(path))).toEqual([true, true, false]);
  });

  test('makes a canary of the lighter Service, and says what one canary cannot hold', () => {
    const { unit, route, objects, problems } = site('ingress-nginx');
    const split = [{ service: 'green', weight: 15 }, { weight: 80 }, { service: service(unit, 'red'), weight: 5 }];
    route({ paths: [{ path: '/', split, byHeader: [{ headers: { A: 'b' }, service: 'red' }] }] });
    const canary = only(objects(), 'Ingress', 'web-canary');
    expect(canary.metadata.annotations).toEqual({ [`${NGINX}canary`]: 'true', [`${NGINX}canary-weight`]: '16' });
    expect(canary.spec.rules[0].http.paths[0].backend.service.name).toBe('green');
    expect(problems().map(({ severity }) => severity)).toEqual(['warning', 'warning']);
  });
});

describe('f5-nginx', () => {
  test('hangs other routes of a host from the VirtualServer of its root, each with its own policies', () => {
    const { cluster, route, objects } = site('f5-nginx');
    const other = new Unit(cluster, 'api');
    new Route(other, 'api', {
      service: service(other, 'api'),
      subdomain: 'web',
      paths: ['/api'],
      allowFrom: ['10.0.0.0/8'],
    });
    route();
    const [own, ...delegated] = only(objects(), 'VirtualServer', 'web').spec.routes;
    expect(own).toEqual({ path: '/', action: { pass: 'blue-80' } });
    expect(delegated.map(({ path }: any) => path)).toEqual(['=/api', '/api/']);
    for (const { path, route: reference } of delegated) {
      const { metadata, spec } = only(objects(), 'VirtualServerRoute', reference.split('/')[1]);
      expect(metadata.namespace).toBe(reference.split('/')[0]);
      expect(spec).toMatchObject({ host: 'web.example.com', subroutes: [{ path, policies: [{ name: 'api-allow' }] }] });
    }
  });

  test('passes on the headers of forward authentication, and says what that needs', () => {
    const { route, objects, readme } = site('f5-nginx');
    route({ auth: { service: 'green', responseHeaders: ['X-User'] } });
    expect(only(objects(), 'Policy').spec.externalAuth).toMatchObject({
      authServiceName: 'shop/green',
      authServicePorts: [80],
    });
    expect(only(objects(), 'VirtualServer').spec.routes[0]['location-snippets']).toBe(
      'auth_request_set $auth_x_user $upstream_http_x_user;\nproxy_set_header X-User $auth_x_user;',
    );
    expect(readme()).toContain('-enable-snippets');
  });
});

describe('openshift', () => {
  test("names the Service's port, never its number, which the router reads as the pods'", () => {
    const { unit, route, objects } = site('openshift');
    route();
    route({ service: service(unit, 'bare', [{ port: 80, targetPort: 'web' }]) }, 'bare');
    expect(['web', 'bare'].map((name) => only(objects(), 'Route', name).spec.port)).toEqual([
      { targetPort: 'http' },
      undefined,
    ]);
  });

  test('keeps keys out of Git, and lets the router read just that Secret, first', () => {
    const { platform, route, objects } = site('openshift', { gitops: 'flux' });
    route({ tls: { issuer: 'letsencrypt' } });
    expect(only(objects(), 'Route').spec.tls.externalCertificate).toEqual({ name: 'web-tls' });
    expect(only(objects(), 'Role').rules).toMatchObject([{ resourceNames: ['web-tls'] }]);
    const early = [...platform.render().keys()].filter((path) => /prerequisites\/.*(role|certificate)/.test(path));
    expect(early).toHaveLength(3);
  });
});

describe('gce', () => {
  const CONFIG = 'cloud.google.com/backend-config';
  const timeout = Duration.minutes(5);

  test("names a BackendConfig for each port on someone else's Service, beside what is there", () => {
    const { unit, route, objects } = site('gce');
    const ports = [80, 81, 82].map((port) => ({ name: `p${port}`, port }));
    service(unit, 'api', ports, { annotations: { [CONFIG]: '{"ports":{"82":"armor"}}' } });
    route({ service: 'api', port: 80, timeout });
    route({ service: 'api', port: 81, timeout }, 'other');
    const { annotations } = only(objects(), 'Service', 'api').metadata;
    expect(JSON.parse(annotations[CONFIG])).toEqual({ ports: { 80: 'web-api-80', 81: 'other-api-81', 82: 'armor' } });
    expect(annotations['cloud.google.com/neg']).toBe('{"ingress":true}');
    expect(only(objects(), 'BackendConfig', 'web-api-80').spec).toMatchObject({ timeoutSec: 300 });
  });

  test('never replaces a BackendConfig, which may hold a security policy', () => {
    const { unit, route, objects, problems } = site('gce');
    route({ service: service(unit, 'api', undefined, { annotations: { [CONFIG]: '{"default":"armor"}' } }), timeout });
    expect(only(objects(), 'Service', 'api').metadata.annotations[CONFIG]).toBe('{"default":"armor"}');
    expect(problems()).toMatchObject([{ severity: 'warning', cause: expect.stringContaining('armor') }]);
  });

  test('gives the command for a Service that is not in the program', () => {
    const { cluster, route, readme } = site('gce');
    assumeExists(cluster, { kind: 'Service', name: 'api', namespace: 'shop' });
    route({ service: 'api', port: 80, timeout });
    expect(readme()).toContain(
      `kubectl annotate service api --namespace shop '${CONFIG}={"ports":{"80":"web-api-80"}}'`,
    );
  });

  test.each([{ host: '*.example.com' }, { ingressClass: 'gce-internal' }])(
    'refuses a ManagedCertificate for %j',
    (props) => {
      const { route, problems } = site('gce');
      route(props);
      expect(problems()).toContainEqual(expect.objectContaining({ rule: 'route-protection', severity: 'error' }));
    },
  );
});

describe('raw annotations', () => {
  test("are merged over the Cluster's and over ours", () => {
    const { route, objects } = site('alb', { routeAnnotations: { [`${ALB}scheme`]: 'internal', team: 'a' } });
    route({ annotations: { team: 'b' } });
    expect(only(objects(), 'Ingress').metadata.annotations).toMatchObject({ [`${ALB}scheme`]: 'internal', team: 'b' });
  });

  test('add to the Middlewares that protect a route', () => {
    const key = 'traefik.ingress.kubernetes.io/router.middlewares';
    const { route, objects } = site('traefik');
    route({ tls: false, allowFrom: ['10.0.0.0/8'], annotations: { [key]: 'shop-gzip@kubernetescrd' } });
    expect(only(objects(), 'Ingress').metadata.annotations[key]).toBe(
      'shop-web-allow@kubernetescrd,shop-gzip@kubernetescrd',
    );
  });

  test.each([
    ['traefik', { annotations: { [`${NGINX}enable-cors`]: 'true' }, paths: ['/', '/a'] }, 'warning'],
    ['traefik', { annotations: { [`${NGINX}auth-secret`]: 'users' } }, 'error'],
    ['gateway', { annotations: { [`${NGINX}whitelist-source-range`]: '10.0.0.0/8' } }, 'error'],
    [
      'ingress-nginx',
      { allowFrom: ['10.0.0.0/8'], annotations: { [`${NGINX}allowlist-source-range`]: '0.0.0.0/0' } },
      'error',
    ],
    ['alb', { allowFrom: ['10.0.0.0/8'], annotations: { [`${ALB}security-groups`]: 'sg-1' } }, 'error'],
  ])('on %s, %j is one %s', (dialect, props, severity) => {
    const { route, problems } = site(dialect);
    route(props);
    expect(problems()).toMatchObject([{ severity }]);
  });
});
