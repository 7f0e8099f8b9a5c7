// Ingresses that were written for another controller, and paths as text.
import { Unit } from 'cdk8s-slipway';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exposedHosts } from '#lib/synth/routes/index';
import { plainPathOf, readNginxSettings } from '#lib/synth/routes/nginx-annotations';
import { patternOf, readPattern } from '#lib/synth/routes/paths';
import { only } from '../support/render';
import { all, forNginx, ingress, NGINX, object } from './imported';
import { DIALECTS, service, site } from './support';

const ALLOW = { 'whitelist-source-range': '192.0.2.0/24, 198.51.100.7' };
const AUTH = { 'auth-url': 'http://green.shop.svc.cluster.local/check', 'auth-response-headers': 'X-User' };
const STRIP = { 'rewrite-target': '/$2', 'use-regex': 'true' };
const TLS = [{ hosts: ['web.example.com'] }];
const REFUSED = { rule: 'route-protection', severity: 'error' };

function withIngress(dialect: string, annotations: object, spec?: object, clusterProps?: object) {
  const made = site(dialect, clusterProps);
  ingress(made.unit, 'chart', annotations, spec);
  return made;
}

describe("a chart's ingress-nginx guard", () => {
  test.each([
    ['traefik', true, true],
    ['gateway-traefik', true, true],
    ['ingress-nginx', true, true],
    ['f5-nginx', true, true],
    ['openshift', true, false],
    ['alb', true, false],
    ['gce', false, false],
    ['gateway', false, false],
  ])('on %s is enforced or refused (allow-list: %s, authentication: %s)', (dialect, ...abilities) => {
    [ALLOW, AUTH].forEach((guard, index) => {
      const { problems, objects } = withIngress(dialect, forNginx(guard), {}, { ingressVersion: '5.5' });
      if (!abilities[index]) return expect(problems()).toContainEqual(expect.objectContaining(REFUSED));
      expect(problems()).toEqual([]);
      expect(exposedHosts(objects())).toMatchObject([{ [index === 0 ? 'allowList' : 'authentication']: 'all' }]);
      const { metadata, spec } = only(objects(), 'Ingress');
      expect(JSON.stringify(metadata).includes(NGINX)).toBe(dialect === 'ingress-nginx');
      // With no class, another controller could take it.
      if (dialect !== 'openshift') expect(spec.ingressClassName).toBeDefined();
    });
  });

  test.each([
    forNginx({ 'denylist-source-range': '192.0.2.0/24' }),
    forNginx({ 'whitelist-source-range': 'office' }),
    forNginx({ 'auth-url': 'https://auth.example.com$request_uri' }),
    forNginx({ 'auth-type': 'digest', 'auth-secret': 'users' }),
    forNginx({ 'auth-tls-secret': 'shop/ca' }),
    forNginx({ 'server-snippet': 'location /metrics { deny all; }' }),
    { 'ingress.kubernetes.io/whitelist-source-range': '192.0.2.0/24' },
    { 'alb.ingress.kubernetes.io/inbound-cidrs': '192.0.2.0/24' },
    { 'nginx.org/basic-auth-secret': 'users' },
    { 'traefik.ingress.kubernetes.io/whitelist-source-range': '192.0.2.0/24' },
    { 'traefik.ingress.kubernetes.io/middlewares': 'shop-auth@kubernetescrd' },
    { 'haproxy.org/allow-list': '192.0.2.0/24' },
    { 'k8s.apisix.apache.org/auth-uri': 'https://auth.example.com/' },
    forNginx({ 'whitelist-source-ranges': '192.0.2.0/24' }),
  ])('%j, which Traefik cannot enforce, is an error', (annotations) => {
    expect(withIngress('traefik', annotations).problems()).toContainEqual(
      expect.objectContaining({ ...REFUSED, cause: expect.stringContaining(Object.keys(annotations)[0]!) }),
    );
  });

  test.each([undefined, '5.3'])('is an error on F5 of the release %s, which may ignore Policies', (ingressVersion) => {
    expect(withIngress('f5-nginx', forNginx(ALLOW), {}, { ingressVersion }).problems()).toMatchObject([REFUSED]);
  });

  test.each([
    ['f5-nginx', { 'nginx.org/whitelist-source-range': '192.0.2.0/24' }, {}, 1],
    ['openshift', { 'haproxy.router.openshift.io/ip_whitelist': '192.0.2.1,192.0.2.2' }, {}, 1],
    ['openshift', { 'haproxy.router.openshift.io/ip_whitelist': '192.0.2.1 ' }, {}, 1],
    ['openshift', { 'haproxy.router.openshift.io/ip_whitelist': '192.0.2.1 192.0.2.2' }, {}, 0],
    ['ingress-nginx', forNginx({ ...ALLOW, 'ssl-passthrough': 'true' }), {}, 1],
    ['ingress-nginx', forNginx({ 'ssl-passthrough': 'true', 'limit-whitelist': '192.0.2.1' }), {}, 0],
    ['traefik', { 'haproxy.org/allow-list': '192.0.2.1' }, { ingressClassName: 'haproxy' }, 0],
    ['traefik', { 'haproxy.org/allow-list': ALLOW['whitelist-source-range'], ...forNginx(ALLOW) }, {}, 0],
    ['gce', forNginx({ 'whitelist-source-range': '0.0.0.0/0' }), {}, 0],
  ])('on %s, %j with %j gives %i errors', (dialect, annotations, spec, count) => {
    const problems = withIngress(dialect, annotations, spec).problems();
    expect(problems.filter(({ severity }) => severity === 'error')).toHaveLength(count);
  });

  test.each([
    ['traefik', forNginx({ 'server-snippet': 'deny all;' })],
    ['f5-nginx', { 'nginx.org/basic-auth-secret': 'users' }],
    ['gateway', { 'haproxy.org/allow-list': '192.0.2.1' }],
  ])("on %s, a Route's raw %j is an error too", (dialect, annotations) => {
    const { route, problems } = site(dialect);
    route({ annotations });
    expect(problems()).toContainEqual(expect.objectContaining(REFUSED));
  });

  test('is no authentication where an address is enough', () => {
    const { objects } = withIngress('ingress-nginx', forNginx({ ...ALLOW, ...AUTH, satisfy: 'any' }));
    expect(exposedHosts(objects())).toMatchObject([{ authentication: 'none' }]);
  });

  test('on a pattern that Traefik cannot read is an error', () => {
    const { problems } = withIngress('traefik', forNginx({ ...ALLOW, 'use-regex': 'true' }), {
      paths: ['/(?!public)(.*)'],
    });
    expect(problems()).toMatchObject([REFUSED]);
  });

  test('on an HTTPRoute, or from a patch on our own Ingress, is not lost either', () => {
    const gateway = site('gateway-traefik');
    gateway.route().patch({ kind: 'HTTPRoute', name: 'web' }, { metadata: { annotations: forNginx(ALLOW) } });
    expect(gateway.problems()).toMatchObject([REFUSED]);
    const { route, objects } = site('traefik');
    route().patch({ kind: 'Ingress' }, { metadata: { annotations: forNginx(ALLOW) } });
    expect(exposedHosts(objects())).toMatchObject([{ allowList: 'all' }]);
  });

  test("is no error beside the controller's own equal guard, nor is a Middleware that guards nothing", () => {
    const both = withIngress('ingress-nginx', {
      ...forNginx(ALLOW),
      'ingress.kubernetes.io/whitelist-source-range': ALLOW['whitelist-source-range'],
    });
    expect(both.problems()).toEqual([]);
    const severities = [{ compress: {} }, { basicAuth: { secret: 'users' } }].map((spec) => {
      const made = withIngress(
        'ingress-nginx',
        { 'traefik.ingress.kubernetes.io/router.middlewares': 'shop-m@kubernetescrd' },
        {},
        { apis: ['traefik.io/v1alpha1'] },
      );
      object(made.unit, 'traefik.io/v1alpha1', 'Middleware', { name: 'm' }, spec);
      return made.problems().map(({ severity }) => severity);
    });
    expect(severities).toEqual([['warning'], ['error']]);
  });
});

describe('the class', () => {
  const guarded = (ingressClassName: string, props?: object) =>
    withIngress('traefik', forNginx(ALLOW), { ingressClassName }, props);
  const isTranslated = ({ objects }: any) => all(objects(), 'Middleware').length > 0;

  test("nginx is Traefik's on microk8s", () => {
    expect(isTranslated(guarded('nginx', { flavor: 'microk8s' }))).toBe(true);
    expect(isTranslated(guarded('nginx', { flavor: 'microk8s', kubeVersion: '1.34' }))).toBe(false);
  });

  test('nginx elsewhere stays, with a warning that nothing is known to serve it', () => {
    const made = guarded('nginx');
    expect(isTranslated(made)).toBe(false);
    expect(made.problems()).toMatchObject([{ rule: 'route-class', severity: 'warning' }]);
  });

  test('that is unknown is refused, until an IngressClass or the construct says what serves it', () => {
    expect(guarded('edge').problems()).toMatchObject([REFUSED]);
    const known = guarded('edge');
    object(
      known.unit,
      'networking.k8s.io/v1',
      'IngressClass',
      { name: 'edge' },
      { controller: 'traefik.io/ingress-controller' },
    );
    expect(isTranslated(known)).toBe(true);
    const { cluster, platform } = site('traefik');
    const unit = new Unit(cluster, 'old', { ingress: 'ingress-nginx', ingressClass: 'edge' });
    service(unit, 'blue');
    ingress(unit, 'chart', forNginx(ALLOW), { ingressClassName: 'edge' });
    expect(platform.check()).toEqual([]);
  });
});

describe('other annotations', () => {
  const COMMON = { 'proxy-body-size': '0', 'proxy-read-timeout': '600', 'ssl-redirect': 'true' };

  test.each([
    [
      'f5-nginx',
      { ...COMMON, ...STRIP, 'backend-protocol': 'HTTPS' },
      'nginx.org/',
      {
        'client-max-body-size': '0',
        'proxy-read-timeout': '600s',
        'ssl-redirect': 'true',
        'ssl-services': 'blue',
        'path-regex': 'case_insensitive',
        'rewrite-target': '/$2',
      },
    ],
    ['openshift', { ...COMMON, ...STRIP }, 'haproxy.router.openshift.io/', { timeout: '600s', 'rewrite-target': '/' }],
    [
      'alb',
      { ...COMMON, ...STRIP, 'backend-protocol': 'GRPCS' },
      'alb.ingress.kubernetes.io/',
      {
        'load-balancer-attributes': 'idle_timeout.timeout_seconds=600',
        'ssl-redirect': '443',
        'backend-protocol': 'HTTPS',
        'backend-protocol-version': 'GRPC',
        'transforms.blue': expect.stringContaining('^/app/?(.*)$'),
      },
    ],
    [
      'gce',
      { ...COMMON, 'backend-protocol': 'HTTPS' },
      'networking.gke.io/',
      { 'v1beta1.FrontendConfig': 'chart-nginx' },
    ],
  ])('are translated for %s', (dialect, given, prefix, expected) => {
    const { problems, objects } = withIngress(dialect, forNginx(given), {
      tls: TLS,
      paths: 'use-regex' in given ? ['/app(/|$)(.*)'] : ['/'],
    });
    expect(problems()).toEqual([]);
    const { annotations } = only(objects(), 'Ingress').metadata;
    expect(annotations).toMatchObject(
      Object.fromEntries(Object.entries(expected).map(([key, value]) => [prefix + key, value])),
    );
    expect(Object.keys(annotations).filter((key) => key.startsWith(NGINX))).toEqual([]);
    if (dialect === 'gce') expect(only(objects(), 'BackendConfig').spec).toEqual({ timeoutSec: 600 });
  });

  test('that cannot be are one warning, and stay', () => {
    const { problems, objects } = withIngress('traefik', forNginx({ 'enable-cors': 'true', 'proxy-body-size': 'big' }));
    expect(problems()).toMatchObject([
      { severity: 'warning', cause: expect.stringMatching(/enable-cors.*proxy-body-size/) },
    ]);
    expect(only(objects(), 'Ingress').metadata.annotations).toHaveProperty([`${NGINX}enable-cors`]);
  });

  test('leave a Service alone that another route leads to', () => {
    const { route, objects } = withIngress('traefik', forNginx({ 'backend-protocol': 'HTTPS' }));
    route({}, 'plain');
    expect(only(objects(), 'Service', 'blue').metadata.annotations).toBeUndefined();
    const { name } = only(objects(), 'Ingress', 'chart').spec.rules[0].http.paths[0].backend.service;
    expect(only(objects(), 'Service', name)).toMatchObject({
      metadata: { annotations: { 'traefik.ingress.kubernetes.io/service.serversscheme': 'https' } },
      spec: { selector: { app: 'blue' } },
    });
  });

  test('ask cert-manager once, though each path gets an Ingress', () => {
    const annotations = { ...forNginx(STRIP), 'cert-manager.io/cluster-issuer': 'acme' };
    const { objects } = withIngress('traefik', annotations, { paths: ['/a(/|$)(.*)', '/b(/|$)(.*)'], tls: TLS });
    expect(
      all(objects(), 'Ingress')
        .map(({ metadata }) => [metadata.name === 'chart', 'cert-manager.io/cluster-issuer' in metadata.annotations])
        .sort(),
    ).toEqual([
      [false, false],
      [true, true],
    ]);
  });

  test('an Ingress with none, alone on its host, is not touched', () => {
    const made = site('traefik');
    const written = ingress(made.unit, 'chart', { team: 'a' }, { paths: ['/', '/api', '=/a'], tls: TLS });
    expect(only(made.objects(), 'Ingress')).toEqual(written.toJson());
  });
});

describe('as settings for any controller', () => {
  const read = (settings: Record<string, string>) =>
    readNginxSettings(ingress(site('traefik').unit, 'chart', forNginx(settings), { tls: TLS }).toJson());

  test('the common annotations are all read', () => {
    expect(
      read({ ...ALLOW, ...AUTH, 'proxy-body-size': '50m', 'proxy-read-timeout': '600', 'backend-protocol': 'GRPC' }),
    ).toMatchObject({
      allowFrom: ['192.0.2.0/24', '198.51.100.7/32'],
      auth: { url: AUTH['auth-url'], responseHeaders: ['X-User'] },
      maxBodyBytes: 50 * 2 ** 20,
      timeoutSeconds: 600,
      protocol: 'GRPC',
      httpsRedirect: true,
    });
  });

  test.each([
    ['/app(/|$)(.*)', '/$2', { path: '/app', rewrite: '/' }],
    ['/app(/|$)(.*)', '/v1$1$2', { path: '/app', rewrite: '/v1' }],
    ['/app/(.*)', '/v1/$1', { path: '/app', rewrite: '/v1' }],
    ['/(.*)', '/v1/$1', { path: '/', rewrite: '/v1' }],
    ['/old$', '/new', { path: '/old', exact: true, rewrite: '/new' }],
    ['/app', '/', undefined],
    ['/app(/|$)(.*)', '/$1', undefined],
    ['/(a|b)/(.*)', '/$2', undefined],
  ])('%s to %s is %j', (path, target, expected) => {
    expect(plainPathOf(read({ 'rewrite-target': target }), { path })).toEqual(expected);
  });
});

describe('paths', () => {
  const REAL = ['/@me', '/c++', '/a:b', '/a%20b', '/caf%c3%a9'];

  test.each(DIALECTS)('that real apps have are taken on %s', (dialect) => {
    const { route, problems, objects } = site(dialect);
    route({ paths: REAL });
    expect(problems()).toEqual([]);
    expect(exposedHosts(objects())).toHaveLength(1);
  });

  test.each(['/a%2Fb', '/a%2eb', '/a%', '/a%C3', '/a%00', '/a b', '/a*', '/a$b', '/a;b', '/a"b', '/%E2%80%AE'])(
    '%s is refused',
    (path) => {
      const { route, problems } = site('traefik');
      route({ paths: [path] });
      expect(problems()).toMatchObject([{ rule: 'invalid-prop' }]);
    },
  );

  test('are read back from the patterns that are written for them', () => {
    const path = fc
      .array(fc.constantFrom('a', 'a.b', 'c++', '@me', 'a:b', 'a%20b', '%C3%A9', '~x'), { minLength: 1 })
      .map((parts) => `/${parts.join('/')}`);
    const holds = (text: string, exact: boolean) => {
      expect(readPattern(patternOf({ path: text, exact }))).toEqual(exact ? { path: text, exact } : { path: text });
    };
    fc.assert(fc.property(path, fc.boolean(), holds), { seed: 1 });
  });

  test('any pattern is read without being run, as a prefix of what it matches', () => {
    const pattern = fc
      .array(fc.constantFrom('a', 'b', '/', '?', '*', '(a|b)', '|', '(.*)', '$', '[ab]'), { maxLength: 5 })
      .map((parts) => `/${parts.join('')}`);
    const request = fc.array(fc.constantFrom('a', 'b', '/'), { maxLength: 4 }).map((parts) => `/${parts.join('')}`);
    const holds = (text: string, path: string) => {
      fc.pre(!/[?*|$][?*]/.test(text));
      if (new RegExp(`^${text}`).test(path)) expect(path.startsWith(readPattern(text).path)).toBe(true);
    };
    fc.assert(fc.property(pattern, request, holds), { seed: 1, numRuns: 500 });
  });
});
