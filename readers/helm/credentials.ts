// What a chart does with the credentials in its values.
import type { Part, Template } from '../../synth/secrets/template';
import { eachField, type Path } from './fields';
import type { Samples } from './samples';
import { CREDENTIAL, findStandIns, type Spellings, withoutPem } from './stand-ins';

export interface Use {
  readonly path: Path;
  /** Each credential in the field, with its escaping. Undefined if the field depends on one in any other way. */
  readonly copies?: readonly Part[];
}

/** The fields of one object that depend on a credential. */
export function usesIn(object: number, { contrast }: Samples, standIns: Spellings): Use[] {
  const uses: Use[] = [];
  if (!contrast) return uses;
  eachField([contrast.first[object]?.manifest, contrast.second[object]?.manifest], (path, [first, second]) => {
    if (first === second) return;
    if (typeof first !== 'string' || typeof second !== 'string') return void uses.push({ path });
    const plain = findStandIns(withoutPem(first), standIns);
    const escaped = findStandIns(withoutPem(second), contrast.spellings);
    const copies = copiesIn(escaped);
    if (shapeOf(plain) !== shapeOf(escaped)) uses.push({ path });
    else if (copies.length > 0) uses.push({ path, copies });
  });
  return uses;
}

/** The template with the escaping that was seen; undefined if a credential that went in does not come out. */
export function withEscapes(template: Template, copies: readonly Part[]): Template | undefined {
  if (shapeOf(copiesIn(template)) !== shapeOf(copies)) return undefined;
  const rest = copies.values();
  const escape = (part: Part): Part => {
    if (isCopy(part)) return rest.next().value ?? part;
    return typeof part === 'object' && 'of' in part ? { ...part, of: part.of.map(escape) } : part;
  };
  return template.map(escape);
}

function isCopy(part: Part): boolean {
  if (typeof part === 'string') return false;
  return 'of' in part
    ? part.encoding === 'url' || part.encoding === 'json'
    : 'value' in part && part.value === CREDENTIAL;
}

function copiesIn(template: Template): Part[] {
  return template.flatMap((part) =>
    isCopy(part) ? [part] : typeof part === 'object' && 'of' in part ? copiesIn(part.of) : [],
  );
}

/** Equal for two templates that differ only in escaping, and in where their text is cut. */
function shapeOf(template: Template): string {
  const shape = (part: Part): string => {
    if (typeof part === 'string') return part;
    if (!('of' in part)) return `\0${JSON.stringify(part)}`;
    return isCopy(part) ? shapeOf(part.of) : `\0(${shapeOf(part.of)}\0)`;
  };
  return template.map(shape).join('');
}
