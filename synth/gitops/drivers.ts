import * as is from '../../tree/props';
import { argocd } from './argocd/index';
import type { Controller, GitOpsDriver } from './driver';
import { flux } from './flux/index';
import { none } from './none/index';
import { GIT_BRANCH } from './repository';
import { type GitOpsOptions, type GitOpsSettings, type ResourceExclusion, SYNC_OPTIONS } from './settings';

const DRIVERS = { argocd, flux, none };

export type GitOpsTool = keyof typeof DRIVERS;
export const GITOPS_TOOLS = Object.keys(DRIVERS) as GitOpsTool[];
export const CONTROLLERS: readonly Controller[] = Object.values(DRIVERS).flatMap(({ controller }) => controller ?? []);

export function gitOpsDriver(settings?: GitOpsSettings): GitOpsDriver {
  return DRIVERS[settings?.gitops ?? 'none'];
}

export function toolNamespaceOf(settings: GitOpsSettings): string | undefined {
  return gitOpsDriver(settings).controller?.namespaceOf(settings);
}

export const GITOPS_SETTINGS: is.Shape<GitOpsSettings> = {
  gitops: is.oneOf(GITOPS_TOOLS),
  branch: GIT_BRANCH,
  gitopsOptions: is.objectOf<GitOpsOptions>({
    hub: is.construct,
    namespace: is.dnsLabel,
    project: is.objectName,
    source: is.objectOf<NonNullable<GitOpsOptions['source']>>({
      name: is.required(is.objectName),
      kind: is.oneOf(['GitRepository', 'OCIRepository', 'Bucket']),
      namespace: is.dnsLabel,
    }),
    repoSecret: is.objectName,
    namePrefix: is.textThat("lower-case letters, digits and '-'", (prefix) => /^[a-z0-9][-a-z0-9]*$/.test(prefix)),
    tenant: is.dnsLabel,
    argoResource: is.objectName,
    exclusions: is.listOf(
      is.objectOf<ResourceExclusion>({
        apiGroups: is.required(is.listOf(is.textThat("an API group, or '' for the core group", () => true))),
        kinds: is.required(is.listOf(is.text)),
        clusters: is.listOf(is.text),
      }),
    ),
  }),
  sync: SYNC_OPTIONS,
};
