// Holds what the module makes against the source, object by object.
import { CRD } from '../../base/kinds';
import { fieldsAt, groupKindOf, identityOf, isFields, labelOf, type Manifest, valueAt } from '../../base/manifest';
import { podTemplateOf } from '../../base/pods';
import { fingerprintOf, OUR_ANNOTATION, subjectOf } from '../../synth/transform/until-changed';
import { fieldsApart } from '../diff/fields';
import { oneLine } from './code/literal';
import { type Credentials, isOpenSecret, secretBytes } from './credentials';
import { filled } from './lift/container';
import { patchBetween, patchCalls, plain } from './lift/residue';
import type { Declaration, Program } from './model';
import { type Output, withData } from './synthesize';
import { withDefaults } from './variables';

const LONGEST_VALUE = 100;

export interface Difference {
  readonly object: string;
  /** Empty if the whole object is missing or new. */
  readonly path: string;
  readonly source: string;
  readonly output: string;
}

interface Pair {
  readonly declaration: Declaration;
  readonly wanted: Manifest;
  readonly made: Manifest | undefined;
}

function pairsOf({ units, variables }: Program, { objects }: Output): Pair[] {
  return units.flatMap(({ declarations }) =>
    declarations.flatMap((declaration) =>
      declaration.objects.map((object) => {
        const source = withDefaults(object, variables);
        const wanted = plain(isOpenSecret(source) ? withData(source, secretBytes(source)) : source);
        const found = objects.get(identityOf(wanted));
        const made = found && withoutOurs(plain(found), wanted);
        // Each render of a chart may make other passwords, so only a live release has values to keep.
        if (made && isOpenSecret(made) && declaration.release?.isLive === false) wanted.data = made.data;
        return { declaration, wanted, made };
      }),
    ),
  );
}

/** Takes away what the manual says that synth adds or removes. */
function withoutOurs(made: Manifest, wanted: Manifest): Manifest {
  const isOurs = (key: string): boolean => OUR_ANNOTATION.test(key) || key.startsWith('helm.sh/hook');
  const entries = (object: Manifest): [string, string][] => Object.entries(object.metadata.annotations ?? {});
  const annotations = [
    ...entries(made).filter(([key]) => !isOurs(key)),
    ...entries(wanted).filter(([key]) => isOurs(key)),
  ];
  delete made.metadata.annotations;
  if (annotations.length > 0) made.metadata.annotations = Object.fromEntries(annotations);
  const life = groupKindOf(made) === 'Job.batch' ? valueAt(wanted, 'spec', 'ttlSecondsAfterFinished') : undefined;
  if (life !== undefined && isFields(made.spec)) made.spec.ttlSecondsAfterFinished ??= life;
  return made;
}

/** Adds to each declaration the calls that its objects need. Returns whether there were any. */
function addCalls(pairs: readonly Pair[], callsFor: (pair: Pair) => Declaration['calls']): boolean {
  const needed = pairs.map((pair) => ({ declaration: pair.declaration, calls: callsFor(pair) }));
  for (const { declaration, calls } of needed) declaration.calls.push(...calls);
  return needed.some(({ calls }) => calls.length > 0);
}

/** Patches a chart where it renders something else than is live, such as a password that it generated. */
export function keepLiveValues(program: Program, output: Output, credentials: Credentials): boolean {
  return addCalls(pairsOf(program, output), ({ declaration, wanted, made }) => {
    if (!made || !declaration.release) return [];
    if (!isOpenSecret(wanted)) {
      const ours = fieldsAt(podTemplateOf(made), 'metadata', 'annotations');
      const like = structuredClone(wanted);
      // Its checksums are left to `keepPodsRunning`.
      if (ours) Object.assign(Object(podTemplateOf(like)?.metadata), { annotations: ours });
      return patchCalls(made, like, false);
    }
    const changed = [...secretBytes(wanted)].filter(
      ([key]) => valueAt(made, 'data', key) !== valueAt(wanted, 'data', key),
    );
    if (changed.length === 0) return [];
    const patch = {
      data: Object.fromEntries(changed.map(([key]) => [key, null])),
      stringData: Object.fromEntries(changed.map(([key, bytes]) => [key, credentials.forKey(wanted, key, bytes)])),
    };
    return [{ method: 'patch', args: [{ kind: 'Secret', name: wanted.metadata.name }, patch] }];
  });
}

/** Holds back the annotations that restart pods, and keeps the spelling of an Ingress, until the first change. */
export function keepPodsRunning(program: Program, output: Output): boolean {
  return addCalls(pairsOf(program, output), ({ declaration, wanted, made }) => {
    const isRoute = wanted.kind === 'Ingress' && declaration.type !== 'Manifests' && !declaration.release;
    if (!made || !(isRoute || podTemplateOf(made))) return [];
    const [ours, theirs] = [made, wanted].map((each) => fieldsAt(subjectOf(each), 'metadata', 'annotations') ?? {});
    const differing = Object.keys(ours!).filter((key) => ours![key] !== theirs![key]);
    // The live value may be the hash of a password, so it is left to the cluster and not written.
    const annotations = filled(Object.fromEntries(differing.map((key) => [key, null])));
    const patch = isRoute ? patchBetween(made, wanted) : annotations && { metadata: { annotations } };
    if (!patch) return [];
    return [{ method: 'untilChanged', args: [fingerprintOf(output.objects.get(identityOf(made))!), patch] }];
  });
}

export function differencesOf(program: Program, output: Output): Difference[] {
  const pairs = pairsOf(program, output);
  const found = pairs.flatMap(({ declaration, wanted, made }): Difference[] => {
    if (!made) return [{ object: labelOf(wanted), path: '', source: 'an object', output: 'nothing' }];
    const theirs = fieldsAt(podTemplateOf(wanted), 'metadata');
    const ours = fieldsAt(podTemplateOf(made), 'metadata', 'annotations') ?? {};
    if (declaration.release && isFields(theirs?.annotations)) {
      const applied = Object.entries(theirs.annotations).filter(([key]) => key in ours);
      theirs.annotations = applied.length > 0 ? Object.fromEntries(applied) : undefined;
    }
    const show = (value: unknown, path: string): string =>
      value === undefined
        ? 'nothing'
        : wanted.kind === 'Secret' && /^(data|stringData)/.test(path)
          ? '(secret)'
          : oneLine(value)!.slice(0, LONGEST_VALUE);
    return fieldsApart(wanted, made).map(([path, a, b]) => ({
      object: labelOf(wanted),
      path,
      source: show(a, path),
      output: show(b, path),
    }));
  });
  const expected = new Set(pairs.map(({ wanted }) => identityOf(wanted)));
  const added = [...output.objects].filter(
    ([identity, object]) => !expected.has(identity) && !output.isAdded(object) && groupKindOf(object) !== CRD,
  );
  return [
    ...found,
    ...added.map(([, object]) => ({ object: labelOf(object), path: '', source: 'nothing', output: 'an object' })),
  ];
}
