// What the ingress-nginx annotations of an Ingress ask for, in terms that hold for every controller.
import { type Fields, listAt, type Manifest, textAt } from '../../base/manifest';
import { annotationOf, wordsOf } from './entries';
import { asPrefix, readPattern } from './paths';
import { asRange, isRange } from './ranges';

export const NGINX_PREFIX = 'nginx.ingress.kubernetes.io/';

/** What an authentication server may decide by, and neither NGINX controller sets. */
export const AUTH_REQUEST_HEADERS = {
  'X-Forwarded-Uri': '$request_uri',
  'X-Forwarded-Method': '$request_method',
  'X-Original-URI': '$request_uri',
};

/** A setting is left out if its annotations are missing, or say something that has no such terms. */
export interface NginxSettings {
  readonly allowFrom?: readonly string[];
  readonly auth?: { readonly url: string; readonly responseHeaders: readonly string[] };
  /** Where a request goes after a 401. It may hold NGINX's variables. */
  readonly signIn?: string;
  readonly basicAuth?: { readonly secret: string; readonly realm?: string };
  /** Infinity for no limit. */
  readonly maxBodyBytes?: number;
  readonly timeoutSeconds?: number;
  readonly connectSeconds?: number;
  /** Each path is a pattern, in any letter case. A `target` replaces the whole path, and may hold `$1`. */
  readonly patterns?: { readonly target?: string };
  readonly httpsRedirect?: boolean;
  readonly redirect?: { readonly url: string; readonly permanent: boolean };
  /** Where `/` is redirected. */
  readonly appRoot?: string;
  readonly protocol?: 'HTTP' | 'HTTPS' | 'GRPC' | 'GRPCS';
}

export type Setting = keyof NginxSettings;

const NAMES: Readonly<Record<Setting, readonly string[]>> = {
  allowFrom: ['allowlist-source-range', 'whitelist-source-range'],
  auth: ['auth-url', 'auth-response-headers'],
  signIn: ['auth-signin', 'auth-signin-redirect-param'],
  basicAuth: ['auth-type', 'auth-secret', 'auth-secret-type', 'auth-realm'],
  maxBodyBytes: ['proxy-body-size'],
  timeoutSeconds: ['proxy-read-timeout', 'proxy-send-timeout'],
  connectSeconds: ['proxy-connect-timeout'],
  patterns: ['rewrite-target', 'use-regex'],
  httpsRedirect: ['ssl-redirect', 'force-ssl-redirect'],
  redirect: ['permanent-redirect', 'temporal-redirect'],
  appRoot: ['app-root'],
  protocol: ['backend-protocol'],
};

/** The annotations that a setting is read from. */
export function keysOf(setting: Setting): string[] {
  return NAMES[setting].map((name) => NGINX_PREFIX + name);
}

const GUARD = /^((allow|white|deny)list-source-range|auth-(url|type|tls-secret))$/;
const GUARDING_SNIPPET =
  /(^|[\s;{])(deny\s|auth_(basic|request)\s|internal\s*;|return\s+4\d\d|ssl_verify_client\s|access_by_lua)/;

/** Whether an annotation, named without its prefix, keeps some requests out. */
export function isNginxGuard(name: string, value: string): boolean {
  return /^(configuration|server|location)-snippets?$/.test(name) ? GUARDING_SNIPPET.test(value) : GUARD.test(name);
}

export function readNginxSettings(ingress: Manifest): NginxSettings {
  const text = (name: string): string => annotationOf(ingress, NGINX_PREFIX + name).trim();
  const seconds = (name: string): number | undefined =>
    /^[1-9]\d{0,8}s?$/.test(text(name)) ? parseInt(text(name)) : undefined;
  const ranges = wordsOf(text('allowlist-source-range') || text('whitelist-source-range'));
  const url = withHost(ingress, text('auth-url'));
  const responseHeaders = wordsOf(text('auth-response-headers'));
  const asks = /^https?:\/\/[^\s$`]+$/.test(url) && responseHeaders.every((name) => /^[\w-]+$/.test(name));
  const secret = text('auth-secret').replace(`${ingress.metadata.namespace}/`, '');
  const isBasic =
    text('auth-type') === 'basic' && /^[a-z\d.-]+$/.test(secret) && text('auth-secret-type') !== 'auth-map';
  const [, digits, unit = 'b'] = /^(\d{1,12})([bkmg])?$/.exec(text('proxy-body-size').toLowerCase()) ?? [];
  const target = text('rewrite-target');
  const hasTls = listAt(ingress, 'spec', 'tls').length > 0;
  const elsewhere = withHost(ingress, text('temporal-redirect') || text('permanent-redirect'));
  return {
    allowFrom: ranges.length > 0 && ranges.every(isRange) ? ranges.map(asRange) : undefined,
    auth: asks ? { url, responseHeaders } : undefined,
    signIn:
      asks && text('auth-signin') ? withReturn(text('auth-signin'), text('auth-signin-redirect-param')) : undefined,
    basicAuth: isBasic ? { secret, realm: text('auth-realm') || undefined } : undefined,
    maxBodyBytes: digits ? Number(digits) * 1024 ** 'bkmg'.indexOf(unit) || Infinity : undefined,
    timeoutSeconds: seconds('proxy-read-timeout') ?? seconds('proxy-send-timeout'),
    connectSeconds: seconds('proxy-connect-timeout'),
    patterns: /^(\/|\$\d)([\w.~:/-]|\$\d)*$/.test(target)
      ? { target }
      : !target && text('use-regex') === 'true'
        ? {}
        : undefined,
    httpsRedirect: text('force-ssl-redirect') === 'true' || (hasTls && text('ssl-redirect') !== 'false'),
    redirect: /^https?:\/\/[^\s$]+(\$request_uri)?$/.test(elsewhere)
      ? { url: elsewhere, permanent: !text('temporal-redirect') }
      : undefined,
    appRoot: /^\/[^\s$]+$/.test(text('app-root')) ? text('app-root') : undefined,
    protocol: (['HTTP', 'HTTPS', 'GRPC', 'GRPCS'] as const).find(
      (name) => name === text('backend-protocol').toUpperCase(),
    ),
  };
}

/** ingress-nginx adds the address to come back to, unless the URL has it. */
function withReturn(url: string, parameter: string): string {
  const name = parameter || 'rd';
  if (url.includes(`?${name}=`) || url.includes(`&${name}=`)) return url;
  return `${url}${url.includes('?') ? '&' : '?'}${name}=$scheme://$host$escaped_request_uri`;
}

export const HOST_VARIABLE = /\$(best_http_host|http_host|host|server_name)\b/g;
export const SCHEME_VARIABLE = /\$(pass_access_scheme|scheme)\b/g;

/** Fills in the scheme, and the host if the Ingress has just one. */
export function withHost(ingress: Manifest, url: string): string {
  const [host, other] = new Set(listAt(ingress, 'spec', 'rules').map((rule) => textAt(rule, 'host') ?? '*'));
  const known = host && !other && !host.startsWith('*') ? url.replace(HOST_VARIABLE, host) : url;
  return known.replace(SCHEME_VARIABLE, listAt(ingress, 'spec', 'tls').length > 0 ? 'https' : 'http');
}

export interface PlainPath {
  readonly path: string;
  readonly exact?: boolean;
  /** What the matched part is replaced with. */
  readonly rewrite?: string;
}

/** A path of the Ingress as a prefix and its replacement; undefined if only a pattern can say it. */
export function plainPathOf({ patterns }: NginxSettings, fields: Fields): PlainPath | undefined {
  const text = textAt(fields, 'path') || '/';
  if (!patterns) return fields.pathType === 'Exact' ? { path: text, exact: true } : { path: asPrefix(text) };
  const { path, exact, partial } = readPattern(text);
  const plain = exact ? { path, exact } : { path: asPrefix(path) };
  const { target = text } = patterns;
  if (partial) return undefined;
  if (target === text) return plain;
  if (exact) return target.includes('$') ? undefined : { ...plain, rewrite: target };
  const groups = text.match(/\((?!\?)/g)?.length ?? 0;
  const [, start] = new RegExp(`^([^$]*?)${groups === 2 ? '(?:/\\$2|\\$1\\$2)' : '/\\$1'}$`).exec(target) ?? [];
  const keepsRest = /(\/\??|\(\/\|\$\))\(\.\*\)\$?$/.test(text);
  return keepsRest && start !== undefined ? { ...plain, rewrite: start || '/' } : undefined;
}
