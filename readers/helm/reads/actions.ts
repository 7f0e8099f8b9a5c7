const TOKEN =
  /\s*(?:(-?\}\})|\/\*[^]*?\*\/|("(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\])'|:=|[=|(,]|\)[.\w]*|(?:if|with|range)(?=\.)|[^\s=|(),:"`'}]+))/y;

/** The words of each `{{ ... }}` of a Go template. One that is malformed is passed over. */
export function* actionsOf(template: string): Generator<string[]> {
  const token = new RegExp(TOKEN);
  for (let start = template.indexOf('{{'); start >= 0;) {
    const words: string[] = [];
    let end = (token.lastIndex = start + (/^\{\{-\s/.test(template.slice(start, start + 4)) ? 3 : 2));
    let match: RegExpExecArray | null;
    while ((match = token.exec(template))) {
      end = token.lastIndex;
      if (match[1]) break;
      if (match[2]) words.push(match[2]);
    }
    if (match && words.length > 0) yield words;
    start = template.indexOf('{{', end);
  }
}
