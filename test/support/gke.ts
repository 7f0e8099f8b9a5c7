// GKE publishes no CRD for two of its kinds, so they are checked against their JSON schemas.
import { readFileSync } from 'node:fs';
import { sharedPath } from './cluster';

export function isGkeKind({ kind }: any) {
  return kind === 'BackendConfig' || kind === 'FrontendConfig';
}

export function gkeFaults({ kind, apiVersion, spec }: any) {
  const file = sharedPath(`crds/gke/${kind.toLowerCase()}s.${apiVersion.replace('/', '.')}.schema.json`);
  return faults(spec, JSON.parse(readFileSync(file, 'utf8')).properties.spec, `${kind}.spec`);
}

function faults(value: any, schema: any, path: string): string[] {
  if (!schema) return [`${path} is unknown`];
  const type = Array.isArray(value)
    ? 'array'
    : Number.isInteger(value) && schema.type === 'integer'
      ? 'integer'
      : typeof value;
  if (type !== schema.type) return [`${path} is not a ${schema.type}`];
  if (type === 'array') return value.flatMap((element: any) => faults(element, schema.items, `${path}[]`));
  if (type !== 'object') return [];
  return [
    ...(schema.required ?? [])
      .filter((key: string) => !(key in value))
      .map((key: string) => `${path}.${key} is missing`),
    ...Object.entries(value).flatMap(([key, field]) => faults(field, schema.properties[key], `${path}.${key}`)),
  ];
}
