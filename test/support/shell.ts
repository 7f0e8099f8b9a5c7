/** The words that a line of shell passes to a command, up to the next pipe, redirection or comment. */
export function wordsAfter(command: string, line: string) {
  if (!line.includes(command)) throw new Error(`${line} does not call ${command}`);
  const words = line.slice(line.indexOf(command) + command.length).match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  const end = words.findIndex((word) => /^(\d?[<>]|[|&;#)])/.test(word));
  return (end < 0 ? words : words.slice(0, end)).map((word) => word.replace(/["']|\)+"?$/g, ''));
}
