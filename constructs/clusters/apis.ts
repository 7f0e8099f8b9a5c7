import type { Controller } from '../resources/assumed-apis';

export const AGENT_GROUP = 'agent-install.openshift.io';
export const AGENT_API = `${AGENT_GROUP}/v1beta1`;
export const HIVE_API = 'hive.openshift.io/v1';
export const INSTALL_TYPE = { group: 'extensions.hive.openshift.io', version: 'v1beta1', kind: 'AgentClusterInstall' };
export const INSTALL_API = `${INSTALL_TYPE.group}/${INSTALL_TYPE.version}`;
export const HOST_API = 'metal3.io/v1alpha1';
export const NODE_POOL_API = 'hypershift.openshift.io/v1beta1';

/** Ties a BareMetalHost to its InfraEnv. The installer puts it on each Agent too. */
export const INFRA_ENV_LABEL = `infraenvs.${AGENT_GROUP}`;

export const INSTALLER: Controller = {
  name: 'The assisted installer, with Hive,',
  apis: [AGENT_API, INSTALL_API, HIVE_API],
};
export const BARE_METAL: Controller = { name: 'The bare metal operator', apis: [HOST_API] };
export const HYPERSHIFT: Controller = { name: 'HyperShift', apis: [NODE_POOL_API] };
