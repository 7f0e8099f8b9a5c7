import { compareSync } from 'bcryptjs';
import { App, Chart, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { Credential, dockerConfig, htpasswdLine, jsonEscaped, Unit, urlEncoded } from 'cdk8s-slipway';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fill } from '#lib/cli/secrets/fill';
import { sealWhole } from '#lib/synth/secrets/declarations';
import { hasReference } from '#lib/synth/secrets/references';
import { parseText, toReference } from '#lib/synth/secrets/template';
import { errorsOf, objectsIn, only } from '../support/render';
import { newSecretCluster, renderSynced, secretData } from '../support/secrets';
import { object, secret, unit } from './repository';

const base64 = (text: string) => Buffer.from(text).toString('base64');
const REFERENCE = toReference([{ value: 'dev/password' }]);
const SEEDED = { seed: 7, numRuns: 200 };
const anyText = fc.string({ unit: 'grapheme', maxLength: 12 });

async function filled(text: string, value: string | Uint8Array) {
  const source = { read: async () => Buffer.from(value), revisions: () => 'revision' };
  return (await fill(parseText(text), source)).toString();
}

describe('a reference', () => {
  test('is letters and digits, and so are its derived forms', () => {
    const forms = [htpasswdLine('é"', REFERENCE), dockerConfig(['a:1'], 'u', REFERENCE), urlEncoded(REFERENCE)];
    for (const reference of [REFERENCE, ...forms]) expect(reference).toMatch(/^[A-Za-z0-9]+$/);
  });

  test('is replaced inside any text, and inside base64 at any offset and two deep', () =>
    fc.assert(
      fc.asyncProperty(anyText, anyText, anyText, async (before, after, value) => {
        const build = (inner: string) => {
          const once = base64(before + inner + after);
          return `${before}${inner}${after} Basic ${once} "${base64(`${after} ${once} ${before}`)}"`;
        };
        expect(await filled(build(REFERENCE), value)).toBe(build(value));
      }),
      SEEDED,
    ));

  test('is not seen in other text', () =>
    fc.assert(
      fc.property(fc.base64String({ maxLength: 400 }), (text) => !hasReference(`slipway/${text}`)),
      SEEDED,
    ));

  test('is refused when any one character of its body is changed or cut', () => {
    for (let index = 11; index < REFERENCE.length; index++) {
      const other = REFERENCE[index] === '0' ? '1' : '0';
      expect(() => parseText(REFERENCE.slice(0, index) + other + REFERENCE.slice(index + 1))).toThrow(/altered/);
      expect(() => parseText(REFERENCE.slice(0, index))).toThrow(/altered/);
    }
    expect(() => parseText(REFERENCE.toUpperCase())).toThrow(/altered/);
    expect(() => parseText(base64(REFERENCE).slice(0, -8))).toThrow(/altered/);
  });
});

describe('derived forms', () => {
  test('carry any user and password', () =>
    fc.assert(
      fc.asyncProperty(anyText, fc.string({ unit: 'binary' }), async (user, password) => {
        const login = { username: user, password, auth: base64(`${user}:${password}`) };
        const config = await filled(dockerConfig(['a.example.com', 'b:5000'], user, REFERENCE), password);
        expect(JSON.parse(config)).toEqual({ auths: { 'a.example.com': login, 'b:5000': login } });
        const encoded = await filled(urlEncoded(REFERENCE), password);
        expect(encoded).toMatch(/^[\w.~%-]*$/);
        expect(decodeURIComponent(encoded)).toBe(password);
        expect(JSON.parse(await filled(`"${jsonEscaped(REFERENCE)}"`, password))).toBe(password);
      }),
      SEEDED,
    ));

  test('an htpasswd line holds a bcrypt hash of up to 72 bytes', async () => {
    const password = 'é'.repeat(36);
    const [user, hash] = (await filled(htpasswdLine('admin', REFERENCE), password)).split(':');
    expect([user, compareSync(password, hash!)]).toEqual(['admin', true]);
    await expect(filled(htpasswdLine('admin', REFERENCE), `${password}x`)).rejects.toThrow(/dev\/password .* 72 bytes/);
  });

  test('refuse values that they cannot carry', async () => {
    await expect(filled(jsonEscaped(REFERENCE), Buffer.of(255))).rejects.toThrow(/not text/);
    await expect(filled(htpasswdLine('a', REFERENCE), 'a\0b')).rejects.toThrow(/not text/);
  });
});

describe('a Secret', () => {
  test('from cdk8s-plus is filled, in data and stringData, and a Credential stands for its value in a string', async () => {
    const { platform, cluster } = newSecretCluster();
    const token = new Credential(new Unit(cluster, 'other'), 'token', { given: true });
    const chart = new Chart(cluster, 'app');
    new kplus.Secret(chart, 'plus', {
      metadata: { name: 'plus' },
      stringData: { url: `https://${token.toString()}@host` },
    });
    secret(chart, 'both', { b: 'wins' }, { data: { a: base64(token.value), b: base64('loses'), empty: '' } });
    const objects = objectsIn(await renderSynced(platform, { 'dev/token': 'abc' }));
    expect(secretData(only(objects, 'Secret', 'plus'))).toEqual({ url: 'https://abc@host' });
    expect(secretData(only(objects, 'Secret', 'both'))).toEqual({ a: 'abc', b: 'wins', empty: '' });
  });

  test('with only literal data is written when it is allowed by name, or is empty', () => {
    const { platform, cluster } = newSecretCluster();
    const app = new Unit(cluster, 'app', { allowPlainSecrets: ['public'] });
    secret(app, 'public', { motd: 'hello' });
    secret(app, 'empty', { later: '' });
    secret(app, 'encrypted', { a: 'ENC[AES256_GCM,data:AA==]' }, { sops: { version: '3.9.0' } });
    expect(secretData(only(objectsIn(platform.render()), 'Secret', 'public'))).toEqual({ motd: 'hello' });
  });
});

type Build = (app: Unit, reference: string, cluster: any) => unknown;
const FAULTS: [string, string, RegExp, Build][] = [
  ['literal data', 'plain-secret', /Secret\/app\/s has only literal/, (app) => secret(app, 's', { a: 'hunter2' })],
  [
    'a key added to a SOPS file by hand',
    'plain-secret',
    /has stringData\.b in the clear/,
    (app) => secret(app, 's', { a: 'ENC[AES256_GCM,data:AA==]', b: 'hunter2', c: '' }, { sops: { version: '3.9.0' } }),
  ],
  [
    'a ConfigMap',
    'unresolved-reference',
    /in data\.url$/,
    (app, ref) => object(app, 'v1', 'ConfigMap', 'c', { data: { url: `x${ref}` } }),
  ],
  [
    'binaryData',
    'unresolved-reference',
    /in binaryData\.a$/,
    (app, ref) => object(app, 'v1', 'ConfigMap', 'c', { binaryData: { a: base64(`x${ref}`) } }),
  ],
  [
    "a Secret's annotation",
    'unresolved-reference',
    /metadata\.annotations\.a$/,
    (app, ref) => secret(app, 's', {}, { metadata: { annotations: { a: ref } } }),
  ],
  [
    'a cut reference',
    'invalid-secret',
    /stringData\.a: .* cut/,
    (app, ref) => secret(app, 's', { a: ref.slice(0, 20) }),
  ],
  [
    'a reference in base64 of several lines',
    'invalid-secret',
    /stringData\.a: .* cut/,
    (app, ref) => secret(app, 's', { a: base64(ref + '-'.repeat(99)).replace(/.{76}/g, '$&\n') }),
  ],
  [
    'a bare reference in data',
    'invalid-secret',
    /not in base64/,
    (app, ref) => secret(app, 's', {}, { data: { a: ref.padEnd(44, 'A') } }),
  ],
  ['a number', 'invalid-secret', /not a string/, (app, ref) => secret(app, 's', { a: ref, port: 5432 })],
  ['a bad key', 'invalid-secret', /key is not valid/, (app, ref) => secret(app, 's', { 'a b': ref })],
  [
    "a ':' in a user",
    'invalid-secret',
    /htpasswdLine\(\)/,
    (app, ref) => secret(app, 's', { a: htpasswdLine('a:b', ref) }),
  ],
  [
    'no hosts',
    'invalid-secret',
    /dockerConfig\(\): hosts/,
    (app, ref) => secret(app, 's', { a: dockerConfig([], 'u', ref) }),
  ],
  [
    'no string',
    'invalid-secret',
    /urlEncoded\(\): value is not a string/,
    (app) => secret(app, 's', { a: urlEncoded({} as any) }),
  ],
  [
    "another Platform's value",
    'unresolved-reference',
    /far\/away/,
    (app) => secret(app, 's', { a: toReference([{ value: 'far/away' }]) }),
  ],
  [
    'one name twice',
    'duplicate-id',
    /dev\/password is also/,
    (app) => ['one', 'two'].map((id) => new Credential(new Construct(app, id), 'password')),
  ],
  ['a bad id', 'invalid-id', /\.\.\/x/, (app) => new Credential(app, '../x')],
  ['a bad prop', 'invalid-prop', /length is 2/, (app) => new Credential(app, 'short', { length: 2 })],
];

test('a reference in an object that synth adds is an error too', () => {
  const { platform, cluster } = newSecretCluster();
  const { value } = new Credential(cluster, 'password');
  object(new Unit(cluster, 'app', { namespaceLabels: { owner: value } }), 'v1', 'ConfigMap', 'c', {});
  expect(errorsOf(platform)).toContainEqual(
    expect.objectContaining({
      rule: 'unresolved-reference',
      cause: expect.stringMatching(/^Namespace\/app .* metadata\.labels\.owner$/),
    }),
  );
});

test.each(FAULTS)('%s is an error that names the construct', (_, rule, cause, build) => {
  const { platform, cluster } = newSecretCluster();
  build(unit(cluster), new Credential(cluster, 'password').value, cluster);
  const errors = errorsOf(platform);
  expect(errors).toContainEqual(
    expect.objectContaining({ rule, cause: expect.stringMatching(cause), path: expect.stringMatching(/^dev\/app\//) }),
  );
  expect(JSON.stringify(errors)).not.toContain('hunter2');
});

test.each([
  [{ secrets: { backend: 'vault' } }, {}, /secrets\.backend is 'vault'/],
  [{ secrets: { backend: 'sealed' } }, {}, /secrets\.certificate is missing/],
  [{ secrets: { backend: 'external' } }, {}, /secrets\.store is missing/],
  [{ secrets: { backend: 'sops', store: 'x' } }, {}, /secrets\.store is not a prop/],
  [{ secrets: undefined, gitops: 'argocd' }, {}, /cannot decrypt SOPS.*sealed.*external.*plain/s],
  [{ secrets: { backend: 'sops' }, gitops: 'argocd' }, {}, /cannot decrypt SOPS/],
  [{ secrets: undefined }, { recipients: [] }, /no recipients.*keygen/s],
  [{}, { recipients: ['age1short'] }, /recipients\[0\] is not an age public key/],
  [{}, { recipients: ['AGE-SECRET-KEY-1HUNTER2'] }, /recipients\[0\] is a private key/],
  [{}, { recipients: 'AGE-SECRET-KEY-1HUNTER2' }, /recipients is not a list/],
])('the settings %j %j are refused', (clusterProps, platformProps, message) => {
  const { platform, cluster } = newSecretCluster(clusterProps, platformProps);
  sealWhole(secret(unit(cluster), 's', { a: new Credential(cluster, 'password').value }));
  expect(() => platform.render()).toThrow(message);
  expect(() => platform.render()).not.toThrow(/HUNTER2/);
});

test('a Credential under a stock App is an error, never a password', () => {
  const chart = new Chart(new App(), 'app');
  secret(chart, 's', { password: new Credential(chart, 'password').value });
  expect(() => Testing.synth(chart)).toThrow(/app\/password: .* unresolved/);
});
