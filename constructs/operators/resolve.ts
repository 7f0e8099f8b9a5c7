// Finds, in one of our catalogs, the bundle that a Subscription will install.
import { kindDefinedBy } from '../../base/kinds';
import { listAt, type Manifest, textAt, valueAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { headsOf } from '../../readers/olm/graph';
import {
  type CatalogDocument,
  CSV_KIND,
  nameOf,
  objectsOf,
  ofSchema,
  packageOf,
  propertiesOf,
  versionOf,
} from '../../readers/olm/model';
import { entriesOf } from '../../readers/olm/validate';

export interface Choice {
  readonly package?: string;
  readonly channel?: string;
  readonly version?: string;
  readonly startingCsv?: string;
}

export interface OwnedKind {
  /** `Kind.group`. */
  readonly groupKind: string;
  readonly api: string;
  /** Undefined if the bundle does not carry the CRD. */
  readonly clusterScoped?: boolean;
}

export interface Resolved {
  readonly package: string;
  readonly channel?: string;
  readonly startingCsv?: string;
  /** Undefined if they are not known. */
  readonly installModes?: readonly string[];
  readonly kinds: readonly OwnedKind[];
  /** Those of the bundle that stays installed, if it carries its objects. */
  readonly crds?: readonly Manifest[];
  /** The channel's newest bundle, if OLM will go on to it from `startingCsv`. */
  readonly upgradesTo?: string;
}

export function resolveChoice(documents: readonly CatalogDocument[], choice: Choice, automatic: boolean): Resolved {
  const packages = ofSchema(documents, 'olm.package');
  const wantedPackage = choice.package ?? (packages.length === 1 ? nameOf(packages[0]!) : undefined);
  const found = pick('package', wantedPackage, packages, 'the catalog');
  const members = documents.filter((document) => packageOf(document) === nameOf(found));
  const wantedChannel = choice.channel ?? textAt(found.value, 'defaultChannel');
  const channels = ofSchema(members, 'olm.channel');
  const channel = pick('channel', wantedChannel, channels, `the package ${nameOf(found)}`);
  const entries = entriesOf(channel);
  const bundles = ofSchema(members, 'olm.bundle').filter((bundle) =>
    entries.some(({ name }) => name === nameOf(bundle)),
  );
  const place = `the channel ${nameOf(channel)}`;
  const head = pick('head', headsOf(entries)[0]?.name, bundles, place);
  const start = choice.version
    ? pick('version', choice.version, bundles, place)
    : choice.startingCsv
      ? pick('startingCsv', choice.startingCsv, bundles, place)
      : undefined;
  // With automatic approval, the operator must fit its OperatorGroup at both ends of the way.
  const installed = [...new Set([start ?? head, ...(automatic ? [head] : [])])];
  const [modes, ...others] = installed.map(installModesOf).filter((known) => known !== undefined);
  return {
    package: nameOf(found),
    channel: nameOf(channel),
    startingCsv: start && nameOf(start),
    installModes: modes?.filter((mode) => others.every((other) => other.includes(mode))),
    kinds: installed.flatMap(kindsOf),
    crds: objectsOf(installed.at(-1)!).filter(kindDefinedBy),
    upgradesTo: installed.length > 1 ? nameOf(head) : undefined,
  };
}

function pick(prop: string, wanted: string | undefined, options: CatalogDocument[], place: string): CatalogDocument {
  const keyOf = prop === 'version' ? versionOf : nameOf;
  const found = options.find((option) => keyOf(option) === wanted);
  if (found) return found;
  const cause =
    wanted === undefined ? `${prop} is missing, and ${place} has several` : `${place} has no ${prop} '${wanted}'`;
  throw new SlipwayError(cause, `set ${prop} to one of ${options.map(keyOf).join(', ')}`);
}

function installModesOf(bundle: CatalogDocument): string[] | undefined {
  const csv = objectsOf(bundle).find(({ kind }) => kind === CSV_KIND);
  const modes = listAt(csv ? valueAt(csv, 'spec') : propertiesOf(bundle, 'olm.csv.metadata')[0], 'installModes');
  if (modes.length === 0) return undefined;
  return modes.filter(({ supported }) => supported === true).map(({ type }) => String(type));
}

function kindsOf(bundle: CatalogDocument): OwnedKind[] {
  const definitions = objectsOf(bundle).flatMap((object) => kindDefinedBy(object) ?? []);
  return propertiesOf(bundle, 'olm.gvk').map(({ group, version, kind }) => {
    const groupKind = `${String(kind)}.${String(group)}`;
    const clusterScoped = definitions.find((definition) => definition.groupKind === groupKind)?.clusterScoped;
    return { groupKind, api: `${String(group)}/${String(version)}`, clusterScoped };
  });
}
