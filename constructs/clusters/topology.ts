// How many hosts of each role an install waits for.
import type { Refuse } from '../core/refuse';
import type { AgentHost } from './host-props';

export interface TopologyProps {
  /** @default - none; set `controlPlaneCount`, and boot the hosts from the ISO */
  readonly hosts?: readonly AgentHost[];
  /** @default - the hosts whose role is `master`; 1 or 3 if some have no role */
  readonly controlPlaneCount?: number;
  /** @default - the other hosts */
  readonly workerCount?: number;
  /**
   * The cluster is installed, so `hosts` may differ from the two counts. Those cannot change any more: state both.
   * @default false
   */
  readonly dayTwo?: boolean;
}

export interface Topology {
  readonly controlPlane: number;
  readonly workers: number;
}

export const CONTROL_PLANE_SIZES = [1, 3, 4, 5];

/** Undefined if the hosts make no cluster. */
export function planTopology(props: TopologyProps, refuse: Refuse): Topology | undefined {
  const { controlPlaneCount, workerCount, dayTwo } = props;
  const hosts = props.hosts?.filter(({ bound }) => bound !== false) ?? [];
  if (dayTwo && (controlPlaneCount === undefined || workerCount === undefined)) {
    return refuse(
      'dayTwo is set, but not both counts',
      'set controlPlaneCount and workerCount as they were at the install',
    );
  }
  if (hosts.length === 0 && controlPlaneCount === undefined) {
    return refuse(
      'there is no bound host, and no controlPlaneCount',
      'list the hosts, or say how many will boot the ISO',
    );
  }
  const count = (role: AgentHost['role']): number => hosts.filter((host) => host.role === role).length;
  const [masters, workers, open] = [count('master'), count('worker'), count(undefined)];
  const controlPlane = controlPlaneCount ?? (open === 0 ? masters : Math.max(masters, hosts.length >= 3 ? 3 : 1));
  const topology = { controlPlane, workers: workerCount ?? Math.max(0, hosts.length - controlPlane) };
  if (!CONTROL_PLANE_SIZES.includes(controlPlane)) {
    return refuse(`the control plane has ${controlPlane} hosts`, "give 1, or 3 to 5, hosts the role 'master'");
  }
  if (controlPlane === 1 && topology.workers > 0) {
    const fix = 'install it alone, and then add the workers with dayTwo; or use 3 control plane hosts';
    return refuse('a single control plane node cannot be installed with workers', fix);
  }
  const fits =
    masters <= controlPlane && workers <= topology.workers && hosts.length === controlPlane + topology.workers;
  if (fits || dayTwo || hosts.length === 0) return topology;
  return refuse(
    `the install waits for ${controlPlane} control plane and ${topology.workers} worker hosts, but hosts has ${masters} master, ${workers} worker and ${open} with no role`,
    'make the counts and the roles agree, or set dayTwo if the cluster is installed',
  );
}
