/** Cuts C and C++ into the heads of declarations, by brackets alone, since macros keep the parser from doing so. */

export interface Item {
  /** A word takes in its qualifiers and template arguments, as `a::b<c>` does. */
  kind: 'word' | 'group' | 'other';
  text: string;
  start: number;
  end: number;
}

export interface Head {
  items: Item[];
  /** One of `;{}`, or `:` after a label of access, or nothing at the end of the text. */
  end: string;
  /** The lines of `#if`, `#else` and `#endif` before and among the items. */
  conditions: Item[];
}

const PROSE = String.raw`/\*[^]*?\*/|//.*|R"(\w*)\([^]*?\)\1"|"(?:\\[^]|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'`;
const DIRECTIVE = String.raw`#(?<=^[ \t]*#)(?:/\*[^]*?\*/|\\\r?\n|.)*`;
const TOKEN = new RegExp(String.raw`${PROSE}|${DIRECTIVE}|(?:::)?~?\w+(?:::~?\w+)*|\S`, 'gm');
const BRACKET = new RegExp(`${PROSE}|${DIRECTIVE}|[(){}]`, 'gm');
const TEMPLATE_ARGUMENTS = /\s*<(?:[^<>;{}]|<(?:[^<>;{}]|<(?:[^<>;{}]|<[^<>;{}]*>)*>)*>)*>(?:::~?\w+)*/y;
const ACCESS = /^(public|protected|private|signals|Q_SIGNALS)$/;

/** Where the bracket before `from` is closed. Of the branches of an `#if`, each starts from the same depth. */
function endOfBrackets(text: string, from: number): number {
  const atIf: number[] = [];
  let depth = 1;
  BRACKET.lastIndex = from;
  for (let found = BRACKET.exec(text); found; found = BRACKET.exec(text)) {
    const [token] = found;
    if (token === '(' || token === '{') depth++;
    else if ((token === ')' || token === '}') && --depth === 0) return BRACKET.lastIndex;
    else if (token[0] !== '#') continue;
    else if (/^#\s*if/.test(token)) atIf.push(depth);
    else if (/^#\s*el/.test(token)) depth = atIf.at(-1) ?? depth;
    else if (/^#\s*endif/.test(token)) atIf.pop();
  }
  return text.length;
}

/** `holdsDeclarations` is shown each head, and says of one that ends in a brace whether to look inside. */
export function eachHead(text: string, holdsDeclarations: (head: Head) => boolean): void {
  let [items, conditions]: Item[][] = [[], []];
  TOKEN.lastIndex = 0;
  for (let found = TOKEN.exec(text); found; found = TOKEN.exec(text)) {
    const { 0: token, index: start } = found;
    if (/^#\s*(if|el|endif)/.test(token)) conditions.push({ kind: 'other', text: token, start, end: TOKEN.lastIndex });
    if (/^(#|\/[/*])/.test(token)) continue;
    const isLabel = token === ':' && items.slice(-2).some((item) => ACCESS.test(item.text));
    if (isLabel || token === ';' || token === '{' || token === '}') {
      const isEntered = holdsDeclarations({ items, end: token, conditions });
      if (token === '{' && !isEntered) TOKEN.lastIndex = endOfBrackets(text, TOKEN.lastIndex);
      [items, conditions] = [[], []];
      continue;
    }
    const kind = token === '(' ? 'group' : /^(::)?~?[A-Za-z_][\w:~]*$/.test(token) ? 'word' : 'other';
    if (kind === 'group') TOKEN.lastIndex = endOfBrackets(text, TOKEN.lastIndex);
    TEMPLATE_ARGUMENTS.lastIndex = TOKEN.lastIndex;
    if (kind === 'word' && !token.endsWith('operator') && TEMPLATE_ARGUMENTS.test(text))
      TOKEN.lastIndex = TEMPLATE_ARGUMENTS.lastIndex;
    const end = TOKEN.lastIndex;
    items.push({ kind, text: text.slice(start, end), start, end });
  }
  holdsDeclarations({ items, end: '', conditions });
}
