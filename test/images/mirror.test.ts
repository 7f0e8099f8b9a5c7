import { Chart } from 'cdk8s';
import { Registry, Unit } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { configMap, object, widgetDefinition } from '../support/objects';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';
import { newSecretCluster, renderSynced } from '../support/secrets';
import { digest, imagesByName, MIRROR, pod, podSpec } from './support';

const leftAlone = (platform: any) => platform.check().filter(({ rule }: any) => rule === 'image-left-alone');

function mirrored(imageOptions?: any, more: any = {}) {
  const { platform, cluster } = newCluster({ imageMirror: MIRROR, imageOptions, ...more });
  return { platform, cluster, unit: new Unit(cluster, 'app'), objects: () => objectsIn(platform.render()) };
}

describe('imageMirror', () => {
  test.each([
    ['nginx', `${MIRROR}/docker.io/library/nginx`],
    ['docker.io/mariadb:10.2', `${MIRROR}/docker.io/library/mariadb:10.2`],
    [`quay.io/a/b:1@${digest('0a')}`, `${MIRROR}/quay.io/a/b:1@${digest('0a')}`],
    ['build.example.com:5000/a:1', `${MIRROR}/build.example.com-5000/a:1`],
    ['mirror.example.com/team/a:1', 'mirror.example.com/team/a:1'],
    ['mirror.example.com.au/a:1', `${MIRROR}/mirror.example.com.au/a:1`],
    ['auto', 'auto'],
  ])('%s becomes %s', (image, expected) => {
    const { unit, objects } = mirrored();
    pod(unit, 'p', image);
    expect(imagesByName(objects())).toEqual({ p: expected });
  });

  test('reaches init containers, image volumes, CronJobs and known custom resources, in a stock Chart too', () => {
    const { platform, cluster } = mirrored(undefined, { apis: ['serving.knative.dev/v1', 'postgresql.cnpg.io/v1'] });
    const chart = new Chart(cluster, 'stock');
    const spec = {
      ...podSpec('src.test/main:1', { env: [{ name: 'RELATED_IMAGE_DB', value: 'src.test/related:1' }] }),
      initContainers: [{ name: 'init', image: 'src.test/init:1' }],
      volumes: [{ name: 'model', image: { reference: 'src.test/volume:1' } }],
    };
    const jobTemplate = { spec: { template: { spec: { ...spec, restartPolicy: 'Never' } } } };
    object(chart, 'batch/v1', 'CronJob', 'nightly', { spec: { schedule: '0 1 * * *', jobTemplate } });
    object(chart, 'serving.knative.dev/v1', 'Service', 'fn', {
      spec: { template: { spec: podSpec('src.test/fn:1') } },
    });
    object(chart, 'postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { imageName: 'src.test/pg:1' } });
    const found = [...platform.render().values()].join('').match(/[\w./]*src\.test\/\w+/g);
    const names = ['fn', 'init', 'main', 'pg', 'related', 'volume'];
    expect(found?.sort()).toEqual(names.map((name) => `${MIRROR}/src.test/${name}`));
    expect(leftAlone(platform)).toEqual([]);
  });

  test('gives the same bytes when rendered again, and says in the README to fill the mirror', () => {
    const { platform, unit } = mirrored();
    pod(unit, 'p', 'nginx:1');
    const first = platform.render();
    expect(platform.render()).toEqual(first);
    expect(first.get('dev/_bootstrap/README.md')).toContain('slipway images mirror --cluster dev');
  });

  test('leaves an image that is never pulled', () => {
    const { unit, objects } = mirrored();
    pod(unit, 'p', 'local:1', { imagePullPolicy: 'Never' });
    expect(imagesByName(objects())).toEqual({ p: 'local:1' });
  });

  test('mirrors sends a source elsewhere, by its longest prefix', () => {
    const mirrors = { 'docker.io': 'cache.test/hub', 'docker.io/library': 'cache.test/docker.io' };
    const { unit, objects } = mirrored({ mirrors });
    for (const [name, image] of Object.entries({ a: 'mariadb:10', b: 'libraryx/b:1', c: 'quay.io/c:1' }))
      pod(unit, name, image);
    expect(imagesByName(objects())).toEqual({
      a: 'cache.test/docker.io/mariadb:10',
      b: 'cache.test/hub/libraryx/b:1',
      c: `${MIRROR}/quay.io/c:1`,
    });
  });

  test.each(['https://m.example.com', 'm.example.com/', 'mirror', 'M.example.com', 'm.example.com/a:1'])(
    '%s is refused',
    (imageMirror) =>
      expect(errorsOf(newCluster({ imageMirror }).platform)).toMatchObject([{ rule: 'invalid-prop', path: 'dev' }]),
  );
});

describe('values that look like images', () => {
  function strays(imageOptions?: any) {
    const made = mirrored(imageOptions);
    widgetDefinition(made.unit);
    object(made.unit, 'example.com/v1', 'Widget', 'w', {
      spec: {
        runnerImage: 'runner',
        agent: { image: { registry: 'quay.io', repository: 'acme/agent', tag: '3' } },
        proxy: { image: 'acme/proxy', tag: '4' },
        images: { tags: { db: 'mariadb:10' }, pull_policy: 'always' },
      },
    });
    pod(made.unit, 'operator', 'acme/operator:1', {
      args: ['serve', '--listen=0.0.0.0:80', '--reloader=quay.io/acme/reloader:2'],
      env: [
        { name: 'HELPER_IMAGE', value: 'busybox:1' },
        { name: 'MODE', value: 'fast' },
      ],
    });
    configMap(made.unit, 'settings', { 'pod.yaml': 'name: helper\nimage: acme/helper:5\n' });
    return made;
  }

  test('each is listed, and the path in its warning gets it mirrored', () => {
    const warnings = leftAlone(strays().platform);
    expect(warnings.map(({ cause }: any) => /has '(.*)' at/.exec(cause)![1]).sort()).toEqual([
      'acme/helper:5',
      'acme/proxy:4',
      'busybox:1',
      'mariadb:10',
      'quay.io/acme/agent:3',
      'quay.io/acme/reloader:2',
      'runner',
    ]);
    const paths = warnings.map(({ fix }: any) => ({
      .../kind: '(?<kind>.*)', path: '(?<path>.*)' \}/.exec(fix)!.groups,
    }));
    const { platform, objects } = strays({ paths });
    expect(platform.check().filter(({ rule }) => rule.includes('image-'))).toEqual([]);
    expect(only(objects(), 'Widget').spec).toEqual({
      runnerImage: `${MIRROR}/docker.io/library/runner`,
      agent: { image: { registry: 'mirror.example.com', repository: 'all/quay.io/acme/agent', tag: '3' } },
      proxy: { image: `${MIRROR}/docker.io/acme/proxy`, tag: '4' },
      images: { tags: { db: `${MIRROR}/docker.io/library/mariadb:10` }, pull_policy: 'always' },
    });
    expect(only(objects(), 'Pod').spec.containers[0]).toMatchObject({
      args: ['serve', '--listen=0.0.0.0:80', `--reloader=${MIRROR}/quay.io/acme/reloader:2`],
      env: [{ value: `${MIRROR}/docker.io/library/busybox:1` }, { value: 'fast' }],
    });
    expect(only(objects(), 'ConfigMap').data['pod.yaml']).toBe(
      `name: helper\nimage: ${MIRROR}/docker.io/acme/helper:5\n`,
    );
  });

  test('a path that leads to no image is a warning', () => {
    const { platform } = strays({ paths: [{ kind: 'Widget', path: 'spec.runerImage' }] });
    expect(platform.check().filter(({ rule }) => rule === 'unused-image-path')).toHaveLength(1);
  });

  test('a name whose tag a chart picks is not taken for latest', () => {
    const { platform, unit, objects } = mirrored({ paths: [{ kind: 'Widget', path: 'spec.image.repository' }] });
    widgetDefinition(unit);
    const spec = { image: { repository: 'quay.io/acme/a', tag: '' } };
    object(unit, 'example.com/v1', 'Widget', 'w', { spec });
    expect(only(objects(), 'Widget').spec).toEqual(spec);
    expect(leftAlone(platform)).toHaveLength(1);
  });

  test("a Secret's values are never quoted", () => {
    const { platform, unit } = mirrored(undefined, { allowPlainSecrets: true });
    object(unit, 'v1', 'Secret', 's', { stringData: { image: 'quay.io/hidden/name:1' } });
    expect(JSON.stringify(platform.check())).not.toContain('hidden/name');
  });

  test('a chart that the cluster renders is said to escape', () => {
    const { platform, unit } = mirrored(undefined, { apis: ['helm.cattle.io/v1'] });
    object(unit, 'helm.cattle.io/v1', 'HelmChart', 'db', { spec: { chart: 'postgres' } });
    expect(leftAlone(platform)).toMatchObject([{ cause: expect.stringContaining("chart 'postgres' rendered in the") }]);
  });
});

describe('exemptions', () => {
  test('by image, by namespace, and by unit with what that depends on', () => {
    const exempt = { images: ['quay.io/jetstack/*', 'redis'], namespaces: ['edge'], units: ['ingress'] };
    const { cluster, unit, objects } = mirrored({ exempt });
    const certs = new Unit(cluster, 'certs');
    pod(certs, 'certs', 'certs:1');
    pod(new Unit(cluster, 'ingress', { dependsOn: [certs] }), 'ingress', 'ingress:1');
    pod(new Unit(cluster, 'other', { namespace: 'edge' }), 'edge', 'edge:1');
    pod(unit, 'glob', 'quay.io/jetstack/a/b:1');
    pod(unit, 'redis', 'docker.io/library/redis:7');
    pod(unit, 'near', 'redis-extra:7');
    const changed = Object.entries(imagesByName(objects())).filter(([, image]) => image.startsWith(MIRROR));
    expect(changed.map(([name]) => name)).toEqual(['near']);
  });

  test('a misspelt unit is an error', () => {
    const { platform } = mirrored({ exempt: { units: ['apps'] } });
    expect(errorsOf(platform)).toMatchObject([{ rule: 'unknown-exemption', fix: "did you mean 'app'?" }]);
  });

  test('our registry as the mirror is exempt with all that it needs, and the rest waits for it', async () => {
    const { platform, cluster } = newSecretCluster({
      imageMirror: 'img.example.com',
      gitops: 'flux',
      storageClass: 'fast',
    });
    const unit = (id: string, props?: any) => {
      const made = new Unit(cluster, id, props);
      pod(made, id, `acme/${id}:1`);
      return made;
    };
    object(unit('edge'), 'networking.k8s.io/v1', 'IngressClass', 'traefik', {
      spec: { controller: 'traefik.io/ingress-controller' },
    });
    object(unit('disks'), 'storage.k8s.io/v1', 'StorageClass', 'fast', { provisioner: 'example.com/disk' });
    widgetDefinition(unit('definer'));
    object(unit('spaces'), 'v1', 'Namespace', 'infra');
    const infra = unit('infra', { dependsOn: [unit('direct', { dependsOn: [unit('indirect')] })] });
    object(infra, 'example.com/v1', 'Widget', 'w');
    const registry = new Registry(infra, 'registry', { expose: true });
    pod(unit('shop'), 'own', registry.image('shop:1'));

    const files = await renderSynced(platform);
    const objects = objectsIn(files);
    const images = imagesByName(objects);
    const pulled = Object.keys(images).filter((name) => images[name].startsWith('img.example.com/'));
    expect(pulled.sort()).toEqual(['infra', 'own', 'shop']);
    expect(images).toMatchObject({ own: 'img.example.com/shop:1', shop: 'img.example.com/docker.io/acme/shop:1' });
    expect(only(objects, 'Pod', 'shop').spec.imagePullSecrets).toEqual([{ name: 'registry-pull-secret' }]);
    expect(only(objects, 'Kustomization', 'shop').spec.dependsOn).toContainEqual({ name: 'infra' });
  });

  test('the controller of the secrets back end is exempt, though no Secret is sealed yet', () => {
    const { platform, cluster } = newSecretCluster({
      imageMirror: 'img.example.com',
      secrets: { backend: 'external', store: 'vault' },
    });
    const controller = new Unit(cluster, 'secrets');
    pod(controller, 'controller', 'acme/secrets:1');
    const names = { kind: 'ExternalSecret', plural: 'externalsecrets' };
    const versions = [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ];
    object(controller, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'externalsecrets.external-secrets.io', {
      spec: { group: 'external-secrets.io', scope: 'Namespaced', names, versions },
    });
    new Registry(cluster, 'registry', { expose: true });
    return renderSynced(platform).then((files) =>
      expect(imagesByName(objectsIn(files)).controller).toBe('acme/secrets:1'),
    );
  });

  test('behind another mirror, our registry is mirrored and the images in it are not', async () => {
    const { platform, cluster } = newSecretCluster({ imageMirror: MIRROR });
    const registry = new Registry(cluster, 'registry', { expose: true });
    pod(new Unit(cluster, 'shop'), 'shop', registry.image('shop:1'));
    expect(imagesByName(objectsIn(await renderSynced(platform)))).toEqual({
      registry: expect.stringMatching(`^${MIRROR}/docker.io/library/registry:`),
      shop: 'img.example.com/shop:1',
    });
  });
});
