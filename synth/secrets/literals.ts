// Finds passwords that the program spells out, and that would be written in the clear.
import { fieldsAt, labelOf, listAt } from '../../base/manifest';
import { holdsToken } from '../../base/mask';
import { containersOf, podSpecOf } from '../../base/pods';
import { type ClusterModel, findingOn, type Item } from '../model';
import { silenceable } from '../silenceable';
import { hasReference } from './template';

/** It must be the name's end: PASSWORD_FILE, PASSWORD_CMD and TOKEN_URL only tell where a secret is. */
const SECRET_NAME =
  /(?:passw(?:or)?d|passphrase|(?:^|_)(?:pass|pwd|token|secret)|(?:api|secret|private|secret_access|encryption|signing)_?key)$/;
/** Switches, counts, paths and the like: what the variable holds is not the secret itself. */
const NO_SECRET =
  /^(?:true|false|yes|no|on|off|none|null|required|optional|enabled|disabled|\d{1,5}|\.{0,2}\/.*|[a-z][\w+-]*:\/\/.*|(?:vault|arn|env|file):.*)$/is;
/** A variable that the kubelet, a shell or a template puts in. */
const PLACEHOLDER = /\$[({]\w|^\$\w+$|\{\{|%\(?\w*\)?s/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const OBJECT_NAME = /^[a-z0-9]+(?:[-./][a-z0-9]+)+$|^[a-z]+$/;

/** A name in any style as lower-case words, joined by '_'. */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z0-9])([A-Z])/g, '$1_$2')
    .replace(/[-.]/g, '_')
    .toLowerCase();
}

/** Whether the name is that of a way to get at a secret, or of a fact about one. */
export function pointsToSecret(name: string): boolean {
  return /_(?:cmd|command|file|path|dir|url|uri|endpoint|name|ref|id|user|username|type|method|enabled|length|ttl)$/.test(
    wordsOf(name),
  );
}

export function looksSecret(name: string, value: unknown): boolean {
  if (typeof value !== 'string' || value === '' || hasReference(value)) return false;
  if (holdsToken(value)) return true;
  const inUrl = value.includes('@') ? URL_PASSWORD.exec(value)?.[1] : undefined;
  if (inUrl !== undefined) return !PLACEHOLDER.test(inUrl);
  if (!/pass|pwd|token|secret|key/i.test(name)) return false;
  const words = wordsOf(name);
  if (!SECRET_NAME.test(words) || NO_SECRET.test(value) || PLACEHOLDER.test(value)) return false;
  // TLS_SECRET is mostly the name of a Secret, and DB_SECRET_KEY that of a key in one.
  return !(
    /secret(_key)?$/.test(words) &&
    OBJECT_NAME.test(value) &&
    !/(client|jwt|session|cookie)_secret$|^secret/.test(words)
  );
}

export function reportLiterals(cluster: ClusterModel): void {
  for (const item of cluster.items) {
    const { manifest } = item;
    const podSpec = podSpecOf(manifest);
    if (podSpec)
      for (const container of containersOf(podSpec))
        for (const { name, value } of listAt(container, 'env')) judge(cluster, item, 'variable', String(name), value);
    if (manifest.kind !== 'ConfigMap') continue;
    // Longer texts are files, whose examples and comments would raise false alarms.
    for (const [key, value] of Object.entries(fieldsAt(manifest, 'data') ?? {}))
      if (!String(value).includes('\n')) judge(cluster, item, 'key', key, value);
  }
}

function judge(cluster: ClusterModel, item: Item, sort: string, name: string, value: unknown): void {
  if (!looksSecret(name, value)) return;
  const finding = findingOn(item, {
    rule: 'literal-secret',
    severity: item.traits.imported ? 'warning' : 'error',
    cause: `the ${sort} ${name} of ${labelOf(item.manifest)} seems to hold a password, which would be written in the clear`,
    fix: `store it with a Credential, and ${item.traits.imported || sort === 'key' ? 'have it read from a Secret' : "use that Credential's value"}; or, if it is no secret, silence this rule with the reason`,
  });
  cluster.findings.push(silenceable(finding));
}
