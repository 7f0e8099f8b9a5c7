// The values that a chart and its subcharts may read.
import { type Fields, isFields, listAt, textAt } from '../../../base/manifest';
import { unlessRefused } from '../../../base/problems';
import { decodeText } from '../../../base/yaml/read';
import type { Files } from '../../archive';
import { allFilesOf, type Chart } from '../chart';
import { parseValues } from '../values';
import { COMPUTED, EACH, Flow, LOST, type Uses, Value, WHOLE } from './flow';
import { Templates } from './templates';

/** A chart, or a subchart under one of its names. */
export interface Part {
  readonly name: string;
  readonly defaults: Fields;
  /** Its `values.yaml`. */
  readonly text: string;
  readonly subcharts: ReadonlyMap<string, Part>;
}

export class Reads {
  readonly flow = new Flow();
  readonly root: Part;
  private readonly values = new Value();
  private readonly templates = new Templates();
  private readonly texts: string[] = [];

  /** Templates in `given` values may read others. */
  constructor(chart: Chart, given: Fields = {}) {
    this.root = this.readChart(allFilesOf(chart), this.values, new Value());
    this.readTexts(given);
    this.templates.finish();
  }

  /** The uses of the values as a whole. Call it inside `flow.settle`. */
  top(): Uses {
    return atTop(this.flow.usesOf(this.values));
  }

  /** The uses of one key, or of each entry of a list. */
  below(uses: Uses, key: string, isSubchart = false): Uses {
    const found = this.flow.below(uses, key, EACH);
    // A key that is worked out is only one of those that it might be.
    for (const use of this.flow.below(uses, COMPUTED)) found.add(use === WHOLE ? LOST : use);
    for (const mark of [WHOLE, LOST]) if (uses.has(mark)) found.add(mark);
    return isSubchart ? atTop(found) : found;
  }

  /** Whether a template has the word as a field or as a string. */
  mentions(word: string): boolean {
    const pattern = new RegExp(`[."]${word.replace(/\W/g, '\\$&')}(?!\\w)`);
    return this.texts.some((text) => text.includes(word) && pattern.test(text));
  }

  private readChart(files: Files, values: Value, context: Value): Part {
    const [about, defaults] = [dataIn(files, 'Chart.yaml'), dataIn(files, 'values.yaml')];
    values.flowsTo(context.at('Values'));
    context.flowsTo(this.templates.textContext);
    values.at('global').flowsTo(WHOLE);
    declare(values, defaults);
    declareSchema(values, dataIn(files, 'values.schema.json'));
    this.readTexts(defaults);
    const folders = new Map<string, Map<string, Buffer>>();
    for (const [path, content] of files) {
      const [, folder, inner] = /^charts\/([^/]+)\/(.+)$/s.exec(path) ?? [];
      if (folder) folders.set(folder, (folders.get(folder) ?? new Map<string, Buffer>()).set(inner!, content));
      else if (path.startsWith('templates/')) this.read(content, context.flowsTo(this.templates.contextOf(path)));
      else if (content.includes('.Values') && !/\.md(\.gotmpl)?$|^(ci|tests?|unittests?)\//.test(path))
        this.read(content, this.templates.textContext);
    }
    const dependencies = [about, dataIn(files, 'requirements.yaml')].flatMap((one) => listAt(one, 'dependencies'));
    const present = new Map([...folders.values()].map((inner) => [textAt(dataIn(inner, 'Chart.yaml'), 'name'), inner]));
    const unlisted = [...present.keys()].filter((name) => name && !dependencies.some((one) => one.name === name));
    const subcharts = new Map<string, Part>();
    for (const dependency of [...dependencies, ...unlisted.map((name): Fields => ({ name }))]) {
      const key = textAt(dependency, 'alias') ?? textAt(dependency, 'name') ?? '';
      const inner = present.get(textAt(dependency, 'name'));
      if (inner) subcharts.set(key, this.readChart(inner, values.at(key), context.at('Subcharts').at(key)));
      if (dependency.tags) this.values.at('tags').flowsTo(WHOLE);
      if (!inner || dependency['import-values']) values.at(key).flowsTo(WHOLE);
      for (const path of textAt(dependency, 'condition')?.split(',') ?? []) {
        path
          .trim()
          .split('.')
          .reduce((holder, step) => holder.at(step), values);
      }
    }
    return { name: textAt(about, 'name') ?? '', defaults, text: textIn(files, 'values.yaml'), subcharts };
  }

  private read(content: Buffer | string, context: Value): void {
    this.texts.push(content.toString());
    this.templates.read(this.texts.at(-1)!, context);
  }

  private readTexts(value: unknown): void {
    if (typeof value === 'string' && value.includes('{{')) this.read(value, this.templates.textContext);
    if (typeof value === 'object') for (const entry of Object.entries(value ?? {}).flat()) this.readTexts(entry);
  }
}

/** A chart that prints or hashes all its values still has a meaning only for some. */
function atTop(uses: Uses): Uses {
  const goesThroughAll = [...uses].some(({ fields }) => fields.has(EACH));
  return new Set([...[...uses].map((use) => (use === WHOLE ? LOST : use)), ...(goesThroughAll ? [LOST] : [])]);
}

/** A key with a default counts as read: a chart may keep one for an older release, or for an anchor. */
function declare(value: Value, defaults: unknown): void {
  if (Array.isArray(defaults)) for (const entry of defaults) declare(value.at(EACH), entry);
  else if (isFields(defaults)) for (const [key, field] of Object.entries(defaults)) declare(value.at(key), field);
}

function declareSchema(value: Value, schema: unknown): void {
  const properties = isFields(schema) && isFields(schema.properties) ? schema.properties : {};
  for (const [key, inner] of Object.entries(properties)) declareSchema(value.at(key), inner);
}

function textIn(files: Files, name: string): string {
  return unlessRefused(() => decodeText(files.get(name) ?? Buffer.of(), name)) ?? '';
}

/** Helm says what is wrong with a file that cannot be read. */
export function dataIn(files: Files, name: string): Fields {
  return unlessRefused(() => parseValues(textIn(files, name), name)) ?? {};
}
