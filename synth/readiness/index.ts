import type { Fields, Manifest } from '../manifest';
import type { ClusterModel, Item } from '../model';

/** Keys and Lua for `argocd-cm`, for the kinds in this cluster. */
export function argoHealthChecks(_cluster: ClusterModel): Record<string, string> {
  return {};
}

/** `healthCheckExprs` for a Flux Kustomization with these objects. */
export function fluxHealthChecks(_cluster: ClusterModel, _items: readonly Item[]): Fields[] {
  return [];
}

/** The longest time, in seconds, that a rule allows one of these objects. */
export function readinessTimeout(_cluster: ClusterModel, _items: readonly Item[]): number | undefined {
  return undefined;
}

export interface Health {
  readonly state: 'ready' | 'progressing' | 'failed';
  readonly reason: string;
}

/** The cluster's rules as JSON data, for `slipway status` and `slipway apply`. */
export function readinessRules(_cluster: ClusterModel): readonly unknown[] {
  return [];
}

/** Judges a live object; undefined if no rule covers its kind. */
export function judge(_rules: readonly unknown[], _live: Manifest): Health | undefined {
  return undefined;
}
