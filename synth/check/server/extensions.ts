// CustomResourceDefinitions and APIServices.
import { type Fields, fieldsAt, isFields, valueAt } from '../../../base/manifest';
import { isDnsSubdomain } from '../../../base/names';
import type { Report } from '../report';
import { checkReviewVersions, clientConfig, serviceReference } from './access';
import { checkValue } from './custom-resources';
import * as f from './formats';
import type { Meta } from './meta';

interface Definition {
  readonly metadata: Meta;
  readonly spec?: {
    readonly group?: string;
    readonly names?: { readonly plural?: string };
    readonly preserveUnknownFields?: boolean;
    readonly versions?: readonly (f.Named & { readonly storage?: boolean })[];
  };
}

interface Conversion {
  readonly strategy?: string;
  readonly webhook?: { readonly clientConfig?: object; readonly conversionReviewVersions?: readonly string[] };
}

const APPROVAL = 'api-approved.kubernetes.io';
const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];
const UNSUPPORTED = ['$ref', '$schema', 'id', 'definitions', 'dependencies', 'patternProperties', 'additionalItems'];

function checkDefinition({ metadata, spec }: Definition, report: Report): void {
  const { group = '', names, versions = [] } = spec ?? {};
  const name = `${names?.plural}.${group}`;
  if (names?.plural && group && metadata.name !== name) {
    report.invalid('metadata.name', metadata.name, `'${name}', the plural and the group`, 'invalid-name');
  }
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group) && !metadata.annotations?.[APPROVAL]) {
    report.missing(`metadata.annotations['${APPROVAL}']`, "the group is one of Kubernetes' own");
  }
  if (spec?.preserveUnknownFields) report.forbidden('spec.preserveUnknownFields', 'to be true in this version');
  report.unique('spec.versions', versions, 'name', f.nameOf);
  const stored = versions.filter(({ storage }) => storage).length;
  if (versions.length > 0 && stored !== 1) {
    report.add('invalid-value', 'spec.versions', `has ${stored} storage versions`, 'set storage: true on exactly one');
  }
}

function checkConversion({ strategy, webhook }: Conversion, report: Report): void {
  if (strategy === 'Webhook') {
    if (!webhook?.clientConfig) report.missing('webhook.clientConfig', "the strategy is 'Webhook'");
    if (!webhook?.conversionReviewVersions?.length) report.missing('webhook.conversionReviewVersions');
    checkReviewVersions('webhook.conversionReviewVersions', webhook?.conversionReviewVersions, report);
  } else if (webhook?.clientConfig) {
    report.forbidden('webhook', "unless the strategy is 'Webhook'");
  }
}

/** A CRD's schema must be structural: every field has a type, and every list the schema of its entries. */
function checkStructure(schema: Fields, report: Report): void {
  const { type, items, additionalProperties } = schema;
  const open = schema['x-kubernetes-preserve-unknown-fields'];
  if (!type && !open && !schema['x-kubernetes-int-or-string']) report.missing('type');
  else if (type && !TYPES.includes(type as string)) report.notAmong(type, TYPES, 'type');
  if (open === false) report.invalid('x-kubernetes-preserve-unknown-fields', open, 'true, or remove it');
  if (type === 'array' && !isFields(items)) report.missing('items', 'a list needs one schema for its entries');
  if (schema.uniqueItems) report.forbidden('uniqueItems', 'in a CRD');
  for (const field of UNSUPPORTED) if (schema[field]) report.forbidden(field, 'in a CRD');
  const properties = Object.entries(fieldsAt(schema, 'properties') ?? {});
  if (properties.length > 0 && additionalProperties != null && additionalProperties !== true) {
    report.forbidden('additionalProperties', 'together with properties');
  }
  checkListType(schema, report);
  const inside = (look: () => void, ...steps: string[]): void => {
    const first = report.defects.length;
    look();
    if (report.defects.length > first) for (const step of steps.reverse()) report.within(first, step);
  };
  if (schema.default != null) inside(() => checkValue(schema.default, schema, { report }), 'default');
  for (const [key, inner] of properties)
    inside(() => checkStructure(isFields(inner) ? inner : {}, report), 'properties', key);
  if (isFields(items)) inside(() => checkStructure(items, report), 'items');
  if (Array.isArray(additionalProperties) || typeof additionalProperties === 'string') {
    report.invalid('additionalProperties', additionalProperties, 'a schema, or true', 'wrong-type');
  }
  if (isFields(additionalProperties))
    inside(() => checkStructure(additionalProperties, report), 'additionalProperties');
}

function checkListType(schema: Fields, report: Report): void {
  const [listType, keys] = [schema['x-kubernetes-list-type'], schema['x-kubernetes-list-map-keys']];
  const hasKeys = Array.isArray(keys) && keys.length > 0;
  if (listType == null && !hasKeys) return;
  if (schema.type !== 'array') report.forbidden('x-kubernetes-list-type', "unless the type is 'array'");
  const required = valueAt(schema, 'items', 'required');
  for (const key of hasKeys ? keys : []) {
    const field = fieldsAt(schema, 'items', 'properties', key);
    if (field && (field.default !== undefined || (Array.isArray(required) && required.includes(key)))) continue;
    report.invalid('x-kubernetes-list-map-keys', key, 'fields of the entries that are required or have a default');
  }
  if (!['atomic', 'set', 'map'].includes(listType as string)) {
    report.notAmong(listType, ['atomic', 'set', 'map'], 'x-kubernetes-list-type');
  } else if ((listType === 'map') !== hasKeys) {
    report.add(
      'conflicting-fields',
      'x-kubernetes-list-map-keys',
      "goes with the list type 'map'",
      'set both or neither',
    );
  }
}

function checkRootSchema({ openAPIV3Schema: root }: { openAPIV3Schema?: Fields }, report: Report): void {
  if (!root) return;
  const first = report.defects.length;
  checkStructure(root, report);
  if (root.type && root.type !== 'object') report.invalid('type', root.type, "'object'");
  report.within(first, 'openAPIV3Schema');
}

const kindName = f.format('invalid-name', "letters, digits and inner '-', starting with a letter", (kind: string) =>
  f.letterLabel.accepts(kind.toLowerCase() as never, 0),
);
const jsonPath = f.format('invalid-value', "a path that starts with '.'", (path: string) => path.startsWith('.'));
const { letterLabel } = f;

export const DEFINITIONS: f.GroupRules = {
  CustomResourceDefinition: { check: checkDefinition },
  CustomResourceDefinitionSpec: {
    formats: {
      group: f.format(
        'invalid-name',
        'a domain name with at least one dot',
        (group: string) => isDnsSubdomain(group) && group.includes('.'),
      ),
      scope: f.among('Namespaced', 'Cluster'),
    },
  },
  CustomResourceDefinitionNames: {
    formats: {
      plural: letterLabel,
      singular: letterLabel,
      shortNames: letterLabel,
      categories: letterLabel,
      kind: kindName,
      listKind: kindName,
    },
  },
  CustomResourceDefinitionVersion: {
    required: ['schema'],
    optional: ['served', 'storage'],
    formats: { name: letterLabel },
    check: ({ deprecated, deprecationWarning }: Fields, report) => {
      if (deprecationWarning !== undefined && !deprecated)
        report.forbidden('deprecationWarning', 'unless deprecated is true');
    },
  },
  JSONSchemaProps: {
    neverEmpty: ['x-kubernetes-map-type'],
    formats: { 'x-kubernetes-map-type': f.among('atomic', 'granular') },
  },
  WebhookConversion: { optional: ['conversionReviewVersions'], formats: { conversionReviewVersions: letterLabel } },
  CustomResourceValidation: { required: ['openAPIV3Schema'], check: checkRootSchema },
  CustomResourceColumnDefinition: {
    formats: {
      type: f.among('integer', 'number', 'string', 'boolean', 'date'),
      format: f.among('int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'),
      jsonPath,
    },
  },
  CustomResourceSubresourceScale: { formats: { specReplicasPath: jsonPath, statusReplicasPath: jsonPath } },
  CustomResourceConversion: { formats: { strategy: f.among('None', 'Webhook') }, check: checkConversion },
  WebhookClientConfig: clientConfig,
  ServiceReference: serviceReference,
};

interface ApiService {
  readonly metadata: Meta;
  readonly spec?: { group?: string; version?: string; insecureSkipTLSVerify?: boolean; caBundle?: string };
}

export const API_SERVICES: f.GroupRules = {
  APIService: {
    required: ['spec'],
    check: ({ metadata, spec: { group = '', version, insecureSkipTLSVerify, caBundle } = {} }: ApiService, report) => {
      const name = `${version}.${group}`;
      if (metadata.name !== name) report.invalid('metadata.name', metadata.name, `'${name}'`, 'invalid-name');
      if (insecureSkipTLSVerify && caBundle) report.forbidden('spec.caBundle', 'with insecureSkipTLSVerify');
    },
  },
  APIServiceSpec: {
    required: ['version'],
    formats: {
      group: f.subdomain,
      version: letterLabel,
      groupPriorityMinimum: f.between(1, 20000),
      versionPriority: f.between(1, 1000),
    },
  },
  ServiceReference: { required: ['name', 'namespace'], formats: { port: f.port } },
};
