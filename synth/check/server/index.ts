// What the API server demands beyond its schemas, by the Go type that it demands it of.
import type { GroupRules, TypeRules } from './formats';

/** A group's rules are loaded when one of its types is first met. */
const GROUPS: Readonly<Record<string, () => GroupRules>> = {
  meta: () => require('./meta').META,
  core: () => ({
    ...require('./containers').CONTAINERS,
    ...require('./pods').PODS,
    ...require('./storage').VOLUMES,
    ...require('./services').SERVICES,
    ...require('./config').CONFIG,
    ...require('./workloads').REPLICATION,
  }),
  apps: () => require('./workloads').APPS,
  batch: () => require('./jobs').BATCH,
  autoscaling: () => require('./scaling').AUTOSCALING,
  policy: () => require('./scaling').POLICY,
  networking: () => require('./networking').NETWORKING,
  discovery: () => require('./networking').DISCOVERY,
  storage: () => require('./storage').STORAGE,
  rbac: () => require('./access').RBAC,
  admissionregistration: () => require('./access').ADMISSION,
  apiextensions: () => require('./extensions').DEFINITIONS,
  apiregistration: () => require('./extensions').API_SERVICES,
  scheduling: () => require('./scaling').SCHEDULING,
  node: () => require('./scaling').NODE,
  coordination: () => require('./scaling').COORDINATION,
};

const loaded = new Map<string, GroupRules | undefined>();

export function rulesOf(group: string, type: string): TypeRules {
  if (!loaded.has(group)) loaded.set(group, GROUPS[group]?.());
  return loaded.get(group)?.[type] ?? {};
}
