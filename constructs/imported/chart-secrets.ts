// Fills the open fields of a rendered chart, and reports those that have no right value.
import type { IConstruct } from 'constructs';
import { type Fields, fieldsAt } from '../../base/manifest';
import { isSecret, isSecretData, setField, showPath, stringsIn, toBase64 } from '../../readers/helm/fields';
import { placeholder, type Plan } from '../../readers/helm/plan';
import { GENERATED } from '../../readers/helm/random-parts';
import { pointsToSecret } from '../../synth/secrets/literals';
import { hasReference, parseText, type Part, toReference } from '../../synth/secrets/template';
import { report } from '../../tree/faults';
import { peek } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import type { Resource } from '../core/resource';
import type { Kept } from './generated-values';

const SECRET_KEY = /pass|pwd|secret|token|credential|key$/i;

const FAULTS = {
  unstable: {
    rule: 'unstable-field',
    cause: 'changes from one render to the next, and is not in a Secret, where it could be kept',
    fix: 'set the value that fixes it, set the field with patch(), drop the object with exclude, or install the chart with a HelmRelease',
  },
  derived: {
    rule: 'derived-credential',
    cause: 'is worked out from a credential in the values, which the chart hashes, cuts or re-encodes',
    fix: 'pass the chart the name of a Secret of your own, pass the finished form as a Credential of its own, or set the field with patch()',
  },
} as const;

/** Puts references, and public values, into the plan's objects. */
export function fillOpenFields(
  { objects, openFields }: Plan,
  references: readonly string[],
  kept: readonly Kept[],
): void {
  for (const { object, path, template } of openFields) {
    if (!template) continue;
    const { manifest } = objects[object]!;
    const textOf = (part: Part): string => {
      if (typeof part === 'string') return part;
      if ('of' in part) {
        const inner = part.of.map(textOf).join('');
        // Around the whole field, base64 is spelled out: that is how a Secret's data holds a reference.
        const isOutermost = template.every((other) => other === part || other === '');
        if (part.encoding === 'base64' && (isOutermost || !hasReference(inner))) return toBase64(inner);
        return toReference([{ encoding: part.encoding, of: parseText(inner) }]);
      }
      if (!('value' in part)) return '';
      if (part.value !== GENERATED) return references[Number(part.field)]!;
      const { reference, text = '' } = kept[Number(part.field)]!;
      return isSecretData(manifest, path) ? reference : text;
    };
    setField(manifest, path, template.map(textOf).join(''));
  }
}

/** Reports the fields with no right value that are still there once the user's patches have run. */
export function refuseUnsettled(
  chart: IConstruct,
  plan: Plan,
  resources: ReadonlyMap<Resource, string | undefined>,
): void {
  if (!plan.openFields.some(({ fault }) => fault)) return;
  const check = (): void => {
    for (const [resource, source] of resources) {
      const text = JSON.stringify(peek(resource) ?? '');
      plan.openFields.forEach(({ path, fault }, index) => {
        if (!fault || !text.includes(placeholder(index))) return;
        const { rule, cause, fix } = FAULTS[fault];
        const name = resource.name.includes(placeholder(index))
          ? `a ${resource.kind}`
          : `${resource.kind}/${resource.name}`;
        report(chart, { rule, cause: `${showPath(path)} of ${name} ${cause}`, fix, source });
      });
    }
  };
  inPass('verify', chart, check);
}

/** Sealing hides nothing that anyone can read in the chart or in the program. */
export function warnOfKnownSecrets(resource: Resource, values: Fields, source: string | undefined): void {
  const { apiVersion, kind, name, body } = resource;
  if (!isSecret({ apiVersion, kind, metadata: { name } })) return;
  const decoded = Object.entries(fieldsAt(body, 'data') ?? {}).map(([key, text]) => [
    key,
    typeof text === 'string' && !text.startsWith('slipway-') ? Buffer.from(text, 'base64').toString() : '',
  ]);
  const given = new Set(stringsIn(values));
  const known = [...decoded, ...Object.entries(fieldsAt(body, 'stringData') ?? {})]
    .filter(([key]) => SECRET_KEY.test(String(key)) && !pointsToSecret(String(key)))
    .filter(([, text]) => typeof text === 'string' && text !== '' && !hasReference(text));
  for (const isGiven of [false, true]) {
    const keys = known.filter(([, text]) => given.has(String(text)) === isGiven).map(([key]) => String(key));
    if (keys.length === 0) continue;
    const origin = isGiven ? 'text that stands in the values in the clear' : "the chart's public default";
    report(resource, {
      rule: 'public-default',
      severity: 'warning',
      cause: `Secret/${name} holds ${origin} in ${keys.join(', ')}`,
      fix: "pass a Credential's value for it in the values",
      source,
    });
  }
}
