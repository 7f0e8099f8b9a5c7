// Armada's documents, by type and name, with override documents merged in.
import { type Fields, fieldsAt, textAt } from '../../base/manifest';
import { closest } from '../../base/names';
import { mergeValues } from '../helm/values';
import type { Layer } from './model';
import type { Located, Reading } from './reading';

const TYPES = ['Manifest', 'ChartGroup', 'Chart'] as const;
export type DocumentType = (typeof TYPES)[number];

export interface ArmadaDocument extends Located<Fields> {
  readonly type: DocumentType;
  readonly name: string;
  /** `data.values` of the override documents. */
  readonly overrides: readonly Layer[];
}

export function isArmadaManifest({ value }: Located): boolean {
  return textAt(value, 'schema')?.startsWith('armada/Manifest/') === true;
}

export class ArmadaDocuments {
  private readonly documents = new Map<string, ArmadaDocument>();

  constructor(
    private readonly reading: Reading,
    documents: readonly Located[],
    overrides: readonly Located[],
  ) {
    for (const document of documents.flatMap((located) => this.read(located))) {
      const { type, name, source } = document;
      const twin = this.documents.get(`${type}/${name}`);
      if (twin) reading.error(source, `the ${type} '${name}' is also at ${twin.source}`, 'rename or remove one');
      else this.documents.set(`${type}/${name}`, document);
    }
    for (const override of overrides.flatMap((located) => this.read(located))) this.merge(override);
  }

  all(type: DocumentType): ArmadaDocument[] {
    return [...this.documents.values()].filter((document) => document.type === type);
  }

  /** Reports a reference that leads nowhere. */
  find(type: DocumentType, name: string, from: ArmadaDocument): ArmadaDocument | undefined {
    const found = this.documents.get(`${type}/${name}`);
    if (found) return found;
    const guess = closest(
      name,
      this.all(type).map((document) => document.name),
    );
    const cause = `the ${from.type} '${from.name}' refers to the ${type} '${name}', which the bundle does not have`;
    return this.reading.error(from.source, cause, guess ? `did you mean '${guess}'?` : 'add it, or remove the name');
  }

  private read({ value, source }: Located): ArmadaDocument[] {
    const schema = textAt(value, 'schema');
    const type = TYPES.find((known) => schema === `armada/${known}/v1`);
    const [name, data] = [textAt(value, 'metadata', 'name'), fieldsAt(value, 'data')];
    if (type && name && data) return [{ type, name, value: data, source, overrides: [] }];
    if (type) this.reading.error(source, `the ${type} lacks metadata.name or data`, 'give both');
    else {
      const cause = schema ? `the schema '${schema}' is not known` : 'the document has no schema';
      this.reading.error(source, cause, `use ${TYPES.map((known) => `armada/${known}/v1`).join(', ')}`);
    }
    return [];
  }

  private merge(override: ArmadaDocument): void {
    const target = this.find(override.type, override.name, override);
    if (!target) return;
    const values = fieldsAt(override.value, 'values');
    this.documents.set(`${target.type}/${target.name}`, {
      ...target,
      value: mergeValues(target.value, values ? { ...override.value, values: undefined } : override.value),
      overrides: values ? [...target.overrides, { name: override.source, values }] : target.overrides,
    });
  }
}
