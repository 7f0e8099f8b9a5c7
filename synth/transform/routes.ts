import type { ClusterModel } from '../model';

export function completeRoutes(_cluster: ClusterModel): void {}
