/** The modifiers that need syntax: `signatures`, and CTX's two for PHP. */

import { type Abridgement, abridged } from '../../code/syntax/signatures.ts';
import { syntaxTask } from '../../code/syntax/tasks.ts';
import { type Declaration, isFunction } from '../../languages/common/model.ts';
import { languageOf } from '../../languages/registry.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import type { PhpFilter } from '../schema.ts';

export type Abridger = { name: 'signatures' | 'php-signature' } | { name: 'php-content-filter'; filter: PhpFilter };

function visibilityOf({ signature }: Declaration): string {
  return /^[a-z ]*?\b(private|protected)\b/.exec(signature)?.[1] ?? 'public';
}

function phpAbridgement(filter: PhpFilter): Abridgement {
  const rulesFor = (declaration: Declaration) => {
    if (isFunction(declaration)) {
      return declaration.kind === 'function'
        ? undefined
        : ([
            filter.method_visibility,
            filter.include_methods,
            filter.exclude_methods,
            filter.include_methods_pattern,
            filter.exclude_methods_pattern,
          ] as const);
    }
    if (declaration.kind === 'property') {
      return [
        filter.property_visibility,
        filter.include_properties,
        filter.exclude_properties,
        filter.include_properties_pattern,
        filter.exclude_properties_pattern,
      ] as const;
    }
    return declaration.kind === 'field'
      ? ([filter.constant_visibility, filter.include_constants, filter.exclude_constants] as const)
      : undefined;
  };
  return {
    body: filter.keep_method_bodies ? undefined : filter.method_body_placeholder,
    dropsDocs: !filter.keep_doc_comments,
    dropsAttributes: !filter.keep_attributes,
    drops(declaration) {
      const rules = rulesFor(declaration);
      if (!rules) return false;
      const [visibilities, included, excluded, includedLike, excludedLike] = rules;
      const { name } = declaration;
      const isLike = (pattern = ''): boolean =>
        pattern !== '' && (delimitedRegex(pattern) ?? new RegExp(pattern)).test(name);
      const isIncluded = (included.length === 0 && !includedLike) || included.includes(name) || isLike(includedLike);
      return (
        !visibilities.includes(visibilityOf(declaration)) ||
        !isIncluded ||
        excluded.includes(name) ||
        isLike(excludedLike)
      );
    },
  };
}

/** A modifier that is named after a language leaves a text in any other as it is. */
export async function abridge(abridger: Abridger, path: string, text: string): Promise<string> {
  const language = languageOf(path, text)?.id;
  if (!language || (abridger.name !== 'signatures' && !abridger.name.startsWith(`${language}-`))) return text;
  const drops =
    abridger.name === 'php-signature'
      ? (declaration: Declaration) => visibilityOf(declaration) === 'private'
      : undefined;
  const options =
    abridger.name === 'php-content-filter' ? phpAbridgement(abridger.filter) : { body: '/* ... */', drops };
  return abridged(text, await syntaxTask.run({ language, text }), options);
}
