import type { ClusterModel } from '../model';

export function rewriteImages(_cluster: ClusterModel): void {}
