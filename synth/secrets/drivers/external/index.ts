import { annotate, groupKindOf, labelOf, listAt, type Manifest, textAt } from '../../../../base/manifest';
import { compareText } from '../../../../base/names';
import { inlineCode, shellLine } from '../../../../base/text';
import * as is from '../../../../tree/props';
import type { ClusterModel, Item, ManualStep } from '../../../model';
import { REVISION_ANNOTATION, revisionFrom } from '../../consumers';
import { fingerprintOf } from '../../forms';
import type { RemoteEntry } from '../../inventory';
import { controllerUnits, orderAfter } from '../controller';
import { replaceEach } from '../delivery';
import type { BackendDriver, Controller, Delivered, Delivery } from '../driver';
import type { ExternalBackend } from './props';
import { EXTERNAL_API, externalSecret, isMerged } from './template';

/** A value that only the external store holds is not in `secrets/`, so no command but `diff` can notice its rename. */
const remoteKeyHazards: Controller['hazards'] = (changed, before, after) => {
  const [was, now] = [new Set(before.flatMap(remoteKeysOf)), new Set(after.flatMap(remoteKeysOf))];
  const dropped = [...was].filter((key) => !now.has(key));
  return changed.flatMap((manifest) => {
    const added = remoteKeysOf(manifest).filter((key) => !was.has(key));
    if (added.length === 0 || dropped.length === 0) return [];
    const cause = `it starts to fetch ${added.join(', ')} just as nothing fetches ${dropped.join(', ')} any more`;
    const fix = "put the value under the new key before the merge, or keep the old key with the Credential's remoteKey";
    return { rule: 'remote-key-changed', subject: labelOf(manifest), cause, fix };
  });
};

function remoteKeysOf(manifest: Manifest): string[] {
  return listAt(manifest, 'spec', 'data').flatMap(({ remoteRef }) => {
    const [key, property] = [textAt(remoteRef, 'key'), textAt(remoteRef, 'property')];
    if (key === undefined) return [];
    return property === undefined ? `'${key}'` : `'${key}' (property '${property}')`;
  });
}

const controller: Controller = {
  api: EXTERNAL_API,
  groupKind: 'ExternalSecret.external-secrets.io',
  chart: 'external-secrets',
  image: /\/external-secrets[:@]/,
  hidden: { keyed: ['spec.target.template.data'], whole: [] },
  secretName: ({ metadata, spec }) => textAt(spec, 'target', 'name') ?? metadata.name,
  secretKeys: () => [],
  adoption: {},
  releases: ({ spec }) => (textAt(spec, 'target', 'creationPolicy') ?? 'Owner') !== 'Owner',
  hazards: remoteKeyHazards,
};

export const external: BackendDriver<ExternalBackend> = {
  props: {
    store: is.required(is.objectName),
    storeKind: is.oneOf(['ClusterSecretStore', 'SecretStore']),
    refreshInterval: is.textThat("a time such as '1h' or '15m'", (time) => /^(\d+[hms])+$/.test(time)),
    remoteKey: is.callback,
    controllerUnit: is.dnsLabel,
  },
  controller,
  starter: { prop: 'store' },
  needs: ({ store }) => [`ClusterSecretStore/${store}`, `SecretStore/${store}`],
  deliver,
};

function deliver(delivery: Delivery, backend: ExternalBackend): Delivered {
  const { cluster, catalog, recipes } = delivery;
  const remote = new Map<string, RemoteEntry>();
  replaceEach(delivery, (found) => {
    const [manifest, fetched] = externalSecret(found, backend, catalog);
    for (const entry of fetched) remote.set(entry.name, entry);
    // Any change to an ExternalSecret makes the operator fetch again at once.
    const fingerprints = found.recipe.entries.map(([, template]) => fingerprintOf(template, catalog.revisions));
    annotate(manifest, REVISION_ANNOTATION, revisionFrom(fingerprints));
    return manifest;
  });
  const controllers = controllerUnits(cluster, controller, backend);
  const storeKind = `${backend.storeKind ?? 'ClusterSecretStore'}.external-secrets.io`;
  const stores = cluster.items.filter(
    ({ manifest }) => manifest.metadata.name === backend.store && groupKindOf(manifest) === storeKind,
  );
  for (const { item } of recipes) {
    const reachable = stores.filter(({ manifest }) =>
      [undefined, item.manifest.metadata.namespace].includes(manifest.metadata.namespace),
    );
    orderAfter(cluster, item, [...controllers, ...reachable.map(({ unit }) => unit)]);
  }
  for (const { item } of recipes.filter(isMerged)) addEmptySecret(item);
  for (const { unit } of stores)
    if (!controllers.includes(unit)) for (const first of controllers) unit.dependsOn.add(first);
  const entries = [...remote.values()];
  reportSharedKeys(cluster, entries);
  const has = { controller: controllers.length > 0, store: stores.length > 0 };
  return { steps: externalSteps(backend, entries, has), remote: entries };
}

/** What the operator merges into. It watches only Secrets with this label. */
function addEmptySecret(fetcher: Item): void {
  const { name, namespace, labels, annotations } = structuredClone(fetcher.manifest.metadata);
  const watched = { ...labels, 'reconcile.external-secrets.io/managed': 'true' };
  const manifest = { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace, labels: watched, annotations } };
  const { unit, owner } = fetcher;
  const traits = { ...fetcher.traits, isShell: true };
  // It goes before the ExternalSecret: of two objects that make one Secret, the later is asked for its keys.
  unit.items.splice(unit.items.indexOf(fetcher), 0, { manifest, unit, owner, traits });
}

/** Two values that we generate cannot both be what one key holds. */
function reportSharedKeys(cluster: ClusterModel, entries: readonly RemoteEntry[]): void {
  const names = new Map<string, string>();
  for (const { key, property, name } of entries) {
    const place = JSON.stringify([key, property]);
    const first = names.get(place);
    names.set(place, name);
    if (first === undefined) continue;
    const cause = `${first} and ${name} both come from the remote key '${key}'`;
    cluster.report(cluster.owner, { rule: 'duplicate-remote-key', cause, fix: 'use one Credential, or two keys' });
  }
}

function externalSteps(
  { store, storeKind = 'ClusterSecretStore' }: ExternalBackend,
  remote: readonly RemoteEntry[],
  has: { readonly controller: boolean; readonly store: boolean },
): ManualStep[] {
  const place = storeKind === 'SecretStore' ? ' in each namespace that has an ExternalSecret' : '';
  const assumptions = [
    ...(has.controller ? [] : ['The External Secrets Operator runs, and serves `external-secrets.io/v1`.']),
    ...(has.store ? [] : [`The ${storeKind} ${inlineCode(store)} exists${place}.`]),
  ];
  const lines = [...remote]
    .sort((a, b) => compareText(a.key, b.key) || compareText(a.name, b.name))
    .map(({ key, property, name }) => {
      const where = inlineCode(key) + (property === undefined ? '' : `, property ${inlineCode(property)}`);
      return `- ${where}: ${inlineCode(shellLine(['slipway', 'secrets', 'get', name]))}`;
    });
  const text = `The store must hold these keys. Each command prints its key's value, unless that is a given one that only the store has. After a rotation, update the store before you push.\n\n${lines.join('\n')}`;
  const fill: ManualStep = { when: 'before', title: 'Fill the external store', text };
  return assumptions.length > 0
    ? [{ when: 'assumed', title: 'External Secrets', text: assumptions.join(' ') }, fill]
    : [fill];
}
