import { type AST, RegExpParser } from '@eslint-community/regexpp';

/** What a text must hold if a pattern is to match in it, case aside. An empty `all` asks for nothing. */
export type Required = string | { all: Required[] } | { any: Required[] };

const NOTHING: Required = { all: [] };
/** Beyond this, a set of spellings is no longer multiplied out. */
const MAX_SPELLINGS = 16;

/** What is known of a part of a pattern: all the strings that it can match, or else just what they must hold. */
type Knowledge = { spellings: string[] } | { required: Required };

function asksNothing(required: Required): boolean {
  return required === '' || (typeof required === 'object' && 'all' in required && required.all.length === 0);
}

function anyOf(options: Required[]): Required {
  if (options.some(asksNothing)) return NOTHING;
  return options.length === 1 ? options[0] : { any: options };
}

function requiredBy(knowledge: Knowledge): Required {
  return 'required' in knowledge ? knowledge.required : anyOf(knowledge.spellings);
}

function ofAlternatives(alternatives: AST.Alternative[]): Knowledge {
  const parts = alternatives.map(({ elements }) => ofSequence(elements.map(ofElement)));
  const spellings = parts.every((part) => 'spellings' in part) ? parts.flatMap((part) => part.spellings) : undefined;
  return spellings && spellings.length <= MAX_SPELLINGS ? { spellings } : { required: anyOf(parts.map(requiredBy)) };
}

function ofSequence(parts: Knowledge[]): Knowledge {
  const finished: Required[] = [];
  let run = [''];
  for (const part of parts) {
    if ('spellings' in part && run.length * part.spellings.length <= MAX_SPELLINGS) {
      run = run.flatMap((before) => part.spellings.map((after) => before + after));
      continue;
    }
    finished.push(anyOf(run));
    if ('required' in part) finished.push(part.required);
    run = 'spellings' in part ? part.spellings : [''];
  }
  if (finished.length === 0) return { spellings: run };
  const all = [...finished, anyOf(run)].filter((required) => !asksNothing(required));
  return { required: all.length === 1 ? all[0] : { all } };
}

function ofElement(element: AST.Element): Knowledge {
  switch (element.type) {
    case 'Character':
      // Half of a surrogate pair has no bytes of its own to look for.
      if (element.value >= 0xd800 && element.value <= 0xdfff) return { required: NOTHING };
      return { spellings: [String.fromCodePoint(element.value)] };
    case 'Assertion':
      return { spellings: [''] };
    case 'Group':
    case 'CapturingGroup':
      return ofAlternatives(element.alternatives);
    case 'CharacterClass': {
      const members: AST.Node[] = element.elements;
      const isShortList =
        members.length > 0 && members.length <= 4 && members.every(({ type }) => type === 'Character');
      if (element.negate || !isShortList) return { required: NOTHING };
      const parts = (members as AST.Character[]).map(ofElement);
      return parts.every((part) => 'spellings' in part)
        ? { spellings: parts.flatMap((part) => part.spellings) }
        : { required: NOTHING };
    }
    case 'Quantifier': {
      const once = ofElement(element.element);
      if (element.min > 0) return element.max === 1 ? once : { required: requiredBy(once) };
      return element.max === 1 && 'spellings' in once ? { spellings: ['', ...once.spellings] } : { required: NOTHING };
    }
    default:
      return { required: NOTHING };
  }
}

/** Undefined for one that nests too deeply to be parsed here. */
export function parseRegex({ source, unicode }: RegExp): AST.Pattern | undefined {
  try {
    return new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  } catch {
    return undefined;
  }
}

export function requiredText(regex: RegExp): Required {
  const pattern = parseRegex(regex);
  return pattern ? requiredBy(ofAlternatives(pattern.alternatives)) : NOTHING;
}
