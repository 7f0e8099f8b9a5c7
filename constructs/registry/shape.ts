import type { Duration } from 'cdk8s';
import { secondsOf } from '../../base/duration';
import { namesHost, parseImage } from '../../base/image-reference';
import { isHostName } from '../../base/names';
import { hasReference } from '../../synth/secrets/references';
import * as is from '../../tree/props';
import { COMMON_PROPS } from '../core/unit';
import { EXPOSE } from '../routes/options';
import { CREDENTIAL, CREDENTIAL_PROPS, unshown } from '../secrets/credential';
import { LABELS, PLACEMENT_PROPS } from '../workloads/placement';
import { FALSE } from '../workloads/probes';
import { COMPUTE_RESOURCES } from '../workloads/resources';
import type {
  RegistryCache,
  RegistryGarbageCollection,
  RegistryGate,
  RegistryMetrics,
  RegistryNames,
  RegistryProps,
  RegistryRetention,
  RegistryS3,
  RegistrySecrets,
  RegistryServerProps,
  RegistryUser,
  RetentionLimits,
  RetentionRule,
} from './props';
import { schedulePattern } from './schedule';

function isRegistryHost(text: string): boolean {
  const [, name = '', port = '443'] = /^([^:]+)(?::([1-9]\d*))?$/.exec(text) ?? [];
  return isHostName(name) && Number(port) <= 65535 && namesHost(text);
}

function isOrigin(text: string): boolean {
  return /^https?:\/\/[^\s/@?#]+\/?$/.test(text) && URL.canParse(text);
}

const USERNAME = is.textThat("a user's name with no ':' or space", (name) => /^[^\s:#][^\s:]{0,127}$/.test(name));
const ORIGIN = is.textThat("a URL such as 'https://host.example.com', with no path or password", isOrigin);
const SPAN = is.satisfying(
  'a cdk8s Duration above zero, such as Duration.hours(1)',
  (value) => is.duration.accepts(value) && secondsOf(value as Duration) > 0,
);

function credentialOr(other: is.Expectation): is.Expectation {
  const fix = 'pass a Credential with given: true, and store the value with `slipway secrets set`';
  return unshown(is.either(CREDENTIAL, other), 'is not a Credential', fix);
}

const PASSWORD = credentialOr(is.objectOf(CREDENTIAL_PROPS));
const SECRET_VALUE = credentialOr(is.textThat("a Credential's value", hasReference));

const REPOSITORY = is.textThat(
  "a lower-case repository with no host or tag, in which '*' stands for any text, such as 'team-a/*'",
  (glob) =>
    glob.length <= 255 &&
    glob.split('*').length <= 9 &&
    /^[a-z0-9*]+([._-]+[a-z0-9*]+)*(\/[a-z0-9*]+([._-]+[a-z0-9*]+)*)*$/.test(glob),
);
const REPOSITORIES: is.Expectation = {
  ...is.listOf(REPOSITORY),
  expected: `a list that is not empty, each ${REPOSITORY.expected}`,
  accepts: (list) => Array.isArray(list) && list.length > 0,
};
const USER = is.objectOf<RegistryUser>({
  name: is.required(USERNAME),
  password: PASSWORD,
  access: is.oneOf(['pull', 'push']),
  repositories: REPOSITORIES,
  delete: is.flag,
});
const LIMITS: is.Shape<RetentionLimits> = {
  keepLast: is.integer(0, 10_000),
  keepFor: is.duration,
  keepTags: is.listOf(is.textThat("a tag, in which '*' stands for any text", (glob) => /^[\w.*-]{1,128}$/.test(glob))),
};

export const SERVER_PROPS: is.Shape<RegistryServerProps> = {
  ...PLACEMENT_PROPS,
  expose: EXPOSE,
  nodePort: is.either(is.nodePort, FALSE),
  users: is.listOf(is.either(USERNAME, USER)),
  image: is.textThat("an image such as 'registry:3'", (image) => parseImage(image) !== undefined),
  replicas: is.integer(1, 100),
  size: is.textThat("a size such as '20Gi'", (size) => /^\d+(\.\d+)?[MGTP]i?$/.test(size) && parseFloat(size) > 0),
  accessMode: is.oneOf(['ReadWriteOnce', 'ReadWriteOncePod', 'ReadWriteMany']),
  s3: is.objectOf<RegistryS3>({
    bucket: is.required(is.textThat("a bucket's name, with no scheme or path", (name) => /^[\w.-]+$/.test(name))),
    region: is.text,
    endpoint: ORIGIN,
    rootDirectory: is.text,
    accessKey: is.either(CREDENTIAL, is.text),
    secretKey: SECRET_VALUE,
    encrypt: is.flag,
    redirect: is.flag,
  }),
  garbageCollection: is.either(
    is.flag,
    is.objectOf<RegistryGarbageCollection>({
      schedule: is.textThat(
        "a cron schedule of five fields that comes round, such as '0 3 * * 0'",
        (schedule) => schedulePattern(schedule) !== undefined,
      ),
      timeout: SPAN,
      deleteUntagged: is.flag,
    }),
  ),
  retention: is.objectOf<RegistryRetention>({
    ...LIMITS,
    rules: is.listOf(is.objectOf<RetentionRule>({ ...LIMITS, repositories: is.required(REPOSITORIES) })),
    grace: SPAN,
    dryRun: is.flag,
  }),
  gate: is.objectOf<RegistryGate>({ image: is.image, resources: COMPUTE_RESOURCES }),
  allowDelete: is.flag,
  cache: is.objectOf<RegistryCache>({
    upstream: is.required(ORIGIN),
    username: is.text,
    password: SECRET_VALUE,
    ttl: SPAN,
  }),
  metrics: is.either(is.flag, is.objectOf<RegistryMetrics>({ interval: SPAN, labels: LABELS })),
  resources: COMPUTE_RESOURCES,
  serviceAccount: is.objectName,
  selector: LABELS,
  config: is.fields,
};

export const REGISTRY_PROPS: is.Shape<RegistryProps> = {
  ...COMMON_PROPS,
  ...SERVER_PROPS,
  mode: is.oneOf(['internal', 'external']),
  host: is.textThat("a host with a '.' or a port, such as 'img.example.com', with no scheme or path", isRegistryHost),
  prefix: is.textThat(
    "a lower-case path such as 'acme/apps', or '*'",
    (path) => path === '*' || parseImage(`example.com/${path}/x`)?.repository === `${path}/x`,
  ),
  username: USERNAME,
  password: PASSWORD,
  nodeCaFile: is.textThat('an absolute path', (path) => /^\/[ -~]+$/.test(path)),
  names: is.objectOf<RegistryNames>({
    statefulSet: is.dnsLabel,
    service: is.dnsLabel,
    route: is.dnsLabel,
    claim: is.objectName,
    authSecret: is.objectName,
    pullSecret: is.objectName,
    connection: is.objectName,
  }),
  existingSecrets: is.objectOf<RegistrySecrets>({
    auth: is.objectName,
    pull: is.objectName,
    s3: is.objectName,
    upstream: is.objectName,
  }),
};
