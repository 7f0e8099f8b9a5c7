import { Credential, Registry, WebApp } from 'cdk8s-slipway';
import { newSecretCluster, renderSynced } from './secrets';

export const FLAVORS = ['kind', 'k3s', 'microk8s', 'eks', 'gke', 'aks', 'openshift', 'generic'];

/** The main job on one flavor: a registry, and an app that pulls from it. */
export function renderMainJob(flavor: string, clusterProps: any) {
  const ingress = flavor === 'generic' ? 'ingress-nginx' : undefined;
  const { platform, cluster } = newSecretCluster({ flavor, ingress, ...clusterProps });
  const registry = new Registry(cluster, 'registry', { expose: true });
  const env = { LOG_LEVEL: 'info', TOKEN: new Credential(cluster, 'token').value };
  new WebApp(cluster, 'shop', { image: registry.image('shop:1.4.2'), port: 8080, expose: true, env });
  return renderSynced(platform);
}
