// Runs a declaration by itself, to learn what it leaves to a patch.
import { identityOf, type Manifest } from '../../../base/manifest';
import * as slipway from '../../../constructs';
import { collect } from '../../../synth/collect';
import { evaluated } from '../code/literal';
import type { Declaration } from '../model';
import { patchCalls, plain } from './residue';

type Type = new (scope: slipway.Unit, id: string, props: unknown) => slipway.Component;

/** The declaration with its patches. Undefined if it is refused, or makes other objects than it stands for. */
export function tried(
  declaration: Declaration,
  kubeVersion: string,
  context: readonly Manifest[] = [],
): Declaration | undefined {
  const { type, id, props, objects } = declaration;
  const platform = new slipway.Platform({ projectDir: '.' });
  const cluster = new slipway.Cluster(platform, 'trial', { ingress: 'ingress-nginx', kubeVersion });
  const unit = new slipway.Unit(cluster, 'trial', { namespace: objects[0]?.metadata.namespace });
  const construct = new (Reflect.get(slipway, type) as Type)(unit, id, evaluated(props));
  if (context.length > 0) new slipway.Manifests(unit, `not-${id}`.slice(0, 63), { objects: context });
  const [model] = collect(platform, platform._settings).clusters;
  if (!model || model.findings.some(({ severity = 'error' }) => severity === 'error')) return undefined;
  const own = model.items.filter(({ owner }) => owner.node.scopes.includes(construct));
  const made = new Map(own.map(({ manifest }) => [identityOf(manifest), manifest]));
  if (made.size !== objects.length || !objects.every((object) => made.has(identityOf(object)))) return undefined;
  // An Ingress is spelt anew by each controller, so its patch must lapse. That is added once its fingerprint is known.
  const patched = objects.filter(({ kind }) => kind !== 'Ingress');
  const calls = patched.flatMap((object) => {
    const isAlone = patched.filter(({ kind }) => kind === object.kind).length === 1;
    return patchCalls(plain(made.get(identityOf(object))!), plain(object), isAlone);
  });
  return { ...declaration, calls: [...declaration.calls, ...calls] };
}
