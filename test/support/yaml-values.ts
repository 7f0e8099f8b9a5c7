import fc from 'fast-check';

const PIECES = [
  ...'y n on off yes null true ~ << = 0 1 8 0x 0o 0b e E _ . - + : # & * ! | > % @ ` , [ ] { } ? / a Z Mi m s'.split(
    ' ',
  ),
  ...'--- ... .inf .nan 2020-01-01 " \' \\ ${A} é 😀'.split(' '),
  ' ',
  '  ',
  '\n',
  '\n',
  '\n\n',
  '\r\n',
  '\t',
  '\u0085',
  '\u2028',
  '\u00a0',
  '\ufeff',
  '\u0001',
  '\u007f',
];

/** Text made of the pieces that YAML readers give a meaning to. */
export const trickyText = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(trickyText, trickyText, trickyText, fc.integer(), fc.constantFrom(true, false, null, 0.5, -1.25e-7)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(trickyText, tie('value'), { maxKeys: 3 }),
  ),
}));

export const trickyDocument = fc.dictionary(trickyText, value, { minKeys: 1, maxKeys: 4 });
