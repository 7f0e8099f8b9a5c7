// The cluster that the module is tried on: the project's, or a plain one where there is no project.
import { resolve } from 'node:path';
import { textAt } from '../../base/manifest';
import { orRefusal, SlipwayError } from '../../base/problems';
import { findProjectDir } from '../../base/project';
import { CLUSTER_PROPS, type ClusterProps } from '../../constructs/core/cluster';
import { DEFAULT_KUBE_VERSION } from '../../synth/check/settings';
import { CLUSTER } from '../../synth/model';
import { noSuchCluster, publishedValues, runApp } from '../app';

/** The Cluster's props that need the rest of the project, or its repository. */
const LEFT_OUT = new Set(['branch', 'gitopsOptions', 'imageOptions']);

export interface Target {
  readonly projectDir: string;
  readonly isProject: boolean;
  readonly cluster: string;
  readonly props: ClusterProps & { readonly kubeVersion: string };
  /** Empty if no secret can be stored, and `whyNoStore` then says why. */
  readonly recipients: readonly string[];
  readonly whyNoStore: SlipwayError;
}

export function findTarget(wanted: string | undefined): Target {
  const projectDir = findProjectDir();
  const plain = (cause: string, fix: string): Target => ({
    projectDir: projectDir ?? process.cwd(),
    isProject: projectDir !== undefined,
    cluster: wanted ?? 'cluster',
    props: { kubeVersion: DEFAULT_KUBE_VERSION },
    recipients: [],
    whyNoStore: new SlipwayError(`the source has secret values, but ${cause}`, fix),
  });
  if (!projectDir) return plain('there is no project to store them in', "run 'slipway init' first");
  const reply = orRefusal(() => runApp({ mode: 'inspect', topics: [CLUSTER.name] }));
  if (reply instanceof SlipwayError) {
    const fix = 'let it run first; add the module to it afterwards';
    return plain(`the project's program does not run: ${reply.reason}`, fix);
  }
  const clusters = publishedValues(reply, CLUSTER);
  const names = clusters.map(({ name }) => name);
  const settings =
    wanted === undefined && clusters.length === 1 ? clusters[0] : clusters.find(({ name }) => name === wanted);
  if (!settings && wanted !== undefined) throw noSuchCluster(wanted, names);
  if (!settings)
    return plain('it is not clear which cluster they are for', `pass --cluster with one of ${names.join(', ')}`);
  const certificate = textAt(settings.secrets, 'certificate');
  const secrets = settings.secrets && {
    ...settings.secrets,
    ...(certificate && { certificate: resolve(reply.settings.projectDir, certificate) }),
  };
  const shaping = Object.entries(settings).filter(([key]) => key in CLUSTER_PROPS && !LEFT_OUT.has(key));
  const crds = settings.crds?.map((path) => resolve(reply.settings.projectDir, path));
  return {
    ...plain('the Platform names no recipients', "run 'slipway secrets keygen', and put its public key in recipients"),
    projectDir: reply.settings.projectDir,
    cluster: settings.name,
    props: { ...Object.fromEntries(shaping), kubeVersion: settings.kubeVersion, secrets, crds },
    recipients: reply.settings.recipients,
  };
}
