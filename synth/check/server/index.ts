// What the API server demands beyond its schemas, by the Go type that it demands it of.
import { remembering } from '../../../base/collections';
import type { GroupRules, TypeRules } from './formats';

/** A group's rules are loaded when one of its types is first met. */
const GROUPS: Readonly<Record<string, () => GroupRules>> = {
  meta: () => (require('./meta') as typeof import('./meta')).META,
  core: () => ({
    ...(require('./containers') as typeof import('./containers')).CONTAINERS,
    ...(require('./pods') as typeof import('./pods')).PODS,
    ...(require('./storage') as typeof import('./storage')).VOLUMES,
    ...(require('./services') as typeof import('./services')).SERVICES,
    ...(require('./config') as typeof import('./config')).CONFIG,
    ...(require('./workloads') as typeof import('./workloads')).REPLICATION,
  }),
  apps: () => (require('./workloads') as typeof import('./workloads')).APPS,
  batch: () => (require('./jobs') as typeof import('./jobs')).BATCH,
  autoscaling: () => (require('./scaling') as typeof import('./scaling')).AUTOSCALING,
  policy: () => (require('./scaling') as typeof import('./scaling')).POLICY,
  networking: () => (require('./networking') as typeof import('./networking')).NETWORKING,
  discovery: () => (require('./networking') as typeof import('./networking')).DISCOVERY,
  storage: () => (require('./storage') as typeof import('./storage')).STORAGE,
  rbac: () => (require('./access') as typeof import('./access')).RBAC,
  admissionregistration: () => (require('./access') as typeof import('./access')).ADMISSION,
  apiextensions: () => (require('./extensions') as typeof import('./extensions')).DEFINITIONS,
  apiregistration: () => (require('./extensions') as typeof import('./extensions')).API_SERVICES,
  scheduling: () => (require('./scaling') as typeof import('./scaling')).SCHEDULING,
  node: () => (require('./scaling') as typeof import('./scaling')).NODE,
  coordination: () => (require('./scaling') as typeof import('./scaling')).COORDINATION,
};

const load = remembering((group) => GROUPS[group]?.() ?? {});

export function rulesOf(group: string, type: string): TypeRules {
  return load(group)[type] ?? {};
}
