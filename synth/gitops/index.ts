import type { ClusterModel } from '../model';

export function wireGitOps(_cluster: ClusterModel): void {}
