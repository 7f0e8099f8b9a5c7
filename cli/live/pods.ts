// A workload only says that it is not ready. Its pods say why.
import { type Fields, fieldsAt, listAt, type Manifest, textAt, valueAt } from '../../base/manifest';
import { containersOf, namesUsed, podSpecOf } from '../../base/pods';
import { conditionOf, progressing } from '../../synth/readiness/health';
import { awaitsFirstPod } from '../../synth/readiness/waits';
import { createdAt, type Diagnosis, secondsSince, type Surroundings } from './surroundings';

const STARTING = new Set(['ContainerCreating', 'PodInitializing']);
const PULL_FAILURES = new Set(['ErrImagePull', 'ImagePullBackOff']);
const HOPELESS = new Set(['InvalidImageName', 'ErrImageNeverPull']);
/** A registry or a database that is still starting gives the same errors as a real fault, for a while. */
const PULL_GRACE_SECONDS = 30;
const TOLERATED_RESTARTS = 3;
const PROBES = ['startup', 'readiness', 'liveness'];

interface Container {
  readonly pod: Manifest;
  readonly name: string;
  /** As messages call it. */
  readonly title: string;
  readonly spec: Fields;
  readonly status: Fields;
  /** It must end before the next container starts. */
  readonly isStep: boolean;
}

/** Undefined if nothing is wrong with the pod, so far. */
export async function podTrouble(pod: Manifest, around: Surroundings): Promise<Diagnosis | undefined> {
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return schedulingTrouble(pod, scheduled, around);
  if (textAt(pod, 'status', 'reason') && textAt(pod, 'status', 'phase') === 'Failed')
    return progressing(`its pod was ended: ${textAt(pod, 'status', 'message') ?? textAt(pod, 'status', 'reason')}`);
  for (const container of containersIn(pod)) {
    const trouble = await containerTrouble(container, around);
    if (trouble) return trouble;
  }
  if (textAt(pod, 'status', 'phase') !== 'Pending') return undefined;
  const warning = await around.warningOn(pod, ['FailedMount', 'FailedAttachVolume', 'FailedCreatePodSandBox']);
  return warning === undefined ? undefined : progressing(`its pod cannot start: ${warning}`);
}

async function schedulingTrouble(pod: Manifest, condition: Fields, around: Surroundings): Promise<Diagnosis> {
  for (const name of namesUsed(podSpecOf(pod), 'PersistentVolumeClaim')) {
    const claim = await around.find('persistentvolumeclaims', name, pod);
    const trouble = claim && (await claimTrouble(claim, around));
    if (trouble && trouble.state !== 'ready') return { ...trouble, reason: `its claim ${name}: ${trouble.reason}` };
  }
  const fix = 'lower its requests, loosen its placement, or add a node';
  return { ...progressing(`no node takes its pod: ${textAt(condition, 'message') ?? ''}`), fix };
}

function containersIn(pod: Manifest): Container[] {
  const specs = new Map(containersOf(podSpecOf(pod) ?? {}).map((spec) => [spec.name, spec]));
  return (['initContainerStatuses', 'containerStatuses'] as const).flatMap((list) =>
    listAt(pod, 'status', list).map((status) => {
      const [name, spec] = [String(status.name), specs.get(status.name) ?? {}];
      const isStep = list === 'initContainerStatuses' && spec.restartPolicy !== 'Always';
      return { pod, name, title: `the ${isStep ? 'init ' : ''}container ${name}`, spec, status, isStep };
    }),
  );
}

async function containerTrouble(container: Container, around: Surroundings): Promise<Diagnosis | undefined> {
  const { pod, name, title, status, isStep } = container;
  const waiting = textAt(status, 'state', 'waiting', 'reason');
  const detail = textAt(status, 'state', 'waiting', 'message') ?? '';
  const [ended, lastEnd] = [fieldsAt(status, 'state', 'terminated'), fieldsAt(status, 'lastState', 'terminated')];
  const restarts = podSpecOf(pod)?.restartPolicy === 'Always' && !isStep;
  if (waiting && PULL_FAILURES.has(waiting)) {
    const isLate = secondsSince(textAt(pod, 'status', 'startTime'), around.now) > PULL_GRACE_SECONDS;
    const reason = `the image ${textAt(container.spec, 'image')} cannot be pulled (${detail.split(': ').at(-1)})`;
    return {
      state: isLate ? 'failed' : 'progressing',
      reason,
      fix: 'push the image, or correct its name or its pull secret',
    };
  }
  if (ended) return ended.exitCode === 0 && !restarts ? undefined : crash(container, ended, around);
  if (lastEnd && waiting === 'CrashLoopBackOff') return crash(container, lastEnd, around);
  if (waiting) {
    if (STARTING.has(waiting)) return undefined;
    const isHopeless = HOPELESS.has(waiting) || Number(status.restartCount) > TOLERATED_RESTARTS;
    return { state: isHopeless ? 'failed' : 'progressing', reason: `${title} cannot start: ${waiting}: ${detail}` };
  }
  if (status.ready === true && !isStep) return undefined;
  if (lastEnd) return crash(container, lastEnd, around);
  if (!isStep) return probeTrouble(container, around);
  const reason = `${title} has been running since ${textAt(status, 'state', 'running', 'startedAt')}`;
  const fix = 'the pod starts when it ends: see what it waits for';
  return { ...progressing(reason), log: await around.logOf(pod, name), fix };
}

async function crash(container: Container, end: Fields, around: Surroundings): Promise<Diagnosis> {
  const { pod, name, title, spec, status } = container;
  const state = Number(status.restartCount) > TOLERATED_RESTARTS ? 'failed' : 'progressing';
  const log = await around.logOf(pod, name, valueAt(status, 'state', 'running') !== undefined);
  const ended = `${title} ended with exit code ${String(end.exitCode)}`;
  if (end.reason === 'OOMKilled') {
    const limit = textAt(spec, 'resources', 'limits', 'memory');
    const reason = `${ended}, out of memory${limit ? ` at its limit of ${limit}` : ''}`;
    return { state, reason, log, fix: 'give it more memory in resources' };
  }
  // The kubelet ends a container whose startup or liveness probe fails, with a signal.
  const probe = (spec.startupProbe ?? spec.livenessProbe) ? await probeTrouble(container, around) : undefined;
  const wasSignalled = end.exitCode === 0 || Number(end.exitCode) > 128;
  if (probe && wasSignalled) return { ...probe, state, reason: `${ended}; ${probe.reason}`, log };
  const message = await around.masked(pod, textAt(end, 'message')?.trim() ?? '');
  const logs = around.kubectl.line('logs', pod.metadata.name, '-n', pod.metadata.namespace ?? '', '-c', name);
  const fix =
    end.exitCode === 0 ? 'it must keep running; use a Job for work that ends' : `mend what its log shows: ${logs}`;
  return { state, reason: message ? `${ended}: ${message}` : ended, log, fix };
}

async function probeTrouble(
  { pod, name, title, spec, status }: Container,
  around: Surroundings,
): Promise<Diagnosis | undefined> {
  const answer = await around.warningOn(pod, ['Unhealthy'], name);
  const candidates = status.started === true ? PROBES.slice(1) : PROBES;
  const probe = candidates.map((sort) => fieldsAt(spec, `${sort}Probe`)).find(Boolean);
  if (answer === undefined || !probe) return undefined;
  return {
    ...progressing(`${title} does not pass ${describeProbe(probe, spec)}: ${await around.masked(pod, answer)}`),
    log: await around.logOf(pod, name),
    fix: 'make the probe and the port match what the container serves',
  };
}

function describeProbe({ httpGet, tcpSocket, grpc, exec }: Fields, container: Fields): string {
  const given = valueAt(httpGet ?? tcpSocket ?? grpc, 'port');
  const port = String(listAt(container, 'ports').find(({ name }) => name === given)?.containerPort ?? given);
  if (httpGet) return `GET ${textAt(httpGet, 'path') ?? '/'} on port ${port}`;
  if (exec) return `the probe '${[valueAt(exec, 'command')].flat().join(' ')}'`;
  return `the ${grpc ? 'gRPC' : 'TCP'} probe on port ${port}`;
}

/** The class may be on its way, in a unit beside this one. */
const CLASS_GRACE_SECONDS = 60;

/** Why a claim has no volume. One that binds on first use and has no pod yet is as ready as it can be. */
export async function claimTrouble(claim: Manifest, around: Surroundings): Promise<Diagnosis | undefined> {
  if (textAt(claim, 'status', 'phase') !== 'Pending') return undefined;
  const name = textAt(claim, 'spec', 'storageClassName');
  const classes = name === '' || textAt(claim, 'spec', 'volumeName') ? undefined : await around.storageClasses();
  const found = classes?.find(({ metadata }) => metadata.name === name);
  if (classes && !found) {
    const known = classes.map(({ metadata }) => metadata.name).join(', ');
    const remove = `${around.kubectl.deletion(claim)} --wait=false`;
    return {
      state: secondsSince(createdAt(claim), around.now) > CLASS_GRACE_SECONDS ? 'failed' : 'progressing',
      reason: name
        ? `there is no StorageClass '${name}'`
        : 'it names no StorageClass, and the cluster has no default one',
      fix: `install the class${known ? `, or set storageClass to one of ${known}` : ''}. A claim's class cannot change, so then delete this empty one and its pod: ${remove}`,
    };
  }
  const hasNode = claim.metadata.annotations?.['volume.kubernetes.io/selected-node'] !== undefined;
  if ((awaitsFirstPod(claim) || found?.volumeBindingMode === 'WaitForFirstConsumer') && !hasNode)
    return { state: 'ready', reason: 'it binds when a pod uses it' };
  const warning = await around.warningOn(claim);
  return progressing(`no volume${name ? ` of the class '${name}'` : ''} is bound yet${warning ? `: ${warning}` : ''}`);
}
