// Tells each registry that removes old images which ones the platform's clusters name.
import type { IConstruct } from 'constructs';
import { type ImageReference, parseImage } from '../../base/image-reference';
import { fieldsAt, labelOf, textAt } from '../../base/manifest';
import { podSpecOf } from '../../base/pods';
import { orRefusal, SlipwayError, unlessRefused } from '../../base/problems';
import { stateKey, valuesInTree } from '../../tree/state';
import { branchOf } from '../gitops/branch';
import type { ClusterModel, PlatformModel } from '../model';
import { hostsLeadingTo } from '../registry/directory';
import { REGISTRIES } from '../registry/topic';
import { readInUse } from './in-use';
import { INVENTORY } from './inventory';
import { mentionFinder } from './mentions';
import { readReleases } from './releases';
import { remoteChartOf } from './strays';

/** On a Registry that has retention: the ConfigMap that its collector reads. */
export const RETENTION = stateKey<IConstruct>('registry-retention');
export const RETENTION_KEY = 'retention.txt';

const STORED_LIST_SECONDS = 3 * 86_400;

/** Whether the output of one cluster may depend on the images of all others. */
export function hasRetention(root: IConstruct): boolean {
  return valuesInTree(root, RETENTION).size > 0;
}

/**
 * Leaves the named clusters of a run that had to look at all. It also leaves those whose errors hide their images and,
 * for a write, those with retention, whose lists must not fall behind.
 */
export function narrowTo(platform: PlatformModel, names: readonly string[], isWritten: boolean): void {
  const retains = (cluster: ClusterModel): boolean => cluster.declared(REGISTRIES).some(({ value }) => value.retention);
  const hidesImages = (cluster: ClusterModel): boolean => cluster.declared(INVENTORY)[0]?.value().incomplete !== false;
  const left = platform.clusters.filter(
    (one) => names.includes(one.name) || (isWritten && retains(one)) || hidesImages(one),
  );
  platform.clusters.splice(0, Infinity, ...left);
}

/** Runs once every cluster has its final images. */
export function listImagesInUse(cluster: ClusterModel): void {
  const lists = valuesInTree(cluster.owner, RETENTION);
  for (const { owner, value } of lists.size > 0 ? cluster.declared(REGISTRIES) : []) {
    const data = fieldsAt(cluster.items.find((item) => item.owner === lists.get(owner))?.manifest, 'data');
    if (!data) continue;
    const hosts = hostsLeadingTo(value, cluster);
    const lines = cluster.platform.allClusters.flatMap((other) => [
      ...linesFor(other, hosts, owner),
      ...storedLinesFor(other, hosts, cluster),
    ]);
    data[RETENTION_KEY] = `${textAt(data, RETENTION_KEY)}${[...new Set(lines)].sort().join('\n')}\nend\n`;
  }
}

function linesFor(cluster: ClusterModel, hosts: readonly string[], registry: IConstruct): string[] {
  const inventory = cluster.declared(INVENTORY)[0]?.value();
  if (!inventory || inventory.incomplete) return [`unknown ${cluster.name}`];
  const lines: string[] = [];
  /** `object name` for the images that are known whole, although their text has no tag. */
  const understood = new Set<string>();
  const add = (user: string, text: string, object = ''): void => {
    const image = parseImage(text);
    if (!image || !hosts.includes(image.host)) return;
    lines.push(`use ${user} ${image.repository} ${versionOf(image) ?? 'latest'}`);
    understood.add(`${object} ${versionOf(image) ? 'in parts' : 'latest'} ${image.name}`);
  };
  for (const { image, source, declared, users } of inventory.images) {
    for (const { unit, object } of users) {
      for (const text of [image, source, declared]) add(`${cluster.name}/${unit}`, text, object);
    }
  }
  for (const { unit, object, value } of inventory.leftAlone) add(`${cluster.name}/${unit}`, value, object);
  // A release that nothing uses today still names its image. One that cannot be read is reported elsewhere.
  const releases = unlessRefused(() => readReleases(cluster.platform.settings.projectDir, cluster.name));
  for (const { image, tag, digest } of releases?.values() ?? []) {
    add(cluster.name, `${image}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`);
  }

  // Anything else that names the registry counts too. With no tag it may mean any, so all are kept.
  const mentionsIn = mentionFinder(hosts);
  for (const { manifest, unit, owner } of cluster.items) {
    if (owner.node.scopes.includes(registry)) continue;
    for (const { host, path = '*', version, isBare } of mentionsIn(manifest)) {
      const user = `${cluster.name}/${unit.name}`;
      const isKnown = (how: string): boolean => understood.has(`${labelOf(manifest)} ${how} ${host}/${path}`);
      // A chart that the cluster renders may put any repository after the host.
      if (isBare && !unit.items.some((item) => remoteChartOf(item.manifest))) continue;
      if (version) add(user, `${host}/${path}${version}`);
      else if (!isKnown('latest') && (podSpecOf(manifest) || !isKnown('in parts'))) lines.push(`use ${user} ${path} *`);
    }
  }
  return lines;
}

/** Commands store what this commit cannot show: what another branch runs, and what ran before retention was set. */
function storedLinesFor(cluster: ClusterModel, hosts: readonly string[], home: ClusterModel): string[] {
  const { name, platform, owner } = cluster;
  const isElsewhere = branchOf(cluster) !== branchOf(home);
  const stored = orRefusal(() => readInUse(platform.settings.projectDir, name));
  if (stored instanceof SlipwayError) {
    home.report(owner, { rule: 'image-record', cause: stored.reason, fix: stored.fix, source: stored.source });
    return [`unknown ${name}`];
  }
  if (!stored) return isElsewhere ? [`unknown ${name}`] : [];
  const images = stored.images.flatMap((text) => parseImage(text) ?? []).filter(({ host }) => hosts.includes(host));
  if (!isElsewhere) return images.filter(versionOf).map((image) => `earlier ${image.repository} ${versionOf(image)}`);
  const seen = Math.floor(Date.parse(stored.seenAt) / 1000);
  return [
    `seen ${name} ${seen} ${seen + STORED_LIST_SECONDS}`,
    ...images.map((image) => `use ${name} ${image.repository} ${versionOf(image) ?? '*'}`),
  ];
}

function versionOf({ tag, digest }: ImageReference): string | undefined {
  return digest ? `${tag ?? ''}@${digest}` : tag;
}
