import { headOf, type ImpactRules, isPlainMethod } from '../common/impact.ts';
import { isFunction, isProse } from '../common/model.ts';
import type { ParsedFile } from '../common/modules.ts';
import type { Declared } from '../common/source.ts';

/** The matches in the code of its body. */
function inBody({ file, syntax, declaration: { body } }: Declared, pattern: RegExp): RegExpExecArray[] {
  return body
    ? [...file.text.slice(...body).matchAll(pattern)].filter(({ index }) => !isProse(syntax, body[0] + index))
    : [];
}

function listedBy({ text, syntax }: ParsedFile): string {
  return syntax.declarations.flatMap(({ name, whole }) => (name === '__all__' ? text.slice(...whole) : [])).join();
}

export const impact: ImpactRules = {
  statesItsType(part) {
    const { file, declaration } = part;
    if (!isFunction(declaration))
      return (
        /^\s*:(?!\s*(?:Final|\S*TypeAlias)\s*=)/.test(
          file.text.slice(declaration.at + declaration.name.length, declaration.body?.[0]),
        ) && declaration.kind !== 'class'
      );
    return headOf(part).includes('->') || inBody(part, /\b(?:return[ \t]+[^\s#]|yield\b|raise\b)/g).length === 0;
  },
  // A field is named by all that use it, but in a class that takes its fields as arguments.
  shapesItsType: (member) =>
    isFunction(member.declaration)
      ? !isPlainMethod(member) ||
        /abstract/.test(member.file.text.slice(member.declaration.whole[0], member.declaration.head))
      : !member.file.text.startsWith('self.', member.declaration.head),
  membersSetBy: (part) =>
    inBody(part, /(?<=\b(?:self|cls)\.)\w+(?=\s*=(?!=))/g).map(({ 0: name, index }) => ({
      name,
      at: (part.declaration.body?.[0] ?? 0) + index,
    })),
  widerEffect: (before, after) => (listedBy(before) === listedBy(after) ? undefined : 'module'),
  needsImport: () => true,
  // An annotation may be a string.
  hasTypesInProse: ({ declaration: { head, body, whole } }, offset) =>
    head <= offset && offset < (body?.[0] ?? whole[1]),
  dependsOnlyByImport: true,
  passesImportsOn: true,
  unknownIsSilent: true,
};
