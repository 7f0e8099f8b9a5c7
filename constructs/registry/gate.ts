// The configuration of nginx, which stands before Distribution in the same pod. Distribution checks the password; the
// gate checks what that user may do. It judges the raw path, by a strict grammar, and passes on the same bytes.
import * as layout from './layout';
import type { RegistryProps } from './props';
import { collectionOf } from './retention';
import { type Rights, rightsOf, usesHtpasswd } from './rights';

const { SCRATCH_DIR, SERVER_SOCKET } = layout;
const WORD = '[a-z0-9]+(?:[._-]+[a-z0-9]+)*';
const REFERENCE = String.raw`(?:\w(?:[\w.:=+-]|%3[AaDd])*)?`;
const API_PATH = String.raw`~^/v2/(${WORD}(?:/${WORD})*)/(manifests|blobs/uploads|blobs|tags|referrers)/(${REFERENCE})(?:\?|\z)`;
const ENCODED_SLASH = '(?:/|%2[Ff])';
const DIGEST = String.raw`sha\d+(?::|%3[Aa])[0-9a-f]+`;
/** Nothing but a slash is percent-encoded, so that Distribution reads the name that was judged. */
const PLAIN_SOURCE = String.raw`(?=${WORD}(?:${ENCODED_SLASH}${WORD})*\z)`;
const HOLD_FILE = `${SCRATCH_DIR}/hold`;
const CONNECTIONS = 4096;

type Entry = readonly [match: string, value: string];

export function gateConfig(props: RegistryProps): string {
  const collection = collectionOf(props);
  const rights = usesHtpasswd(props) ? rightsOf(props) : undefined;
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  return `daemon off;
pid ${SCRATCH_DIR}/gate/nginx.pid;
error_log stderr error;
# With one worker, no write can slip between the check for a hold and the count of writes under way.
worker_processes 1;
worker_shutdown_timeout ${layout.DRAIN_SECONDS}s;
events { worker_connections ${CONNECTIONS}; }
http {
${temporary.map((name) => `  ${name}_temp_path ${SCRATCH_DIR}/gate/${name};`).join('\n')}
  root ${SCRATCH_DIR}/gate;
  access_log off;
  server_tokens off;
  absolute_redirect off;
  default_type application/json;
  # Longer than a proxy in front keeps a connection, so that it never picks one that is closing.
  keepalive_timeout 650s;
  client_max_body_size 0;
  client_body_buffer_size 256k;
  client_body_timeout 30m;
  send_timeout 30m;
  proxy_http_version 1.1;
  proxy_request_buffering off;
  proxy_buffering off;
  proxy_buffer_size 128k;
  proxy_buffers 4 128k;
  proxy_read_timeout 30m;
  proxy_send_timeout 30m;
  proxy_redirect off;
  upstream registry { server unix:${SERVER_SOCKET}; }
${[...requestMaps(), ...rightsMaps(rights), ...(collection ? collectionMaps(props, rights) : [])].join('')}
  log_format refusal 'refused: $remote_user $request_method $uri';
${mainServer(collection?.timeout)}${props.metrics ? METRICS_SERVER : ''}${collection ? COLLECTOR_SERVER : ''}${collection?.shared ? PEER_SERVER : ''}}
`;
}

function map(source: string, variable: string, fallback: string, entries: readonly Entry[]): string {
  const lines = entries.map(([match, value]) => `    "${match}" "${value}";\n`);
  return `  map "${source}" $${variable} {\n    default "${fallback}";\n${lines.join('')}  }\n`;
}

function requestMaps(): string[] {
  return [
    ...['repository', 'sort', 'reference'].map((name, index) =>
      map('$request_uri', name, '', [[API_PATH, `$${index + 1}`]]),
    ),
    map('$request_method $sort $request_uri', 'action', 'other', [
      [String.raw`~^(GET|HEAD|OPTIONS)  /v2/?(\?|\z)`, 'login'],
      [String.raw`~^GET  /v2/_catalog(\?|\z)`, 'list'],
      ['~^(GET|HEAD) (manifests|blobs|tags|referrers) ', 'pull'],
      ['~^DELETE (manifests|blobs) ', 'delete'],
      ['~^(PUT manifests|[A-Z]+ blobs/uploads) ', 'push'],
    ]),
    // Distribution would also take the source of a mount from a form in the body.
    map('$request_method', 'body_type', '$content_type', [['POST', 'application/octet-stream']]),
  ];
}

/** A user's name as a regular expression, since nginx compares plain keys without regard to case. */
function nameOf({ user }: Rights): string {
  if (user === undefined) return '[^:]+';
  const escaped = (byte: number): string => `\\x${byte.toString(16).padStart(2, '0')}`;
  return user.replace(/[^\w-]/gu, (character) => [...Buffer.from(character)].map(escaped).join(''));
}

/** Each gets a line of its own, since nginx limits the length of one. */
function patternsOf({ repositories = ['*'] }: Rights): string[] {
  return repositories.map((glob) => glob.replaceAll('.', '[.]').replace(/\*+/g, '.*'));
}

function rightsMaps(all: readonly Rights[] | undefined): string[] {
  const verdicts = (all ?? []).flatMap((rights): Entry[] => {
    const actions = ['pull', rights.push && 'push', rights.delete && 'delete'].filter(Boolean).join('|');
    const general = rights.repositories ? 'login' : '(?:login|list)';
    return [
      [`~^${nameOf(rights)}:${general}:`, 'allowed'],
      ...patternsOf(rights).map((pattern): Entry => [
        String.raw`~^${nameOf(rights)}:(?:${actions}):${pattern}\z`,
        'allowed',
      ]),
      [`~^${nameOf(rights)}:`, 'denied'],
    ];
  });
  // A limited user's upload gets a query of our own making, which asks for a mount only from where it may read.
  const upload = '/v2/$repository/blobs/uploads/';
  const targets = (all ?? [])
    .filter(({ repositories }) => repositories)
    .flatMap((rights): Entry[] => {
      const sources = patternsOf(rights).map((pattern) =>
        pattern.replaceAll('/', ENCODED_SLASH).replaceAll('.*', `(?:[^%]|${ENCODED_SLASH})*`),
      );
      return [
        ...sources.map((source): Entry => [
          String.raw`~^POST ${nameOf(rights)}:${DIGEST} ${PLAIN_SOURCE}${source}\z`,
          `${upload}?mount=$arg_mount&from=$arg_from`,
        ]),
        [`~^POST ${nameOf(rights)}:`, upload],
      ];
    });
  const records: Entry = [String.raw`~^[^:]+:(push|delete):${layout.RECORDS_REPOSITORY}\z`, 'denied'];
  return [
    map('$remote_user:$action:$repository', 'verdict', all ? 'unknown' : 'allowed', [records, ...verdicts]),
    map('$verdict', 'refused', '0', [['denied', '1']]),
    map('$request_method $remote_user:$arg_mount $arg_from', 'target', '$request_uri', targets),
  ];
}

function collectionMaps(props: RegistryProps, all: readonly Rights[] | undefined): string[] {
  const readers = (all ?? []).filter((rights) => !rights.push && !rights.delete);
  const roles = readers.map((rights): Entry => [String.raw`~^${nameOf(rights)}\z`, 'reader']);
  // A pusher that is told that something is there will not send it.
  const askedFor = collectionOf(props)?.removesImages ? 'blobs|manifests' : 'blobs';
  return [
    map('$remote_user', 'role', 'pusher', roles),
    map('$role $request_method $sort', 'write', '', [
      ['~ PUT manifests$', '@manifest'],
      ['~ ((POST|PUT) blobs/uploads|DELETE (blobs|manifests))$', '@write'],
      [`~^pusher HEAD (${askedFor})$`, '@write'],
    ]),
    map('$role $status $request_method $sort', 'noted', '0', [
      [String.raw`~^pusher (2..|307) (\w+ manifests|(HEAD|DELETE) blobs)$`, '1'],
      ['~^pusher 201 ', '1'],
    ]),
    map('$sort', 'manifest', '-', [['manifests', '$request_body']]),
    // With a variable in its path, nginx opens the log for each line, so the collector can move it away.
    map('$noted', 'journal', 'requests', []),
    `  log_format journal '$msec $request_method $sort $repository $noted_reference $upstream_http_docker_content_digest $manifest';\n`,
    map('$reference', 'noted_reference', '$reference', [['', '-']]),
    '  limit_conn_zone all zone=writes:32k;\n',
  ];
}

function listen(port: number): string {
  return `    listen ${port};\n    listen [::]:${port};`;
}

function refusal(status: number, code: string, message: string): string {
  return `return ${status} '${JSON.stringify({ errors: [{ code, message }] })}';`;
}

/** `holdSeconds` is undefined if no garbage is collected. */
function mainServer(holdSeconds: number | undefined): string {
  const collects = holdSeconds !== undefined;
  return `  server {
${listen(layout.PORT)}
    access_log /dev/stdout refusal if=$refused;
${collects ? `    access_log ${SCRATCH_DIR}/journal/$journal journal if=$noted;\n` : ''}    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    proxy_set_header Content-Type $body_type;
    # From 1.29.7 on nginx would keep connections, and cannot send a streamed upload again if one has gone stale.
    proxy_set_header Connection close;
    location = / { proxy_pass http://registry/; }
    location / {
      if ($verdict = unknown) {
        add_header WWW-Authenticate 'Basic realm="${layout.REALM}"' always;
        add_header Docker-Distribution-Api-Version registry/2.0 always;
        ${refusal(401, 'UNAUTHORIZED', 'authentication required')}
      }
      if ($verdict = denied) { ${refusal(403, 'DENIED', 'this user has no right to do that here')} }
${collects ? '      error_page 418 = @wait;\n      if ($write) { return 418; }\n' : ''}      proxy_pass http://registry$target;
    }
${collects ? holdLocations(holdSeconds) : ''}  }
`;
}

/** During a hold, a write waits for the turnstile, which never answers, to go away. */
function holdLocations(seconds: number): string {
  const write = `if (-e ${HOLD_FILE}) { add_header Retry-After 5 always; ${refusal(503, 'UNAVAILABLE', 'garbage is being collected')} }
      limit_conn writes ${CONNECTIONS};
      proxy_ignore_client_abort on;
      proxy_pass http://registry$target;`;
  return `    location @wait { error_log stderr crit; auth_request /turnstile; try_files /none $write; }
    location = /turnstile {
      internal;
      if (!-e ${HOLD_FILE}) { return 204; }
      error_page 502 504 = @open;
      proxy_method GET;
      proxy_pass_request_body off;
      proxy_set_header Content-Length "";
      proxy_read_timeout ${seconds + 300}s;
      proxy_pass http://unix:${SCRATCH_DIR}/turnstile.sock:/;
    }
    location @open { return 204; }
    location @write {
      ${write}
    }
    # A manifest is read whole first, so that the log has its text.
    location @manifest {
      client_max_body_size 4m;
      client_body_buffer_size 64k;
      proxy_request_buffering on;
      ${write}
    }
`;
}

const METRICS_SERVER = `  server {
${listen(layout.METRICS_PORT)}
    location = /metrics { proxy_pass http://127.0.0.1:${layout.DEBUG_PORT}/metrics; }
    location / { return 404; }
  }
`;

/** What the collector of this pod asks. Each path starts with its secret. */
const COLLECTOR_SERVER = String.raw`  server {
    listen 127.0.0.1:${layout.COLLECTOR_PORT};
    error_log stderr alert;
    if ($request_uri !~ "^/(?<token>[0-9a-f]{64})(?<path>/.*)") { return 404; }
    if (!-d ${SCRATCH_DIR}/shared/$token) { return 404; }
    location ~ "^/\w+/idle$" { limit_conn writes 1; empty_gif; }
    location ~ "^/\w+/turnstile$" { rewrite ^ / break; proxy_pass http://unix:${SCRATCH_DIR}/turnstile.sock; }
    location / {
      proxy_method $http_x_method;
      proxy_set_header Host localhost;
      proxy_set_header Content-Type $http_x_type;
      proxy_set_header Accept "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
      proxy_pass http://unix:${layout.COLLECTOR_SOCKET}:$path;
    }
  }
`;

/** What the collectors of other replicas read, from a folder whose name is their secret. */
const PEER_SERVER = String.raw`  server {
${listen(layout.PEER_PORT)}
    error_log stderr alert;
    root ${SCRATCH_DIR}/shared;
    location ~ "^/[0-9a-f]{64}/[\w-]+$" { try_files $uri =204; }
    location / { return 404; }
  }
`;
