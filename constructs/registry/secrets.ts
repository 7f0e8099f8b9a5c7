// The registry's users and Secrets, and how its container gets the values.
import type { Fields } from '../../base/manifest';
import { shorten, slug } from '../../base/names';
import { EXISTING } from '../../synth/check/settings';
import { htpasswdLine } from '../../synth/secrets/references';
import { readTurn, RINGS } from '../../synth/secrets/rings';
import { Store } from '../../synth/secrets/store';
import { attempt } from '../../tree/faults';
import { declare } from '../../tree/topics';
import { projectDirOf } from '../core/platform';
import { refuseProp } from '../core/refuse';
import type { Resource } from '../core/resource';
import { Credential, type CredentialProps } from '../secrets/credential';
import { HTPASSWD_KEY, HTTP_SECRET_KEY } from './layout';
import { addObject, type Owner } from './names';
import type { RegistryProps } from './props';
import { PULL_USERS, usersOf } from './rights';

export type Login = readonly [user: string, password: Credential];

/** Each user's password, that of `username` first. */
export function addPasswords(owner: Owner, props: RegistryProps, username: string): Map<string, Credential> {
  const credential = (stem: string, password?: Credential | CredentialProps): Credential =>
    password instanceof Credential
      ? password
      : new Credential(owner, shorten(`${stem}-password`), { given: props.mode === 'external', ...password });
  const passwords = new Map([[username, credential(owner._id, props.password)]]);
  /** Users by the part that they give to the name of their credential. */
  const named = new Map<string, string>();
  for (const { name, password } of usersOf(props)) {
    const twin = named.get(slug(name));
    if (passwords.has(name)) {
      const fix = 'list it once; the user that username names is always there';
      refuseProp(owner, `the user '${name}' appears twice`, fix);
    } else if (twin && !(password instanceof Credential)) {
      const cause = `the users '${twin}' and '${name}' would share the credential ${owner.name}-${slug(name)}-password`;
      refuseProp(owner, cause, 'rename one, or give it a Credential as its password');
    } else {
      if (!(password instanceof Credential)) named.set(slug(name), name);
      passwords.set(name, credential(`${owner._id}-${slug(name)}`, password));
    }
  }
  return passwords;
}

/** The logins that can only pull, and the one of them that the pull secrets hold. */
export function addPullLogins(owner: Owner): { all: Login[]; current: Login } {
  const stem = shorten(`${owner._id}-pull-login`, 61);
  const all = PULL_USERS.map((user, index): Login => [user, new Credential(owner, `${stem}-${index + 1}`)]);
  const values = all.map(([, { name }]) => name);
  const name = values[0]!.replace(/-1$/, '');
  const turn = attempt(owner, 'invalid-secret', () => readTurn(new Store(projectDirOf(owner)), name)) ?? 0;
  declare(owner, RINGS, { name, values, turn });
  return { all, current: all[turn % all.length]! };
}

export function addAuthSecret(owner: Owner, name: string, logins: Iterable<Login>): void {
  const lines = [...logins].map(([user, { value }]) => `${htpasswdLine(user, value)}\n`);
  const httpSecret = new Credential(owner, shorten(`${owner._id}-http-secret`));
  addSecret(owner, 'auth', name, { [HTPASSWD_KEY]: lines.join(''), [HTTP_SECRET_KEY]: httpSecret.value });
}

export function assumeSecrets(owner: Owner, { existingSecrets: { auth, s3, upstream } = {} }: RegistryProps): void {
  for (const name of [auth, s3, upstream]) {
    if (name) declare(owner, EXISTING, { kind: 'Secret', name, namespace: owner.namespace });
  }
}

/** The container's variables that carry secrets. It makes the Secrets of the bucket and of the upstream. */
export function secretEnv(owner: Owner, props: RegistryProps, authSecret: string): Fields[] {
  const { s3, cache, existingSecrets: existing = {}, replicas = 1 } = props;
  const made = (role: string, data: Readonly<Record<string, Credential | string | undefined>>): string | undefined => {
    if (Object.values(data).includes(undefined)) return undefined;
    const texts = Object.entries(data).map(([key, value]) => [key, String(value)]);
    return addSecret(owner, role, `${owner.name}-${role}-secret`, Object.fromEntries(texts)).name;
  };
  const bucket = existing.s3 ?? made('s3', { 'access-key': s3?.accessKey, 'secret-key': s3?.secretKey });
  const upstream = existing.upstream ?? made('upstream', { username: cache?.username, password: cache?.password });
  // One replica can generate its own.
  const optional = (existing.auth !== undefined && replicas === 1) || undefined;
  return [
    { name: 'REGISTRY_HTTP_SECRET', valueFrom: { secretKeyRef: { name: authSecret, key: HTTP_SECRET_KEY, optional } } },
    ...setting('STORAGE_S3_ACCESSKEY', bucket, 'access-key'),
    ...setting('STORAGE_S3_SECRETKEY', bucket, 'secret-key'),
    ...setting('PROXY_USERNAME', upstream, 'username'),
    ...setting('PROXY_PASSWORD', upstream, 'password'),
  ];
}

/** Distribution reads its variables as YAML, so the kubelet puts the value into a block, where it is only text. */
function setting(name: string, secret: string | undefined, key: string): Fields[] {
  if (!secret) return [];
  return [
    { name, valueFrom: { secretKeyRef: { name: secret, key } } },
    { name: `REGISTRY_${name}`, value: `|-\n  $(${name})` },
  ];
}

function addSecret(owner: Owner, role: string, name: string, stringData: Fields): Resource {
  return addObject(owner, `secret:${role}`, 'Secret', name, { type: 'Opaque', stringData });
}
