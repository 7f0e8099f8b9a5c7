import { parseImage } from '../../base/image-reference';
import { labelOf } from '../../base/manifest';
import type { Fault } from '../../base/problems';
import { pathOf } from '../../tree/paths';
import type { ClusterModel, Item } from '../model';
import { silenceable } from '../silenceable';
import type { KnownRegistry } from './directory';
import type { RegistryFacts } from './topic';

export function checkRegistries(cluster: ClusterModel, registries: readonly KnownRegistry[]): void {
  checkAddresses(cluster, registries);
  checkBuckets(cluster, registries);
}

/** A collector pauses only its own replicas, so it would take layers from under another registry's pushes. */
function checkBuckets(cluster: ClusterModel, registries: readonly KnownRegistry[]): void {
  for (const { value, owner, cluster: home } of registries) {
    const { bucket } = value;
    if (home !== cluster || !bucket?.collected) continue;
    const rival = registries.find((other) => other.owner !== owner && other.value.bucket?.address === bucket.address);
    if (!rival) continue;
    // Silenceable, since one endpoint's name may lead to a different server in each cluster.
    cluster.findings.push(
      silenceable({
        at: owner,
        rule: 'shared-registry-storage',
        cause: `it collects garbage in ${bucket.address}, where ${pathOf(rival.owner)} keeps its images too`,
        fix: 'give each its own s3.bucket or s3.rootDirectory',
      }),
    );
  }
}

/** Finds two registries of a cluster that an image's name cannot tell apart. */
function checkAddresses(cluster: ClusterModel, registries: readonly KnownRegistry[]): void {
  const owners = new Map<string, KnownRegistry>();
  for (const registry of registries) {
    if (registry.cluster !== cluster) continue;
    const { hosts, serviceHosts, prefix } = registry.value;
    const addresses = hosts
      .filter((host) => !serviceHosts.includes(host))
      .map((host) => (prefix ? `${host}/${prefix}` : host));
    const taken = addresses.find((address) => owners.has(address));
    if (taken) {
      cluster.report(registry.owner, {
        rule: 'duplicate-registry',
        cause: `${taken} is also the address of ${pathOf(owners.get(taken)!.owner)}`,
        fix: 'give one of the two another host or nodePort',
      });
    } else {
      for (const address of addresses) owners.set(address, registry);
    }
  }
}

export function serviceHostFault(registry: string, image: string): Fault {
  return {
    rule: 'unresolvable-image-host',
    cause: `nodes cannot pull ${image}: its host is the name of a Service, which only pods can resolve`,
    fix: `set expose, or nodePort, on ${registry}, and name the image with its image()`,
  };
}

/** Why the pod cannot pull an image that lies on one of `matches`, if it cannot. */
export function faultOfPull(
  cluster: ClusterModel,
  item: Item,
  image: string,
  matches: readonly KnownRegistry[],
): Fault | undefined {
  const { value: facts, owner, cluster: home } = matches[0]!;
  const host = parseImage(image)?.host ?? '';
  const [local, path, pod] = [home === cluster, pathOf(owner), labelOf(item.manifest)];
  if (!local && (!facts.reachableOutside || host !== facts.host)) {
    return {
      rule: 'unexposed-registry',
      cause: `${pod} pulls ${image} from ${path}, but that address works only inside the cluster ${home.name}`,
      fix: `set expose on ${path}, and name the image with its image()`,
    };
  }
  // Twins in the pod's own cluster are reported as such.
  if (!local && matches.length > 1) {
    return {
      rule: 'ambiguous-registry',
      cause: `${image} may lie on ${matches.map((match) => pathOf(match.owner)).join(' or on ')}`,
      fix: `give them different hosts, or add a Registry with mode 'external' for ${host} to the cluster ${cluster.name}`,
    };
  }
  if (facts.serviceHosts.includes(host)) return serviceHostFault(path, image);
  if (!facts.external && item.owner.node.scopes.includes(owner)) {
    return {
      rule: 'self-hosted-registry',
      cause: `the registry's own image, ${image}, lies on that registry, so it could never start`,
      fix: 'set image to one that lies elsewhere',
    };
  }
  if (!needsUnknownSetup(cluster, facts, host, local)) return undefined;
  return {
    rule: 'unreachable-registry',
    cause: `this flavor's nodes cannot pull ${image}: they take no plain HTTP, and no private certificate authority`,
    fix: `expose ${path} over TLS, with a certificate that the nodes already trust, and without nodeCaFile`,
  };
}

function needsUnknownSetup(cluster: ClusterModel, facts: RegistryFacts, host: string, local: boolean): boolean {
  const setup = (local ? facts.nodeSetup : undefined) ?? cluster.settings.nodeSetup;
  return !setup && (local ? facts.localAccess : facts.remoteAccess).some((access) => access.host === host);
}
