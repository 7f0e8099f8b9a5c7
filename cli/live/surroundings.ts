// What explains an object that is not ready: its pods, events and logs. Each is read once, and only if asked for.
import { ensure } from '../../base/collections';
import { fieldsAt, groupKindOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { compareText } from '../../base/names';
import { namesUsed, podSpecOf } from '../../base/pods';
import type { Health } from '../../synth/readiness';
import type { Kubectl } from '../kubectl';

const DEPLOYMENT_REVISION = 'deployment.kubernetes.io/revision';
const LONGEST_LOG_LINE = 300;
/** Shorter values are ports and names, which a reader needs. */
const SHORTEST_SECRET = 6;

export class Surroundings {
  readonly now = Date.now();
  private readonly read = new Map<string, Promise<Manifest[] | undefined>>();

  constructor(
    readonly kubectl: Kubectl,
    /** The commands that have an object made anew. */
    readonly remake: (live: Manifest) => string,
    readonly logLines = 5,
  ) {}

  /** Undefined if the user may not list them. */
  storageClasses(): Promise<Manifest[] | undefined> {
    return this.peek('storageclasses.storage.k8s.io');
  }

  /** An object in the namespace of another. */
  async find(resource: string, name: string, { metadata }: Manifest): Promise<Manifest | undefined> {
    return (await this.peek(`${resource}/${name}`, `--namespace=${metadata.namespace}`))?.[0];
  }

  /** A workload's pods: those of its newest template, and those that it has yet to replace. */
  async podsOf(workload: Manifest): Promise<{ current: Manifest[]; outdated: Manifest[] }> {
    if (groupKindOf(workload) === 'Pod') return { current: [workload], outdated: [] };
    const makers = await this.makersOf(workload);
    const pods = (await this.all('pods', workload)).filter(
      (pod) => !pod.metadata.deletionTimestamp && [workload, ...makers.all].some((maker) => isOwnedBy(pod, maker)),
    );
    const isCurrent = (pod: Manifest): boolean => {
      const { labels = {} } = pod.metadata;
      if (workload.kind === 'StatefulSet')
        return labels['controller-revision-hash'] === textAt(workload, 'status', 'updateRevision');
      if (workload.kind === 'DaemonSet')
        return (
          labels['pod-template-generation'] ===
          workload.metadata.annotations?.['deprecated.daemonset.template.generation']
        );
      return workload.kind !== 'Deployment' || makers.newest.some((maker) => isOwnedBy(pod, maker));
    };
    const newestFirst = pods.sort((a, b) => compareText(createdAt(b), createdAt(a)));
    return { current: newestFirst.filter(isCurrent), outdated: newestFirst.filter((pod) => !isCurrent(pod)) };
  }

  /** The newest warning about an object, or about one container of a pod. */
  async warningOn(object: Manifest, reasons?: readonly string[], container?: string): Promise<string | undefined> {
    const events = await this.peek(
      'events',
      `--namespace=${object.metadata.namespace ?? 'default'}`,
      '--field-selector=type=Warning',
    );
    const timeOf = (event: Manifest): string =>
      textAt(event, 'lastTimestamp') ?? textAt(event, 'series', 'lastObservedTime') ?? createdAt(event);
    const [newest] = (events ?? [])
      .filter(
        (event) =>
          textAt(event, 'involvedObject', 'uid') === object.metadata.uid &&
          (reasons?.includes(String(event.reason)) ?? true) &&
          (container === undefined || textAt(event, 'involvedObject', 'fieldPath')?.endsWith(`{${container}}`)),
      )
      .sort((a, b) => compareText(timeOf(b), timeOf(a)));
    return textAt(newest, 'message')?.trim();
  }

  /** The last lines of a container's log, without the values of the pod's Secrets. */
  async logOf(pod: Manifest, container: string, previous = false): Promise<string[]> {
    const { name, namespace } = pod.metadata;
    const args = ['logs', name, `--namespace=${namespace}`, `--container=${container}`, `--tail=${this.logLines}`];
    const { ok, stdout } = await this.kubectl.run([...args, `--previous=${previous}`]);
    const lines = ok ? (await this.masked(pod, stdout)).split(/\r?\n/).filter((line) => line.trim()) : [];
    return lines.map((line) => (line.length > LONGEST_LOG_LINE ? `${line.slice(0, LONGEST_LOG_LINE)}...` : line));
  }

  /** Text that a pod wrote. A status is often printed into a pipeline's log, which more people read. */
  async masked(pod: Manifest, text: string): Promise<string> {
    const names = text ? namesUsed(podSpecOf(pod), 'Secret') : [];
    const secrets = await Promise.all(names.map((name) => this.find('secrets', name, pod)));
    const values = secrets
      .flatMap((secret) => Object.values(fieldsAt(secret, 'data') ?? {}))
      .flatMap((value) => Buffer.from(String(value), 'base64').toString().split(/\r?\n/))
      .filter((value) => value.trim().length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
    const shown = values.reduce((rest, value) => rest.replaceAll(value, '***'), text);
    return shown.replace(/(:\/\/[^\s/:@]*:)[^\s/@]+@/g, '$1***@');
  }

  /** The ReplicaSets or ReplicationControllers between a workload and its pods. */
  private async makersOf(workload: Manifest): Promise<{ all: Manifest[]; newest: Manifest[] }> {
    const hasSets = workload.kind === 'Deployment' || workload.kind === 'Rollout';
    const all = hasSets ? (await this.all('replicasets.apps', workload)).filter((set) => isOwnedBy(set, workload)) : [];
    const revisionOf = ({ metadata }: Manifest): string | undefined => metadata.annotations?.[DEPLOYMENT_REVISION];
    return { all, newest: all.filter((set) => revisionOf(set) === revisionOf(workload)) };
  }

  private async all(resource: string, { metadata }: Manifest): Promise<Manifest[]> {
    return (await this.peek(resource, `--namespace=${metadata.namespace}`)) ?? [];
  }

  private peek(...args: readonly string[]): Promise<Manifest[] | undefined> {
    return ensure(this.read, args.join(' '), () => this.kubectl.peek(...args));
  }
}

function isOwnedBy({ metadata }: Manifest, owner: Manifest): boolean {
  return listAt(metadata, 'ownerReferences').some(({ uid }) => uid === owner.metadata.uid);
}

export function createdAt({ metadata }: Manifest): string {
  return textAt(metadata, 'creationTimestamp') ?? '';
}

/** Why an object is not ready, and what to do about it. */
export interface Diagnosis extends Health {
  /** The last lines of the log of the container at fault. */
  readonly log?: readonly string[];
  readonly fix?: string;
}

/** Seconds from a time in an object until `now`. */
export function secondsSince(time: string | undefined, now: number): number {
  return (now - Date.parse(time ?? '')) / 1000;
}
