// The lines of NGINX configuration that forward authentication needs beyond the Policy.
import type { Fields } from '../../../../base/manifest';
import type { ServicePort } from '../../entries';
import { AUTH_REQUEST_HEADERS } from '../../nginx-annotations';

/** The server decides by these, so a client must not set them. */
const AUTH_REQUEST = [
  'proxy_set_header X-Original-URL $scheme://$http_host$request_uri;',
  'proxy_set_header X-Original-Method $request_method;',
  ...Object.entries(AUTH_REQUEST_HEADERS).map(([name, value]) => `proxy_set_header ${name} ${value};`),
].join('\n');

/** The `spec` of a Policy that asks a server. */
export function externalAuth({ namespace, service, port }: Partial<ServicePort>, authURI: string): Fields {
  const server = { authServiceName: `${namespace}/${service}`, authServicePorts: [port] };
  return { externalAuth: { ...server, authURI, authSnippets: AUTH_REQUEST } };
}

/** `grpc_pass` heeds only its own directive, and would pass the client's header on. */
function setter(isGrpc: boolean): string {
  return isGrpc ? 'grpc_set_header' : 'proxy_set_header';
}

/**
 * For a guarded location: the server's headers take the place of the client's, and a 401 leads to `signInUrl`. The
 * Policy's own sign-in setting would send that redirect with the status 401, which no browser follows.
 */
export function signedInSnippet(headers: readonly string[], isGrpc: boolean, signInUrl?: string): string | undefined {
  const lines = headers.flatMap((header) => {
    const name = header.toLowerCase().replaceAll('-', '_');
    return [`auth_request_set $auth_${name} $upstream_http_${name};`, `${setter(isGrpc)} ${header} $auth_${name};`];
  });
  if (signInUrl && !isGrpc) lines.push(`error_page 401 =302 "${signInUrl}";`);
  return lines.join('\n') || undefined;
}

/** For a public location: the app trusts these headers, so a client must not bring its own. */
export function anonymousSnippet(headers: readonly string[], isGrpc: boolean): string | undefined {
  return headers.map((header) => `${setter(isGrpc)} ${header} "";`).join('\n') || undefined;
}
