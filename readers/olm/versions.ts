// Versions and ranges as opm's Go library spells them. npm's ranges differ: `^1.0.0` and `>=1.0` are not valid here.

const NUMBER = '(?:0|[1-9]\\d*)';
const IDENTIFIER = `(?:${NUMBER}|\\d*[A-Za-z-][0-9A-Za-z-]*)`;
const VERSION = `${NUMBER}\\.${NUMBER}\\.${NUMBER}(?:-${IDENTIFIER}(?:\\.${IDENTIFIER})*)?(?:\\+[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*)?`;
const WHOLE_VERSION = new RegExp(`^${VERSION}$`);
const COMPARISON = new RegExp(`^(?:[<>=!]=?)?(?:${VERSION}|${NUMBER}\\.(?:${NUMBER}\\.x|x(?:\\.x)?))$`);

export function isVersion(text: unknown): text is string {
  return typeof text === 'string' && WHOLE_VERSION.test(text);
}

export function isRange(text: unknown): boolean {
  if (typeof text !== 'string') return false;
  const words = text.replace(/([<>=]) +/g, '$1').match(/[^ ]+/g) ?? [];
  const alternatives = words.join(' ').split(' || ');
  return alternatives.every((alternative) => alternative.split(' ').every((word) => COMPARISON.test(word)));
}
