// A pod template as props.
import { isDeepStrictEqual } from 'node:util';
import { type Fields, fieldsAt, listAt, type Manifest, textAt, valueAt } from '../../../base/manifest';
import { podTemplateOf } from '../../../base/pods';
import { HELPER_PROPS, LISTENER_PROPS } from '../../../constructs/workloads/container';
import { VOLUMES } from '../../../constructs/workloads/volumes';
import { accepted, containerProps, filled, hasOnly, seconds } from './container';
import type { Neighbours } from './neighbours';

export interface Lifted {
  readonly props: Fields;
  /** The objects beside the workload that these props make. */
  readonly objects: Manifest[];
}

export function liftPod(workload: Manifest, neighbours: Neighbours): Lifted {
  const template = podTemplateOf(workload);
  const spec = fieldsAt(template, 'spec') ?? {};
  const [main = {}, ...sidecars] = listAt(spec, 'containers');
  const objects: Manifest[] = [];
  const { image, mounts, ...process } = containerProps(main);
  const volumes = volumesOf(workload, spec, neighbours, objects);
  const placed = withPaths(volumes, listAt(main, 'volumeMounts'));
  const account =
    spec.serviceAccountName === workload.metadata.name &&
    neighbours.findOwn('ServiceAccount', spec.serviceAccountName, workload);
  if (account) objects.push(account);
  const helpers = (containers: readonly Fields[], shape: Parameters<typeof accepted>[1]): object | undefined =>
    filled(Object.fromEntries(containers.map((each) => [each.name, accepted(containerProps(each), shape)])));
  const props = {
    image,
    containerName: main.name === workload.metadata.name ? undefined : main.name,
    ...process,
    volumes: filled(placed ?? volumes),
    mounts: placed ? undefined : mounts,
    initContainers: helpers(listAt(spec, 'initContainers'), HELPER_PROPS),
    sidecars: helpers(sidecars, { ...HELPER_PROPS, ...LISTENER_PROPS }),
    serviceAccount: account ? { annotations: account.metadata.annotations } : spec.serviceAccountName,
    ...identity(fieldsAt(spec, 'securityContext')),
    hostNetwork: spec.hostNetwork,
    pullSecrets: filled(listAt(spec, 'imagePullSecrets').map(({ name }) => name)),
    gracePeriod: seconds(spec.terminationGracePeriodSeconds),
    nodeSelector: spec.nodeSelector,
    affinity: spec.affinity,
    tolerations: spec.tolerations,
    priorityClass: spec.priorityClassName,
    podAnnotations: valueAt(template, 'metadata', 'annotations'),
  };
  return { props, objects };
}

function identity(context: Fields | undefined): Fields {
  const { runAsUser: user, runAsGroup: group, fsGroup, ...rest } = context ?? {};
  return !filled(rest) && group === fsGroup && filled(context) ? { user, group } : { podSecurityContext: context };
}

type Volumes = Record<string, Fields>;

function volumesOf(workload: Manifest, spec: Fields, neighbours: Neighbours, objects: Manifest[]): Volumes {
  const isStateful = workload.kind === 'StatefulSet';
  const own = listAt(spec, 'volumes').map(({ name, ...source }): [unknown, Fields] => {
    const claimName = textAt(source, 'persistentVolumeClaim', 'claimName');
    const found = claimName === undefined ? undefined : neighbours.find('PersistentVolumeClaim', claimName, workload);
    const claim =
      found && !isStateful && !objects.includes(found) && neighbours.findOwn(found.kind, claimName, workload);
    const sized = claim && claimProps(claim);
    if (claim && sized) {
      objects.push(claim);
      const isUsual = claimName === `${workload.metadata.name}-${String(name)}`;
      return [name, { ...sized, claimName: isUsual ? undefined : claimName }];
    }
    if (claimName !== undefined) return [name, { claim: claimName, accessMode: found && accessModeOf(found) }];
    const [configMap, secret] = [textAt(source, 'configMap', 'name'), textAt(source, 'secret', 'secretName')];
    if (isDeepStrictEqual(source, { configMap: { name: configMap } })) return [name, { configMap }];
    if (isDeepStrictEqual(source, { secret: { secretName: secret } })) return [name, { secret }];
    return [name, isDeepStrictEqual(source, { emptyDir: {} }) ? {} : { source }];
  });
  const templates = listAt(workload, 'spec', 'volumeClaimTemplates').map((claim) => [
    textAt(claim, 'metadata', 'name'),
    claimProps(claim) ?? {},
  ]);
  return Object.fromEntries([...own, ...templates]);
}

function claimProps(claim: Fields): Fields | undefined {
  const props = {
    size: valueAt(claim, 'spec', 'resources', 'requests', 'storage'),
    storageClass: textAt(claim, 'spec', 'storageClassName') || undefined,
    accessMode: accessModeOf(claim),
  };
  return props.size && accepted({ volumes: { claim: props } }, { volumes: VOLUMES }).volumes ? props : undefined;
}

function accessModeOf(claim: Fields): unknown {
  return [valueAt(claim, 'spec', 'accessModes')].flat().find((mode) => mode !== 'ReadWriteOnce');
}

/** Each volume with its path, if that gives the main container these very mounts. */
function withPaths(volumes: Volumes, mounts: readonly Fields[]): Volumes | undefined {
  const names = mounts.map(({ name }) => name);
  const mounted = Object.keys(volumes).filter((name) => names.includes(name));
  if (
    !isDeepStrictEqual(mounted, names) ||
    !mounts.every((mount) => hasOnly(mount, 'name', 'mountPath', 'subPath', 'readOnly'))
  )
    return undefined;
  const placed = Object.entries(volumes).map(([name, volume]) => {
    const { mountPath: path, subPath, readOnly } = mounts.find((mount) => mount.name === name) ?? {};
    return [name, { path, subPath, readOnly, ...volume }];
  });
  return accepted({ volumes: Object.fromEntries(placed) }, { volumes: VOLUMES }).volumes as Volumes | undefined;
}
