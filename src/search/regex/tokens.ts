const TOKEN = /\[(?:\[:\w+:\]|\\.|[^\\\]])*\]|\\[pPuxb]\{[^}]*\}|\\k<\w+>|\\.|\(\?|./gsu;

/** A pattern's escapes, whole classes and single characters. Unlike a parser, this takes any dialect. */
export function tokensOf(pattern: string): string[] {
  return pattern.match(TOKEN) ?? [];
}
