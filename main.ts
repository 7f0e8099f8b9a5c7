import * as kplus from 'cdk8s-plus-27';
import { Cluster, Credential, CronJob, Platform, Registry, StatefulApp, WebApp } from 'cdk8s-slipway';
import { PrometheusRule, PrometheusRuleSpecGroupsRulesExpr as Expr } from 'cdk8s-slipway/imports/monitoring.coreos.com';

const platform = new Platform({
  repo: 'https://git.example.com/ops.git',
  recipients: ['age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm'],
});

// Three kinds of cluster and two GitOps tools. Nothing further down needs to know which is which.
const dev = new Cluster(platform, 'dev', { flavor: 'kind', domain: 'dev.example.com', gitops: 'flux' });
const staging = new Cluster(platform, 'staging', {
  flavor: 'eks',
  domain: 'staging.example.com',
  storageClass: 'gp3',
  gitops: 'argocd',
  secrets: { backend: 'sealed', certificate: 'certificates/staging.pem' },
});
const prod = new Cluster(platform, 'prod', { flavor: 'openshift', domain: 'example.com', gitops: 'flux' });

// One private registry, at img.example.com, serves all three.
const registry = new Registry(prod, 'registry', { expose: true, size: '100Gi', garbageCollection: true });

function shop(cluster: Cluster, version: string, replicas: number): WebApp {
  const password = new Credential(cluster, 'db-password'); // generated once, kept encrypted
  const db = new StatefulApp(cluster, 'db', {
    image: 'valkey/valkey:8.1',
    port: 6379,
    command: ['sh', '-c', 'exec valkey-server --dir /data --appendonly yes --requirepass "$PASSWORD"'],
    env: { PASSWORD: password.value },
    volumes: { data: { path: '/data', size: '10Gi' } },
  });
  const image = registry.image(`shop:${version}`); // brings its pull secret along
  const env = { DATABASE_URL: `redis://:${password.value}@${db.serviceHost}:6379` }; // becomes a Secret

  const app = new WebApp(cluster, 'shop', {
    image,
    env,
    replicas,
    port: 8080,
    readiness: '/healthz',
    expose: true, // shop.<domain>: an Ingress, a Route or an HTTPRoute
    before: { migrate: { args: ['migrate'] } }, // runs to its end before new pods start
    dependsOn: [db],
  });
  new CronJob(app, 'invoices', { image, env, args: ['invoices'], schedule: '0 3 * * *' });
  return app;
}

shop(dev, '1.5.0-rc.1', 1);
shop(staging, '1.5.0-rc.1', 2);
const live = shop(prod, '1.4.2', 3);

// Stock cdk8s-plus constructs and typed custom resources go through the same steps and checks.
new kplus.Role(live, 'support', { metadata: { name: 'support' } }).allowRead(kplus.ApiResource.PODS);
const expr = Expr.fromString('kube_deployment_status_replicas_available{deployment="shop"} == 0');
new PrometheusRule(live, 'alerts', {
  spec: { groups: [{ name: 'shop', rules: [{ alert: 'ShopDown', for: '5m', expr }] }] },
});

platform.synth();
