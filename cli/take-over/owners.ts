// The Applications, Kustomizations and Helm releases that hold live objects, and how each lets go with no prune.
import { type Fields, identityOf, labelOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { CLUSTER_LABEL } from '../../synth/gitops/plan';
import type { Kubectl } from '../kubectl';

const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export interface Owner {
  readonly label: string;
  /** The identities of what it applies. */
  readonly holds: readonly string[];
  /** Arguments for kubectl that keep it from applying or deleting anything. */
  readonly stop?: readonly string[];
  /** Arguments that remove it. Undefined while another owner would bring it back. */
  readonly remove?: readonly string[];
}

interface OwnerKind {
  readonly resource: string;
  readonly holds: (live: Manifest) => string[];
  readonly stopped: Fields;
}

const identity = (group: unknown, kind: unknown, namespace: unknown, name: unknown): string =>
  `${[kind, group].filter(Boolean).join('.')}/${typeof namespace === 'string' ? namespace : ''}/${String(name)}`;

const KINDS: readonly OwnerKind[] = [
  {
    resource: 'applications.argoproj.io',
    holds: (live) =>
      listAt(live, 'status', 'resources').map(({ group, kind, namespace, name }) =>
        identity(group, kind, namespace, name),
      ),
    stopped: {
      metadata: { finalizers: null, annotations: { 'argocd.argoproj.io/skip-reconcile': 'true' } },
      spec: { syncPolicy: { automated: null } },
    },
  },
  {
    resource: 'kustomizations.kustomize.toolkit.fluxcd.io',
    holds: (live) =>
      listAt(live, 'status', 'inventory', 'entries').map(({ id }) => {
        const [, namespace, name = '', group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(String(id)) ?? [];
        return identity(group, kind, namespace, name.replaceAll('__', ':'));
      }),
    // With the annotation, a Kustomization that applies this one leaves it as it is. Flux prunes nothing for a suspended one.
    stopped: {
      metadata: { finalizers: null, annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' } },
      spec: { suspend: true, prune: false },
    },
  },
];

/** `ours` has the identity of every object of the output. */
export async function findOwners(
  kubectl: Kubectl,
  live: readonly Manifest[],
  ours: ReadonlySet<string>,
): Promise<Owner[]> {
  const taken = new Set(live.map(identityOf));
  const all: { object: Manifest; kind: OwnerKind; identity: string; holds: string[] }[] = [];
  for (const kind of KINDS) {
    for (const object of await kubectl.list(kind.resource)) {
      const isOurs = object.metadata.labels?.[CLUSTER_LABEL] !== undefined || ours.has(identityOf(object));
      if (!isOurs) all.push({ object, kind, identity: identityOf(object), holds: kind.holds(object) });
    }
  }
  const retired = new Map(
    all.filter(({ holds }) => holds.some((each) => taken.has(each))).map((each) => [each.identity, each]),
  );
  // An app of apps goes too, once nothing is left to it.
  for (let size = 0; size !== (size = retired.size);) {
    for (const each of all) {
      const isLeftOver = (held: string): boolean => held !== each.identity && !retired.has(held) && !ours.has(held);
      if (each.holds.some((held) => retired.has(held)) && !each.holds.some(isLeftOver))
        retired.set(each.identity, each);
    }
  }
  const stillApplied = new Set(all.filter((each) => !retired.has(each.identity)).flatMap(({ holds }) => holds));
  const holderCount = ({ holds }: (typeof all)[number]): number => holds.filter((held) => retired.has(held)).length;
  const parentsFirst = [...retired.values()].sort((a, b) => holderCount(b) - holderCount(a));
  const appliers = parentsFirst.map(({ object, kind, holds }): Owner => {
    const [maker] = listAt(object.metadata, 'ownerReferences');
    if (maker) {
      const fix = `keep it from deleting what it deployed, as preserveResourcesOnDeletion does, then take ${object.metadata.name} out of it`;
      throw new SlipwayError(
        `${labelOf(object)} is made by ${String(maker.kind)}/${String(maker.name)}, which would bring it back`,
        fix,
      );
    }
    const name = [kind.resource, object.metadata.name, `--namespace=${object.metadata.namespace}`];
    const staysInGit = stillApplied.has(identityOf(object)) && !object.metadata.deletionTimestamp;
    return {
      label: labelOf(object),
      holds: holds.filter((held) => !retired.has(held)),
      stop: ['patch', ...name, '--type=merge', `--patch=${JSON.stringify(kind.stopped)}`],
      remove: staysInGit ? undefined : ['delete', ...name, '--ignore-not-found'],
    };
  });
  return [...appliers, ...(await helmReleases(kubectl, live))];
}

async function helmReleases(kubectl: Kubectl, live: readonly Manifest[]): Promise<Owner[]> {
  const { releaseObjects } = require('../import/source/helm-release') as typeof import('../import/source/helm-release');
  const keyOf = (object: Manifest): string =>
    [RELEASE_NAMESPACE, RELEASE_NAME].map((key) => textAt(object.metadata, 'annotations', key)).join('/');
  const known = new Set(live.map(identityOf));
  const owners: Owner[] = [];
  for (const key of new Set(live.filter(({ metadata }) => metadata.annotations?.[RELEASE_NAME]).map(keyOf))) {
    const [namespace = '', name] = key.split('/');
    const selector = `owner=helm,name=${name}`;
    const records = await kubectl.list('secrets', namespace, selector);
    if (records.length === 0) continue;
    const held = records.filter(({ metadata }) => metadata.labels?.status === 'deployed').flatMap(releaseObjects);
    const placed = (object: Manifest): string => identityOf({ ...object, metadata: { namespace, ...object.metadata } });
    const where = [`--namespace=${namespace}`, `--selector=${selector}`];
    owners.push({
      label: `the Helm release ${key}`,
      holds: held.map((object) => (known.has(identityOf(object)) ? identityOf(object) : placed(object))),
      // Helm finds its records by this label. They are kept, so that changing it back undoes the step.
      remove: ['label', 'secrets', ...where, '--overwrite', 'owner=retired'],
    });
  }
  return owners;
}
