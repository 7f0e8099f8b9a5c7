/** Go's syntax that JavaScript would accept with another meaning. */
const FOREIGN = /\[:\^?[a-z]+:\]|\\[QECa]|\[\^?\]|\(\?[-i]*[ms]/;
const CLASSES: Readonly<Record<string, string>> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\x00-\\x7f',
  blank: '\\t ',
  cntrl: '\\x00-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@\\[-`\\{-~',
  space: ' \\t-\\r',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};

/** It ends in a range, so that a dash after it starts none. */
const SPACES = ' \\t\\n\\f-\\r';

const patterns = new Map<string, RegExp | undefined>();

/** A CRD's pattern, to be tried on `text`; undefined if it cannot be said in JavaScript, and so goes unchecked. */
export function patternOf(source: string, text = ''): RegExp | undefined {
  if (!patterns.has(source)) patterns.set(source, translate(source));
  const pattern = patterns.get(source);
  return pattern?.unicode === false && /[\ud800-\udbff]/.test(text) ? undefined : pattern;
}

function translate(source: string): RegExp | undefined {
  const [, start = '', flags = '', rest = source] = /^(\^?)\(\?([ims]+)\)(.*)$/s.exec(source) ?? [];
  let inClass = false;
  const body = (start.replace('^', '\\A') + rest)
    .replaceAll('(?P<', '(?<')
    .replace(/\[:([a-z]+):\]/g, (whole, name: string) => (Object.hasOwn(CLASSES, name) ? CLASSES[name]! : whole))
    .replace(/\\(?:[pP][A-Z]|x\{|.)|[[\].^$]/gs, (escape) => {
      if (escape === '[' || escape === ']') inClass = escape === '[';
      // To Go, only '\n' ends a line, and all white space is ASCII.
      if (escape === '.' && !inClass && !flags.includes('s')) return '[^\\n]';
      if (escape === '^' && !inClass && flags.includes('m')) return '(?<![^\\n])';
      if (escape === '$' && !inClass && flags.includes('m')) return '(?![^\\n])';
      if (escape === '\\s') return inClass ? SPACES : `[${SPACES}]`;
      if (escape === '\\S') return inClass ? '\\S\\v\\x80-\\uffff' : `[^${SPACES}]`;
      // The Unicode mode refuses the needless escapes that Go allows.
      if (/^\\[ -/:-@[-`{-~]/.test(escape)) return `\\x${escape.charCodeAt(1).toString(16)}`;
      if (/^\\[pP][A-Z]/.test(escape)) return `${escape.slice(0, 2)}{${escape[2]}}`;
      return escape === '\\A' ? '^' : escape === '\\z' ? '$' : escape === '\\x{' ? '\\u{' : escape;
    });
  if (FOREIGN.test(body)) return undefined;
  // Only the Unicode mode knows \p, but it refuses a bare brace and the like.
  for (const mode of /\\[pu]\{/i.test(body) ? ['u'] : ['u', '']) {
    try {
      return new RegExp(body, flags.replace('m', '') + mode);
    } catch {
      continue;
    }
  }
  return undefined;
}
