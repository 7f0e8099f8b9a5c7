import type { ClusterModel } from '../model';

export function applyReadiness(_cluster: ClusterModel): void {}
