import type { ClusterModel } from '../model';

export function completeWorkloads(_cluster: ClusterModel): void {}
