import { newCluster, objectsIn } from '../support/render';

export const image = 'ghcr.io/acme/shop:1.4.2';

export function render(describe: (cluster: any) => unknown, clusterProps: object = {}) {
  const { platform, cluster } = newCluster(clusterProps);
  describe(cluster);
  return objectsIn(platform.render());
}

export function problemsOf(describe: (cluster: any) => unknown, clusterProps: object = {}) {
  const { platform, cluster } = newCluster(clusterProps);
  describe(cluster);
  return platform.check();
}

export const podOf = (workload: any) => (workload.spec.jobTemplate ?? workload).spec.template.spec;
export const mainOf = (workload: any) => podOf(workload).containers[0];
