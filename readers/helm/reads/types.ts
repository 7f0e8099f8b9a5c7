// A TypeScript type for a chart's values.
import { type Fields, isFields } from '../../../base/manifest';
import { compareText } from '../../../base/names';
import type { Chart } from '../chart';
import { mergeValues } from '../values';
import { type Part, Reads } from './chart';
import { asksFor, COMPUTED, EACH, LOST, namesIn, type Uses, WHOLE } from './flow';

const LONGEST_COMMENT = 600;

interface Place {
  readonly uses: Uses;
  readonly indent: string;
  /** The comments of the `values.yaml` that has it, and its path there. */
  readonly comments: ReadonlyMap<string, string>;
  readonly path: string;
}

/** A map is closed where the chart can read no other key, so that the compiler finds a misspelt one. */
export function valuesTypeOf(chart: Chart): string {
  const reads = new Reads(chart);
  const mapType = (defaults: Fields, { uses, indent, comments, path }: Place, part?: Part): string => {
    const inner = `${indent}  `;
    const members = namesIn(uses)
      .sort(compareText)
      .map((key) => {
        const subchart = part?.subcharts.get(key);
        const given = Object.hasOwn(defaults, key) ? defaults[key] : undefined;
        const place = {
          uses: reads.below(uses, key, subchart !== undefined),
          indent: inner,
          comments,
          path: `${path}/${key}`,
        };
        const type = subchart
          ? mapType(
              mergeValues(subchart.defaults, isFields(given) ? given : {}),
              { ...place, comments: commentsIn(subchart.text), path: '' },
              subchart,
            )
          : typeOf(given, place);
        const name = /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
        return `${documentation(comments.get(place.path), given, inner)}${inner}${name}?: ${type}${type === 'unknown' ? '' : ' | null'};\n`;
      });
    const isOpen = uses.has(WHOLE) || (!part && (uses.has(LOST) || asksFor(uses, EACH) || asksFor(uses, COMPUTED)));
    return `{\n${members.join('')}${isOpen ? `${inner}[key: string]: unknown;\n` : ''}${indent}}`;
  };
  // An empty default says little: many charts take a map, a list or a template there.
  const typeOf = (given: unknown, place: Place): string => {
    if (isFields(given) && Object.keys(given).length > 0) return mapType(given, place);
    if (typeof given === 'boolean') return 'boolean';
    if (typeof given === 'string' && /^(true|false|yes|no|on|off)$/i.test(given)) return 'string | number | boolean';
    return typeof given === 'number' || (typeof given === 'string' && /^[^\n{]+$/.test(given))
      ? 'string | number'
      : 'unknown';
  };
  const { root } = reads;
  const top = (): Place => ({ uses: reads.top(), indent: '', comments: commentsIn(root.text), path: '' });
  return `export type Values = ${reads.flow.settle(() => mapType(root.defaults, top(), root))};\n`;
}

function documentation(comment: string | undefined, given: unknown, indent: string): string {
  const shown = given != null && typeof given !== 'object' && String(given as string).length <= 80;
  const lines = [
    ...(comment?.slice(-LONGEST_COMMENT).split('\n') ?? []),
    ...(shown ? [`@default ${JSON.stringify(given)}`] : []),
  ];
  const text = lines.map((line) => `${indent} * ${line.replaceAll('*/', '*\\/')}`.trimEnd()).join('\n');
  return lines.length > 0 ? `${indent}/**\n${text}\n${indent} */\n` : '';
}

/** The comment right above each key, by the key's path. */
function commentsIn(yaml: string): Map<string, string> {
  const comments = new Map<string, string>();
  const outer: { indent: number; key: string }[] = [];
  let pending: string[] = [];
  for (const line of yaml.split(/\r?\n/)) {
    const [, comment] = /^\s*#+ ?(?:-- |@param \S+ )?(.*)/.exec(line) ?? [];
    const [, { length: indent } = '', key] = /^( *)["']?([\w./-]+)["']?:(?: |$)/.exec(line) ?? [];
    if (key) {
      while (outer.length > 0 && outer.at(-1)!.indent >= indent) outer.pop();
      outer.push({ indent, key });
      const text = pending.join('\n').trim();
      if (text) comments.set(outer.map((step) => `/${step.key}`).join(''), text);
    }
    if (comment === undefined) pending = [];
    else pending.push(comment);
  }
  return comments;
}
