import { type Manifest, textAt } from '../../../../base/manifest';
import { allowing, annotationOf, asking, type Entry, type IngressReading } from '../../entries';
import { NGINX_PREFIX } from '../../nginx-annotations';
import { readPattern } from '../../paths';

export function isCanary(ingress: Manifest): boolean {
  return annotationOf(ingress, `${NGINX_PREFIX}canary`) === 'true';
}

export function hasPatterns(ingress: Manifest): boolean {
  return (
    annotationOf(ingress, `${NGINX_PREFIX}use-regex`) === 'true' ||
    annotationOf(ingress, `${NGINX_PREFIX}rewrite-target`) !== ''
  );
}

export function readAnnotations({ manifest, namespace, annotation }: IngressReading): Partial<Entry> {
  // A canary takes its protection from the Ingress that it is a variant of.
  if (isCanary(manifest)) return { hosts: [] };
  const setting = (key: string): string => annotation(NGINX_PREFIX + key);
  const ranges = setting('allowlist-source-range') || setting('whitelist-source-range');
  const lists = allowing(ranges);
  const verifies = setting('auth-tls-verify-client');
  const certificates = verifies.startsWith('o') && verifies !== 'on' ? '' : setting('auth-tls-secret');
  const secret = setting('auth-type') && `${namespace}/${setting('auth-secret')}`;
  const signIns = [...asking(setting('auth-url')), ...asking(secret)];
  // Then either is enough, and neither holds alone.
  const isEither = setting('satisfy') === 'any' && signIns.length > 0 && ranges !== '';
  const own = isEither
    ? lists.map((list) => ({ ...list, id: `${list.id} or ${signIns[0]!.id}` }))
    : [...lists, ...signIns];
  return { guards: [...own, ...asking(certificates)] };
}

export function matchIngress({ manifest, fields }: IngressReading): Partial<Entry> {
  const text = textAt(fields, 'path') || '/';
  return hasPatterns(manifest) ? { match: readPattern(text), patternLength: text.length, ignoresCase: true } : {};
}
