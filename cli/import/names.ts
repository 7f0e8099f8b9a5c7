import { slug } from '../../base/names';

const RESERVED = (
  'arguments await break case catch class const continue debugger default delete do else enum eval export exports ' +
  'extends false finally for function if implements import in instanceof interface let module new null package ' +
  'private protected public require return static super switch this throw true try typeof undefined var void ' +
  'while with yield cluster given ingress seconds assumeApis assumeExists'
).split(' ');

/** Gives out names that differ from each other. */
export class Names {
  private readonly taken: Set<string>;

  constructor(taken: Iterable<string> = []) {
    this.taken = new Set(taken);
  }

  static forVariables(): Names {
    return new Names(RESERVED);
  }

  has(name: string): boolean {
    return this.taken.has(name);
  }

  reserve(name: string): void {
    this.taken.add(name);
  }

  /** A construct's id: the first choice that is free, or else the last with a number. */
  id(...choices: readonly string[]): string {
    return this.free(
      choices.map((choice) => slug(choice, 56)),
      '-',
    );
  }

  /** A variable in camel case. */
  variable(...choices: readonly string[]): string {
    const camel = (text: string): string =>
      slug(text.replace(/(?<=[a-z])[A-Z]/g, '-$&'))
        .replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())
        .replace(/^\d/, '_$&');
    return this.free(choices.map(camel), '');
  }

  private free(choices: readonly string[], separator: string): string {
    let name = choices.find((choice) => !this.taken.has(choice));
    for (let count = 2; name === undefined || this.taken.has(name); count++)
      name = `${choices.at(-1)}${separator}${count}`;
    this.taken.add(name);
    return name;
  }
}
