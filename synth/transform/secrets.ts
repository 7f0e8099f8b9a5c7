import type { ClusterModel } from '../model';

export function sealSecrets(_cluster: ClusterModel): void {}
