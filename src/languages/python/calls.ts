/** The shape of a call, and the calls that a declaration allows. */
import type { Node } from 'web-tree-sitter';
import { childrenOf, field } from '../common/grammar.ts';
import type { Call, NameUse, Signature } from '../common/late-binding.ts';

const KEEPS_SIGNATURE = /\b(staticmethod|classmethod|abstractmethod|overload|override|final)$/;
const PLAIN_VALUES = /^(string|integer|float|true|false|list|set|dictionary|tuple)$/;

export function callOf(call: Node): Call {
  const list = field(call, 'arguments');
  const all = list?.type === 'argument_list' ? childrenOf(list) : [call];
  const ofType = (type: string): Node[] => all.filter((one) => one.type === type);
  const [keywords, lists, maps] = ['keyword_argument', 'list_splat', 'dictionary_splat'].map(ofType);
  // In `base.method(self)`, it may be the receiver.
  const passesSelf = all[0]?.text === 'self';
  return {
    positional: all.length - keywords.length - lists.length - maps.length - Number(passesSelf),
    keywords: keywords.map((one) => field(one, 'name')?.text ?? ''),
    spreads: [
      ...(lists.length > 0 || passesSelf ? (['list'] as const) : []),
      ...(maps.length > 0 ? (['map'] as const) : []),
    ],
  };
}

function signatureOf(definition: Node, hasReceiver: boolean): Signature {
  const signature = { required: 0, positional: 0, keywords: [] as string[] };
  let [isPositional, takesAnyKeyword] = [true, false];
  const parameters = childrenOf(field(definition, 'parameters'));
  for (const one of parameters.slice(Number(hasReceiver && !parameters[0]?.text.startsWith('*')))) {
    const { type, text } = one.type.includes('parameter') ? (one.firstNamedChild ?? one) : one;
    if (type === 'dictionary_splat_pattern') takesAnyKeyword = true;
    if (type === 'list_splat_pattern') signature.positional = Number.POSITIVE_INFINITY;
    if (type === 'list_splat_pattern' || type === 'keyword_separator') isPositional = false;
    if (type !== 'identifier') continue;
    signature.keywords.push(text);
    signature.positional += Number(isPositional);
    signature.required += Number(!one.type.includes('default'));
  }
  return takesAnyKeyword ? { ...signature, keywords: undefined } : signature;
}

/** An annotation names a callable by many names, so only the plainest types count as none. */
function isPlainType(type: Node | null): boolean {
  return /^(?:(?:str|bytes|int|float|bool|None|(?:list|dict|set|tuple)(?:\[.*\])?|\w*IO(?:\[.*\])?)(?: \| |$))+$/.test(
    type?.text ?? '',
  );
}

/** `declaration` is a definition or an assignment. */
export function takenBy(declaration: Node, isInClass: boolean): NameUse['takes'] {
  if (declaration.type === 'assignment')
    return isPlainType(field(declaration, 'type')) || PLAIN_VALUES.test(field(declaration, 'right')?.type ?? '')
      ? false
      : undefined;
  if (declaration.type !== 'function_definition') return undefined;
  const decorators = childrenOf(declaration.parent, 'decorator').map(({ text }) => text);
  if (decorators.some((text) => text.endsWith('property')))
    return isPlainType(field(declaration, 'return_type')) ? false : undefined;
  if (!decorators.every((text) => KEEPS_SIGNATURE.test(text))) return undefined;
  return signatureOf(declaration, isInClass && !decorators.includes('@staticmethod'));
}
