/** Go's syntax that JavaScript would accept with another meaning. */
const FOREIGN = /\[:\^?[a-z]+:\]|\\[QEC]|\\[pP][A-Z]|\\x\{|\[\^?\]/;

const patterns = new Map<string, RegExp | undefined>();

/** A CRD's pattern; undefined if it cannot be said in JavaScript, and so goes unchecked. */
export function patternOf(source: string): RegExp | undefined {
  if (!patterns.has(source)) patterns.set(source, translate(source));
  return patterns.get(source);
}

function translate(source: string): RegExp | undefined {
  const [, start = '', flags = '', rest = source] = /^(\^?)\(\?([ims]+)\)(.*)$/s.exec(source) ?? [];
  if (FOREIGN.test(rest)) return undefined;
  const body = (start + rest)
    .replaceAll('(?P<', '(?<')
    .replace(/\\./gs, (escape) => (escape === '\\A' ? '^' : escape === '\\z' ? '$' : escape));
  // Only the Unicode mode knows \p, but it refuses the needless escapes that Go allows.
  for (const mode of /\\p\{/i.test(body) ? ['u'] : ['u', '']) {
    try {
      return new RegExp(body, flags + mode);
    } catch {
      continue;
    }
  }
  return undefined;
}
