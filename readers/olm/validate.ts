// What `opm serve` would refuse to start on.
import { groupBy } from '../../base/collections';
import { parseImage } from '../../base/image-reference';
import { type Fields, isFields, listAt, textAt, valueAt } from '../../base/manifest';
import { isDnsLabel } from '../../base/names';
import { type Fault, orRefusal, SlipwayError } from '../../base/problems';
import * as is from '../../tree/props';
import { type Entry, graphFault } from './graph';
import {
  packageOf,
  type CatalogDocument,
  CSV_KIND,
  nameOf,
  objectsOf,
  ofSchema,
  propertiesOf,
  versionOf,
} from './model';
import { isRange, isVersion } from './versions';

type Refuse = (at: CatalogDocument, cause: string, fix: string) => void;

const OWN_SCHEMAS = new Set<unknown>(['olm.package', 'olm.channel', 'olm.bundle', 'olm.deprecations']);
const RANGE_FIX = "write a range such as '>=1.0.0 <1.2.0', with three numbers in each version";
const ENTRY_FIELDS = {
  name: is.required(is.text),
  replaces: is.anyText,
  skips: is.listOf(is.text),
  skipRange: is.anyText,
};

export function validateCatalog(documents: readonly CatalogDocument[]): Fault[] {
  const faults: Fault[] = [];
  const refuse: Refuse = ({ source }, cause, fix) => faults.push({ rule: 'invalid-catalog', cause, fix, source });
  const own = documents.filter(({ value }) => OWN_SCHEMAS.has(value.schema));
  for (const [name, members] of groupBy(own, packageOf)) {
    const [head] = ofSchema(members, 'olm.package');
    if (!isDnsLabel(name)) {
      refuse(members[0]!, `the package's name is '${name}'`, `set it to ${is.dnsLabel.expected}`);
    } else if (!head) {
      refuse(members[0]!, `the package ${name} has no olm.package document`, 'add one, or correct the name');
    } else if (hasDistinctNames(name, members, refuse)) {
      checkPackage(head, members, refuse);
    }
  }
  return faults;
}

function hasDistinctNames(packageName: string, members: readonly CatalogDocument[], refuse: Refuse): boolean {
  const seen = new Map<string, CatalogDocument>();
  for (const member of members) {
    const label = `${String(member.value.schema)} ${nameOf(member)}`.trim();
    const twin = seen.get(label);
    if (!nameOf(member) && member.value.schema !== 'olm.deprecations') {
      refuse(member, `an ${label} of ${packageName} has no name`, 'give it one, in quotes if it looks like a number');
    } else if (twin) {
      refuse(member, `the ${label} of ${packageName} is also defined at ${twin.source}`, 'remove one of the two');
    } else {
      seen.set(label, member);
    }
  }
  return seen.size === members.length;
}

function checkPackage(head: CatalogDocument, members: readonly CatalogDocument[], refuse: Refuse): void {
  const name = nameOf(head);
  const [channels, bundles] = [ofSchema(members, 'olm.channel'), ofSchema(members, 'olm.bundle')];
  const channelNames = channels.map(nameOf);
  const wanted = textAt(head.value, 'defaultChannel');
  if (!wanted || !channelNames.includes(wanted)) {
    const cause = wanted
      ? `the default channel of ${name}, ${wanted}, does not exist`
      : `${name} has no default channel`;
    refuse(head, cause, channels.length > 0 ? `set it to one of ${channelNames.join(', ')}` : 'add a channel');
  }
  const bundleNames = new Set(bundles.map(nameOf));
  for (const channel of channels)
    checkChannel(channel, `the channel ${nameOf(channel)} of ${name}`, bundleNames, refuse);
  const listed = new Set(channels.flatMap(({ value }) => listAt(value, 'entries').map((entry) => entry.name)));
  const versions = new Map<string, string>();
  for (const bundle of bundles) {
    if (!listed.has(nameOf(bundle))) {
      const fix = 'add it to a channel, make a newer bundle replace or skip it, or remove it';
      refuse(bundle, `the bundle ${nameOf(bundle)} is stranded: it is in no channel of ${name}`, fix);
    }
    if (!checkBundle(bundle, name, refuse)) continue;
    const release = textAt(propertiesOf(bundle, 'olm.package')[0], 'release');
    const version = versionOf(bundle) + (release ? `-${release}` : '');
    const twin = versions.get(version);
    if (twin) refuse(bundle, `${twin} and ${nameOf(bundle)} have the same version, ${version}`, 'change or remove one');
    versions.set(version, nameOf(bundle));
  }
  for (const deprecations of ofSchema(members, 'olm.deprecations')) checkDeprecations(deprecations, members, refuse);
}

/** A channel's entries, once they have passed their checks. Go reads a null as an absent field. */
export function entriesOf({ value }: CatalogDocument): Entry[] {
  const withoutNulls = (entry: Fields): object =>
    Object.fromEntries(Object.entries(entry).filter(([, v]) => v != null));
  return listAt(value, 'entries').map(withoutNulls) as Entry[];
}

function checkChannel(channel: CatalogDocument, label: string, bundles: ReadonlySet<string>, refuse: Refuse): void {
  let sound = true;
  const complain: is.Complain = (cause, fix) => {
    sound = false;
    refuse(channel, `in ${label}, ${cause}`, fix);
  };
  is.verify(is.listOf(is.fields), channel.value.entries ?? undefined, 'entries', complain);
  const entries = entriesOf(channel);
  entries.forEach((entry, index) => {
    for (const [key, expectation] of Object.entries(ENTRY_FIELDS)) {
      is.verify(expectation, valueAt(entry, key), `entries[${index}].${key}`, complain);
    }
  });
  if (!sound) return;
  const seen = new Set<string>();
  for (const { name, skipRange } of entries) {
    if (seen.has(name)) complain(`${name} is listed twice`, 'remove one of the two');
    if (!bundles.has(name)) complain(`the entry ${name} has no bundle`, 'add its olm.bundle, or remove the entry');
    if (skipRange && !isRange(skipRange)) complain(`${name} has the bad skipRange '${skipRange}'`, RANGE_FIX);
    seen.add(name);
  }
  const fault = seen.size === entries.length ? graphFault(entries) : undefined;
  if (fault) refuse(channel, `${label} ${fault[0]}`, fault[1]);
}

/** Returns whether the bundle has a version. */
function checkBundle(bundle: CatalogDocument, packageName: string, refuse: Refuse): boolean {
  const complain = (cause: string, fix: string): false => {
    refuse(bundle, `the bundle ${nameOf(bundle)} ${cause}`, fix);
    return false;
  };
  const properties = bundle.value.properties ?? [];
  const isProperty = (property: unknown): boolean =>
    isFields(property) && is.text.accepts(property.type) && 'value' in property;
  if (!Array.isArray(properties) || !properties.every(isProperty)) {
    return complain('has malformed properties', 'write a list, each with a type and a value');
  }
  checkContent(bundle, complain, refuse);
  for (const { packageName: needed, versionRange } of propertiesOf(bundle, 'olm.package.required')) {
    if (!isRange(versionRange))
      complain(`needs ${String(needed)} in the bad range ${JSON.stringify(versionRange)}`, RANGE_FIX);
  }
  const own = propertiesOf(bundle, 'olm.package');
  if (own.length !== 1) return complain(`has ${own.length} olm.package properties`, 'give it exactly one');
  if (own[0]!.packageName !== packageName) {
    return complain(`is in ${packageName}, but its olm.package property names another`, 'make the two agree');
  }
  const { version } = own[0]!;
  return isVersion(version) || complain(`has the version ${JSON.stringify(version)}`, "use one such as '1.2.0'");
}

function checkContent(bundle: CatalogDocument, complain: is.Complain, refuse: Refuse): void {
  const { image } = bundle.value;
  for (const reference of [image, ...listAt(bundle.value, 'relatedImages').map((related) => related.image)]) {
    if (!reference || (typeof reference === 'string' && parseImage(reference))) continue;
    complain(`names the image ${JSON.stringify(reference)}`, "write a reference such as 'example.com/operator:1.0'");
  }
  const objects = orRefusal(() => objectsOf(bundle));
  if (objects instanceof SlipwayError) return refuse(bundle, objects.reason, objects.fix);
  if (image || objects.some(({ kind }) => kind === CSV_KIND)) return;
  const lack = objects.length > 0 ? `a ${CSV_KIND}` : 'objects';
  complain(`has neither an image nor ${lack}`, 'set image, or add each manifest as an olm.bundle.object');
}

function checkDeprecations(document: CatalogDocument, members: readonly CatalogDocument[], refuse: Refuse): void {
  const unused = new Set(
    members
      .filter((member) => member !== document)
      .map((member) => `${String(member.value.schema)} ${member.value.schema === 'olm.package' ? '' : nameOf(member)}`),
  );
  for (const entry of listAt(document.value, 'entries')) {
    const reference = `${textAt(entry, 'reference', 'schema') ?? ''} ${textAt(entry, 'reference', 'name') ?? ''}`;
    if (!unused.delete(reference)) {
      const fix = 'refer once to a bundle or channel by its name, or to the olm.package with no name';
      refuse(document, `'${reference.trim()}' is deprecated twice, or is not in the package`, fix);
    } else if (!textAt(entry, 'message')) {
      refuse(document, `the deprecation of '${reference.trim()}' has no message`, 'add one');
    }
  }
}
