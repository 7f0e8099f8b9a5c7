// Takes the secrets out of values, so that they can be shown.
import { type Fields, fieldsAt, isFields, type Manifest, valueAt } from '../../base/manifest';
import { hasReference } from '../../synth/secrets/references';

const HIDDEN = '(hidden)';
const CREDENTIAL = '(credential)';

const SECRET_WORD = 'pass(?!ive|through)|pwd|secret|token|credential|(?:private|api|access|encryption|signing)[-_]?key';
const SECRET_KEY = new RegExp(SECRET_WORD, 'i');
/** These say where a secret is. */
const POINTER_KEY = /secret[-_]?(name|namespace|ref)s?$|^existing|pullsecrets?$/i;
const SECRET_FOLDER = /^(passwords?|credentials?|secrets?|tokens?|stringData)$/i;
const DOUBTFUL_KEY = /keys?$|keyring|auth|salt|seed|cookie|licen[cs]e|\bpin$/i;
const SECRET_IN_TEXT = new RegExp(
  `PRIVATE KEY|:[^\\s/:@]+@(?!sha\\d+:)|(?:${SECRET_WORD})[\\w-]{0,40}["']?\\s*[=:]\\s*\\S`,
  'i',
);
const RANDOM_LOOK = /^(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=]{16,}$/;
const SHORTEST_TRACEABLE = 4;

/** What rendering the chart shows about a text. */
export interface Evidence {
  isInSecret(text: string): boolean;
  /** It is in an object that is written in the clear anyway. */
  isPublic(text: string): boolean;
}

/** For a chart that does not render: any text might be meant for a Secret. */
export const NO_EVIDENCE: Evidence = { isInSecret: () => true, isPublic: () => false };

export function evidenceOf(manifests: readonly Manifest[]): Evidence {
  const textsIn = (value: unknown): string[] =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [String(value)];
  const secrets = manifests.filter(({ kind }) => kind === 'Secret');
  const secret = secrets.flatMap((one) => {
    const data = textsIn(fieldsAt(one, 'data') ?? {});
    return [...data, ...data.map((text) => Buffer.from(text, 'base64').toString()), ...textsIn(one.stringData ?? {})];
  });
  const open = manifests.flatMap((one) => textsIn(secrets.includes(one) ? one.metadata : one));
  // Templates indent what they insert.
  const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const finder = (texts: readonly string[]): ((text: string) => boolean) => {
    const all = texts.map(flat).join('\n');
    return (text) => all.includes(flat(text));
  };
  return { isInSecret: finder(secret), isPublic: finder(open) };
}

/** A value that a higher layer replaces is never rendered, so it is also hidden wherever `merged` hides one. */
export function redact(values: Fields, evidence: Evidence, merged?: Fields): Fields {
  const isSecret = (text: string, key: string, inSecretFolder: boolean): boolean => {
    if ((SECRET_KEY.test(key) && !POINTER_KEY.test(key)) || SECRET_IN_TEXT.test(text)) return true;
    if (text.length >= SHORTEST_TRACEABLE && evidence.isPublic(text)) return false;
    if (inSecretFolder || DOUBTFUL_KEY.test(key) || RANDOM_LOOK.test(text)) return true;
    return text.length >= SHORTEST_TRACEABLE && evidence.isInSecret(text);
  };
  const visit = (value: unknown, key: string, inSecretFolder: boolean, winner: unknown): unknown => {
    if (Array.isArray(value)) {
      return value.map((element, index) =>
        visit(element, key, inSecretFolder, Array.isArray(winner) ? winner[index] : winner),
      );
    }
    if (isFields(value)) return visitFields(value, inSecretFolder || SECRET_FOLDER.test(key), winner);
    if (value === '' || (typeof value !== 'string' && typeof value !== 'number')) return value;
    if (hasReference(String(value))) return CREDENTIAL;
    return winner === HIDDEN || winner === CREDENTIAL || isSecret(String(value), key, inSecretFolder) ? HIDDEN : value;
  };
  const visitFields = (fields: Fields, inSecretFolder: boolean, winner: unknown): Fields => {
    // A variable's value goes by its name, and a toleration's key is that of a taint.
    const nameOf = (key: string): string => {
      if (key === 'value' && typeof fields.name === 'string') return fields.name;
      return key === 'key' && 'operator' in fields ? '' : key;
    };
    return Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [
        key,
        visit(value, nameOf(key), inSecretFolder, valueAt(winner, key)),
      ]),
    );
  };
  return visitFields(values, false, merged);
}
