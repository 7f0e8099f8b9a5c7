// How `slipway apply` changes objects.
import { setTimeout as sleep } from 'node:timers/promises';
import { groupKindOf, identityOf, listAt, type Manifest } from '../../base/manifest';
import { gitOpsDriver } from '../../synth/gitops/drivers';
import { conditionOf } from '../../synth/readiness/health';
import { CREATE_ONLY } from '../../synth/secrets/filled';
import { type Kubectl, stubOf } from '../kubectl';
import { POLL_MILLISECONDS } from '../times';

const FIELD_MANAGER = gitOpsDriver().fieldManager;
const EARLIER_MANAGER = 'slipway';
const APPLY = ['apply', '--server-side', '--force-conflicts', `--field-manager=${FIELD_MANAGER}`, '--filename=-'];
/** How kubectl prints the reasons that the API gives while a webhook or the server itself is starting. */
const PASSING_REASON = /^Error from server \((InternalError|ServiceUnavailable|Timeout|TooManyRequests)\)/m;

/** Ends one unit, and lets the others go on. */
export class UnitFailure extends Error {}

/** Returns how many objects were made or changed. */
export async function applyObjects(kubectl: Kubectl, wanted: readonly Manifest[], deadline: number): Promise<number> {
  const found = await kubectl.get(wanted, '--show-managed-fields');
  const before = new Set(found.map(fingerprint));
  for (const live of found) await handOverFields(kubectl, live);
  const live = new Map(found.map((object) => [identityOf(object), object]));
  // A controller fills such an object in.
  const isLeftAlone = (object: Manifest): boolean =>
    object.metadata.annotations?.[CREATE_ONLY[0]] === CREATE_ONLY[1] && live.has(identityOf(object));
  const objects = wanted.filter((object) => !isLeftAlone(object));
  if (objects.length === 0) return 0;
  for (const job of objects.filter((object) => groupKindOf(object) === 'Job.batch')) {
    const old = live.get(identityOf(job));
    if (old && (await mustBeReplaced(kubectl, job, old)))
      await must(kubectl, ['delete', '--filename=-', '--cascade=foreground'], [stubOf(job)]);
  }
  for (; ; await sleep(POLL_MILLISECONDS)) {
    const { ok, stderr } = await kubectl.run(APPLY, objects);
    if (ok) return (await kubectl.get(objects)).filter((object) => !before.has(fingerprint(object))).length;
    const passing = PASSING_REASON.test(stderr) || (await kubectl.served(objects)).length < objects.length;
    if (!passing || Date.now() >= deadline) throw refusal(stderr);
  }
}

/** A field that an earlier release applied, and that has since left the output, would otherwise stay for good. */
async function handOverFields(kubectl: Kubectl, live: Manifest): Promise<void> {
  const entries = listAt(live.metadata, 'managedFields');
  const indexOf = (name: string): number =>
    entries.findIndex(({ manager, operation }) => manager === name && operation === 'Apply');
  const [earlier, present] = [indexOf(EARLIER_MANAGER), indexOf(FIELD_MANAGER)];
  if (earlier < 0) return;
  const pathOf = (index: number): string => `/metadata/managedFields/${index}`;
  const patch = [
    { op: 'test', path: `${pathOf(earlier)}/manager`, value: EARLIER_MANAGER },
    { op: 'replace', path: `${pathOf(earlier)}/manager`, value: FIELD_MANAGER },
    ...(present < 0 ? [] : [{ op: 'remove', path: pathOf(present) }]),
  ];
  await must(kubectl, ['patch', '--filename=-', '--type=json', `--patch=${JSON.stringify(patch)}`], [stubOf(live)]);
}

/** A Job cannot be changed or started again. The old one stays if the server would refuse the new one too. */
async function mustBeReplaced(kubectl: Kubectl, job: Manifest, old: Manifest): Promise<boolean> {
  const hasFailed = conditionOf(old, 'Failed')?.status === 'True';
  if (!hasFailed && (await kubectl.run([...APPLY, '--dry-run=server'], [job])).ok) return false;
  const { name, ...metadata } = job.metadata;
  const twin = { ...job, metadata: { ...metadata, generateName: name } as unknown as Manifest['metadata'] };
  await must(kubectl, ['create', '--filename=-', '--dry-run=server'], [twin]);
  return true;
}

async function must(kubectl: Kubectl, args: readonly string[], objects: readonly Manifest[]): Promise<void> {
  const { ok, stderr } = await kubectl.run(args, objects);
  if (!ok) throw refusal(stderr);
}

/** Controllers write the status and some annotations, so those tell nothing about what we changed. */
function fingerprint({ status: _status, metadata: { uid, generation, labels }, ...rest }: Manifest): string {
  return JSON.stringify([uid, labels, generation ?? rest]);
}

function refusal(stderr: string): UnitFailure {
  // The server quotes the refused value, which may be a whole pod template.
  const lines = stderr
    .split('\n')
    .map((line) => (line.length > 400 ? `${line.slice(0, 200)} ... ${line.slice(-150)}` : line));
  const fix = "fix: correct it; where a field cannot change, 'slipway diff' gives the safe steps";
  return new UnitFailure([...lines, fix].join('\n    '));
}
