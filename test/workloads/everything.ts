import { Duration, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { CronJob, Job, StatefulApp, Unit, WebApp, Worker } from 'cdk8s-slipway';

/** Every kind of workload, with every prop in use somewhere, in one namespace. */
export function addEverything(cluster: any, namespace: string) {
  const unit = new Unit(cluster, namespace);
  const image = 'ghcr.io/acme/shop:1.4.2';
  const settings = new kplus.ConfigMap(unit, 'settings', { data: { mode: 'live' } });
  const shared = new kplus.PersistentVolumeClaim(unit, 'shared', {
    storage: Size.gibibytes(1),
    accessModes: [kplus.PersistentVolumeAccessMode.READ_WRITE_MANY],
  });
  const proxy = new kplus.Container({ image, portNumber: 9000, securityContext: { readOnlyRootFilesystem: false } });
  proxy.mount('/cache', kplus.Volume.fromEmptyDir(unit, 'cache', 'cache', { sizeLimit: Size.mebibytes(10) }));
  const db = new StatefulApp(unit, 'db', {
    image,
    port: 5432,
    replicas: 3,
    user: 999,
    group: 0,
    volumes: { data: { path: '/data', size: Size.gibibytes(2), subPath: 'db' } },
    readiness: { command: ['check'], period: Duration.seconds(5), failures: 2 },
    disruptionBudget: { minAvailable: '60%' },
    networkPolicy: { allowFrom: [{ cidr: '10.0.0.0/8' }, { namespace: 'backup', labels: { app: 'dump' } }] },
  });
  new WebApp(unit, 'shop', {
    image,
    port: 80,
    ports: { metrics: 9090, dns: { port: 5353, servicePort: 53, protocol: 'UDP' } },
    service: { annotations: { team: 'shop' } },
    expose: true,
    command: ['shop'],
    args: [['--name=', { field: 'metadata.name' }]],
    workingDir: '/srv',
    env: { DB: `${db.serviceHost}:5432`, WORKERS: 4, MODE: kplus.EnvValue.fromConfigMap(settings, 'mode') },
    envFrom: [settings, kplus.Env.fromConfigMap(settings, 'PLUS_'), { secret: 'issued', madeBy: db }],
    files: { '/etc/shop/shop.ini': 'a=1', '/bin/start': '#!/bin/sh', '/srv/icon': Buffer.from([0, 255]) },
    volumes: { uploads: { path: '/uploads', claim: shared }, scratch: { path: '/scratch' } },
    initContainers: { warm: { args: ['warm'] } },
    sidecars: {
      proxy,
      logs: { image, mounts: { scratch: '/logs' }, ports: { admin: 9100 }, liveness: { grpc: true } },
    },
    readiness: '/healthz',
    liveness: kplus.Probe.fromHttpGet('/alive'),
    preStop: Duration.seconds(5),
    gracePeriod: Duration.minutes(1),
    readOnlyRoot: true,
    imagePullPolicy: 'Always',
    resources: { limits: { memory: '32Mi' } },
    autoscale: { min: 2, max: 5, cpu: 70, memory: 80 },
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ key: 'spot', operator: 'Exists' }],
    labels: { team: 'shop' },
    podAnnotations: { note: 'text' },
    serviceAccount: { annotations: { role: 'shop' } },
    rules: [{ resources: ['configmaps'], verbs: ['get'] }],
    clusterRules: [{ resources: ['nodes'], verbs: ['list'] }],
    roles: ['view', new kplus.Role(unit, 'reader')],
    metrics: { interval: Duration.seconds(30), labels: { release: 'prometheus' } },
    networkPolicy: { ingressNamespace: 'traefik', monitoringNamespace: 'monitoring' },
    before: { migrate: { args: ['migrate'], files: { '/etc/shop/shop.ini': 'a=2' }, retries: 0 } },
    after: { smoke: { image: 'busybox:1.37', deadline: Duration.minutes(1) } },
  });
  new Worker(unit, 'mailer', { image, serviceAccount: new kplus.ServiceAccount(unit, 'mail'), preStop: ['drain'] });
  new Worker(unit, 'indexer', { image, volumes: { index: { path: '/index', size: '1Gi' } } });
  new Job(unit, 'seed', { image, phase: 'after', sidecars: { tunnel: { image, ports: { sql: 5432 } } } });
  new CronJob(unit, 'report', { image, schedule: '30 2 * * *', timeZone: 'Etc/UTC', suspend: true });
}
