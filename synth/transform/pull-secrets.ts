import type { ClusterModel } from '../model';

export function addPullSecrets(_cluster: ClusterModel): void {}
