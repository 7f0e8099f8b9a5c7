import { isFields } from '../../../base/manifest';
import { closest } from '../../../base/names';
import { amountOf } from '../../../base/quantity';
import { type Report, show } from '../report';
import * as f from './formats';
import { checkRequirement, type Meta, type Requirement } from './meta';

interface Data {
  readonly metadata?: Meta;
  readonly type?: string;
  readonly data?: f.Labels;
  readonly stringData?: f.Labels;
  readonly binaryData?: f.Labels;
}

type Limits = Readonly<Partial<Record<(typeof BOUNDS)[number] | 'maxLimitRequestRatio', f.Amounts>>> & {
  type?: string;
};

const SECURITY_SETTINGS = ['enforce', 'audit', 'warn'].flatMap((mode) => [mode, `${mode}-version`]);
const SIZE_LIMIT = 1024 * 1024;
/** From the smallest to the largest. */
const BOUNDS = ['min', 'defaultRequest', 'default', 'max'] as const;
const SECRET_KEYS = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
]);
const POD_SECURITY = 'pod-security.kubernetes.io/';
const SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'];
const COMPUTE = 'cpu|memory|ephemeral-storage|hugepages-.*';
const COUNTS = 'pods|services(\\.(nodeports|loadbalancers))?|replicationcontrollers|resourcequotas|secrets|configmaps';
const QUOTA_NAME = new RegExp(
  `^((requests\\.)?(${COMPUTE})|limits\\.(cpu|memory|ephemeral-storage)|requests\\.storage|${COUNTS}|persistentvolumeclaims|.*/.*)$`,
);
const COUNTED = new RegExp(`^(${COUNTS}|persistentvolumeclaims|count/.*)$`);

function checkSize(text: f.Labels = {}, encoded: f.Labels = {}, report: Report): void {
  let size = 0;
  for (const key in text) size += Buffer.byteLength(text[key] ?? '');
  for (const key in encoded) if (!(key in text)) size += Buffer.byteLength(encoded[key] ?? '', 'base64');
  if (size <= SIZE_LIMIT) return;
  const fix = 'split it, or put the content in an image or a volume';
  report.add('too-large', 'data', `holds ${size} bytes, over the limit of ${SIZE_LIMIT}`, fix);
}

function checkConfigMap({ data, binaryData }: Data, report: Report): void {
  checkSize(data, binaryData, report);
  for (const key in binaryData) {
    if (!data || !Object.hasOwn(data, key)) continue;
    report.add('duplicate-entry', 'binaryData', `repeats the key ${show(key)} of data`, 'keep it in one of the two');
  }
}

function checkSecret({ metadata, type = '', data = {}, stringData = {} }: Data, report: Report): void {
  checkSize(stringData, data, report);
  const has = (key: string): boolean => data[key] !== undefined || stringData[key] !== undefined;
  for (const key of SECRET_KEYS.get(type) ?? []) {
    const field = `data[${show(key)}]`;
    const value = stringData[key] ?? Buffer.from(data[key] ?? '', 'base64').toString();
    if (!has(key) || (key === 'ssh-privatekey' && value === '')) report.missing(field, `the type ${type} needs it`);
    else if (key.startsWith('.docker') && !report.valuesHidden && !isJsonObject(value)) {
      report.add('invalid-value', field, 'is not a JSON object', 'give it the content of a Docker config file');
    }
  }
  if (type === 'kubernetes.io/basic-auth' && !has('username') && !has('password')) {
    report.missing('data.username', `the type ${type} needs it, or a password`);
  }
  const account = 'kubernetes.io/service-account.name';
  if (type === 'kubernetes.io/service-account-token' && !metadata?.annotations?.[account]) {
    report.missing(`metadata.annotations['${account}']`, `the type ${type} needs it`);
  }
}

function isJsonObject(text: string): boolean {
  try {
    return isFields(JSON.parse(text) ?? {});
  } catch {
    return false;
  }
}

function checkPodSecurity({ metadata }: Data, report: Report): void {
  for (const [key, value] of Object.entries(metadata?.labels ?? {})) {
    if (!key.startsWith(POD_SECURITY)) continue;
    const [field, setting] = [`metadata.labels[${show(key)}]`, key.slice(POD_SECURITY.length)];
    if (/^(enforce|audit|warn)$/.test(setting)) {
      if (!SECURITY_LEVELS.includes(value)) report.notAmong(value, SECURITY_LEVELS, field);
    } else if (!SECURITY_SETTINGS.includes(setting)) {
      // The server ignores it, so a misspelt one would leave the namespace unguarded.
      const guess = closest(setting, SECURITY_SETTINGS);
      if (guess) report.add('ignored-label', field, 'is no label of Pod Security', `did you mean ${guess}?`);
    } else if (!/^(latest|v1\.(0|[1-9]\d*))$/.test(value)) {
      report.invalid(field, value, "'latest', or a version such as 'v1.34'", 'invalid-label');
    }
  }
}

function checkLimits(limits: Limits, report: Report): void {
  BOUNDS.forEach((lower, index) => {
    for (const [name, value] of Object.entries(limits[lower] ?? {})) {
      const upper = BOUNDS.slice(index + 1).find((bound) => amountOf(value) > amountOf(limits[bound]?.[name]));
      if (upper) report.invalid(`${lower}.${name}`, value, `at most ${upper}.${name}`, 'request-over-limit');
    }
  });
  for (const [name, ratio] of Object.entries(limits.maxLimitRequestRatio ?? {})) {
    if (amountOf(ratio) < 1) report.invalid(`maxLimitRequestRatio.${name}`, ratio, '1 or more', 'out-of-range');
  }
  for (const field of ['default', 'defaultRequest'] as const) {
    if (limits.type === 'Pod' && Object.keys(limits[field] ?? {}).length > 0)
      report.forbidden(field, 'for the type Pod');
  }
  if (
    limits.type === 'PersistentVolumeClaim' &&
    limits.min?.storage === undefined &&
    limits.max?.storage === undefined
  ) {
    report.missing('max.storage', 'a limit on claims needs it, or min.storage');
  }
}

interface Quota {
  readonly hard?: f.Amounts;
  readonly scopes?: readonly string[];
  readonly scopeSelector?: { readonly matchExpressions?: readonly ScopeRequirement[] };
}

type ScopeRequirement = Requirement & { readonly scopeName?: string };

/** Which of Kubernetes' own resources a quota of this scope may limit. */
function limitedIn(scope: string | undefined): RegExp {
  if (scope === 'VolumeAttributesClass') return /^(persistentvolumeclaims|requests\.storage)$/;
  return scope === 'BestEffort' ? /^pods$/ : /^(pods|((requests|limits)\.)?(cpu|memory))$/;
}

function checkScopes(field: string, scopes: readonly (string | undefined)[], hard: f.Amounts, report: Report): void {
  for (const scope of scopes) {
    if (scopes.includes(`Not${scope}`))
      report.add('conflicting-fields', field, `has ${scope} and Not${scope}`, 'keep one of them');
    for (const name of Object.keys(hard))
      if (!name.includes('/') && !limitedIn(scope).test(name))
        report.forbidden(`hard[${show(name)}]`, `with ${scope} in ${field}`);
  }
}

function checkScopeRequirement(requirement: ScopeRequirement, report: Report): void {
  const { scopeName, operator } = requirement;
  if (!scopeName?.endsWith('Class') && operator !== 'Exists') report.notAmong(operator, ['Exists'], 'operator');
  checkRequirement(requirement, report);
}

function checkQuota({ hard = {}, scopes = [], scopeSelector }: Quota, report: Report): void {
  checkScopes('scopes', scopes, hard, report);
  checkScopes('scopeSelector', scopeSelector?.matchExpressions?.map(({ scopeName }) => scopeName) ?? [], hard, report);
  for (const [name, value] of Object.entries(hard)) {
    if (!COUNTED.test(name) || !(amountOf(value) % 1 > 0)) continue;
    report.invalid(`hard[${show(name)}]`, value, 'a whole number', 'invalid-quantity');
  }
}

const data = f.keyed(f.dataKey);
const quotaName = f.format(
  'invalid-name',
  "a resource such as 'pods', 'requests.cpu' or 'count/jobs.batch'",
  (name: string) => f.isQualifiedName(name) && QUOTA_NAME.test(name),
);
const limited = f.keyed({
  ...quotaName,
  expected: "a resource such as 'cpu', 'memory' or 'storage'",
  accepts: (name: string) => name === 'storage' || quotaName.accepts(name as never, 0),
});
const limitType = f.format(
  'invalid-choice',
  "'Container', 'Pod' or 'PersistentVolumeClaim'",
  (type: string) => /^(Container|Pod|PersistentVolumeClaim|.*\/.*)$/.test(type) && f.isQualifiedName(type),
);

export const CONFIG: f.GroupRules = {
  Namespace: { check: checkPodSecurity },
  TypedLocalObjectReference: { formats: { apiGroup: f.subdomain } },
  ConfigMap: { formats: { data, binaryData: data }, check: checkConfigMap },
  Secret: { formats: { data, stringData: data }, check: checkSecret },
  ResourceQuotaSpec: { formats: { hard: f.keyed(quotaName, f.amount) }, check: checkQuota },
  ScopedResourceSelectorRequirement: { check: checkScopeRequirement },
  LimitRangeSpec: {
    optional: ['limits'],
    check: ({ limits }: { limits?: Limits[] }, report) => report.unique('limits', limits, 'type', ({ type }) => type),
  },
  LimitRangeItem: {
    formats: { type: limitType, min: limited, max: limited, default: limited, defaultRequest: limited },
    check: checkLimits,
  },
};
