/** Hides from the parser the macros that decorate declarations: exports, attributes, namespaces. No offset changes. */
import { eachHead, type Head, type Item } from './heads.ts';

/** Also as `__init` and `PyAPI_FUNC` are written. Only its place tells such a word from a name. */
const MACRO = /^(?:[A-Z][A-Z0-9_]{2,}|_+[A-Za-z]\w*|[A-Z]\w*_[A-Z]{4}[A-Z_]*)$/;
/** These hid the parameters from compilers that knew no prototypes: `int f OF((int a));` */
const AROUND_PARAMETERS = /^(?:OF|Z_ARG|_+P|_*PROTO|PARAMS|_ANSI_ARGS_)$/;
const SPECIFIER =
  /^(?:static|extern|inline|virtual|explicit|friend|typedef|mutable|register|const|volatile|constexpr|consteval|constinit|thread_local|_Thread_local|_Noreturn|_Atomic|_*restrict_*|__inline_*|typename|struct|class|union|enum|template\b.*)$/s;
const BUILT_IN = /^(?:void|bool|char|short|int|long|float|double|signed|unsigned|auto|__signed__|_Bool|_Complex)$/;
const RECORD = /^(?:class|struct|union|enum)$/;
/** The parser knows these, with their arguments. */
const ATTRIBUTE = /^(?:__attribute_*|__declspec|alignas|_Alignas)$/;
const TYPE_OF = /^(?:decltype|_*typeof_*|_Atomic)$/;
/** By its name, a macro that says something of a declaration, and is none itself. */
const DECORATION =
  /API|EXPORT|IMPORT|EXTERN|PUBLIC|VISIB|DEPRECAT|ATTR|INLINE|CONSTEXPR|NODISCARD|NO_?RETURN|UNUSED|MUST_USE|GUARDED|ACQUIRED|ALIGN|PACKED|^__[a-z]/;
const BRACKETING = /BEGIN|END|NAMESPACE|PUSH|POP|_HEAD$|^Q_(OBJECT|GADGET)/;
/** The parser takes this for a part of any declaration, so the declaration still begins where its macro does. */
const STAND_IN = 'const';

/** A word, with the arguments that follow it if it is a macro. */
interface Word extends Item {
  hasArguments?: boolean;
}

const isMacro = (item: Item | undefined): boolean =>
  item?.kind === 'word' && MACRO.test(item.text) && !SPECIFIER.test(item.text) && !BUILT_IN.test(item.text);

/** The words among the items. */
function wordsOf(items: Item[]): Word[] {
  return items.flatMap((item, at) => {
    const next = items[at + 1];
    if (item.kind !== 'word') return [];
    return next?.kind === 'group' && isMacro(item) ? { ...item, end: next.end, hasArguments: true } : item;
  });
}

class Hider {
  private readonly covers: [start: number, end: number, by: string][] = [];

  constructor(private readonly text: string) {}

  get result(): string {
    let [result, done] = ['', 0];
    for (const [start, end, by] of this.covers.sort((a, b) => a[0] - b[0])) {
      if (start < done) continue;
      result += this.text.slice(done, start) + by + this.text.slice(start + by.length, end).replace(/[^\r\n]/g, ' ');
      done = end;
    }
    return result + this.text.slice(done);
  }

  /** Returns whether the head opens a block of declarations. */
  visit({ items: all, end, conditions }: Head): boolean {
    if (end === ':') return this.inLabel(all);
    const items = this.withBareParameters(this.pastStatements(all, end));
    this.inConditions(conditions.filter(({ start }) => start > items[0]?.start));
    const namespace = items.findIndex(({ text }) => text === 'namespace');
    if (namespace >= 0 && end === '{') {
      this.hide(wordsOf(items.slice(namespace + 2)).filter(isMacro));
      return true;
    }
    if (items.at(-2)?.text === 'extern' && end === '{') return true;
    const cut = items.findIndex(({ text }, at) => /^[=:,]$/.test(text) && !isInOperator(items, at));
    const own = cut < 0 ? items : items.slice(0, cut);
    const parameters = own.findIndex((_item, at) => isParameterList(own, at));
    const record = own.findLastIndex(({ text }) => RECORD.test(text));
    const opensRecord = end === '{' && record >= 0 && parameters < 0 && (cut < 0 || items[cut].text === ':');
    if (opensRecord || (own[record]?.text === 'class' && own.slice(record).every(({ kind }) => kind === 'word')))
      return this.inRecord(own, record);
    if (own.some(({ text }) => /^(using|static_assert|return)$/.test(text))) return false;
    if (parameters >= 0) this.inFunction(own, parameters);
    else if (end !== '}') this.inVariable(own);
    return false;
  }

  private hide(items: Item[]): void {
    for (const { start, end } of items) this.covers.push([start, end, '']);
  }

  /** The parser takes no `#if` in the middle of a declaration. One with no other branch can simply go. */
  private inConditions(conditions: Item[]): void {
    const shape = conditions.map(({ text }) => /if|el|endif/.exec(text)?.[0]).join(' ');
    if (/^(if endif ?)+$/.test(shape)) this.hide(conditions);
  }

  private withBareParameters(items: Item[]): Item[] {
    const at = items.findIndex(
      ({ text }, place) => AROUND_PARAMETERS.test(text) && /^\(\s*\(/.test(items[place + 1]?.text),
    );
    if (at < 1) return items;
    const [macro, { start, end }] = items.slice(at);
    this.covers.push([macro.start, start + 1, ''], [end - 1, end, '']);
    return items.toSpliced(at, 1);
  }

  /** As in `Q_OBJECT public slots:`. */
  private inLabel(items: Item[]): boolean {
    const label = items.findLast(({ text }) => /^(public|protected|private)$/.test(text)) ?? (items.at(-1) as Item);
    this.hide(items.filter((item) => item !== label));
    if (/signals/i.test(label.text)) this.covers.push([label.start, label.end, 'public']);
    return false;
  }

  /** Hides the macros that stand for whole statements and have no semicolon. It gives what follows them. */
  private pastStatements(items: Item[], end: string): Item[] {
    for (let at = 0; ; ) {
      const next = at + (items[at + 1]?.kind === 'group' ? 2 : 1);
      const [macro, last, following] = [items[at], items[next - 1], items[next]];
      if (!isMacro(macro) || ATTRIBUTE.test(macro.text)) return items.slice(at);
      const gap = following && this.text.slice(last.end, following.start);
      const isStatement = following
        ? /^(template|namespace|using|typedef)\b/.test(following.text) ||
          /\n\s*[\n#]/.test(gap) ||
          (gap.includes('\n') &&
            (BRACKETING.test(macro.text) ||
              (last !== macro && !DECORATION.test(macro.text) && !isParameterList(items, next + 1))))
        : end === '}' || end === '';
      if (!isStatement) return items.slice(at);
      this.hide([{ ...macro, end: last.end }]);
      at = next;
    }
  }

  /** `class GEO_API Polygon final` */
  private inRecord(items: Item[], keyword: number): boolean {
    const words = wordsOf(items.slice(keyword + 1)).filter(({ text }) => text !== 'final');
    const plain = words.filter((word) => !word.hasArguments);
    const name = plain.findLast((word) => !isMacro(word)) ?? plain.at(-1);
    const others = [...wordsOf(items.slice(0, keyword)), ...words.filter((word) => word !== name)];
    this.hide(others.filter((word) => isMacro(word) && !ATTRIBUTE.test(word.text)));
    return items[keyword].text !== 'enum' && items[keyword - 1]?.text !== 'enum';
  }

  /** `API int WINAPI f(void) const LOCKS_EXCLUDED(mutex)` */
  private inFunction(items: Item[], parameters: number): void {
    const operator = items.findIndex(({ text }) => /\boperator$/.test(text));
    const name = operator < 0 ? parameters - 1 : operator;
    const hasNoType = /(^|::)~/.test(items[name].text) || items.some(({ text }) => text === 'explicit');
    this.beforeName(items.slice(0, name), { isFunction: true, hasNoType });
    const arrow = items.findIndex(({ text }, at) => at > parameters && text === '-');
    const after = items.slice(parameters + 1, arrow < 0 ? undefined : arrow);
    const isDecoration = (item: Item): boolean =>
      item.kind === 'group' || isMacro(item) || /^(const|noexcept|throw|override|final|asm|&)$/.test(item.text);
    // Otherwise they are the old way to declare parameters, or the next declaration.
    if (after.every(isDecoration)) this.hide(wordsOf(after).filter(isMacro));
  }

  /** `API int count GUARDED_BY(mutex)` */
  private inVariable(all: Item[]): void {
    const bounds = all.findIndex(({ text }, at) => text === '[' && at > 0 && all[at + 1]?.text !== '[');
    const items = bounds < 0 ? all : all.slice(0, bounds);
    if (bounds >= 0) this.hide(wordsOf(all.slice(all.findLastIndex(({ text }) => text === ']'))).filter(isMacro));
    const words = wordsOf(items).filter(({ text }) => !SPECIFIER.test(text));
    // What is left of `struct s { … } __packed;`.
    if (all.length <= 2 && words.length === 1 && /PACKED|^__(packed|aligned|_*cacheline)/.test(words[0].text)) {
      this.hide(words);
      return;
    }
    let name = words.findLastIndex((word) => !isMacro(word));
    const isAnnotated =
      name > 0 &&
      !BUILT_IN.test(words[name].text) &&
      words[name].end === (items[items.findIndex(({ start }) => start === words[name + 1]?.start) - 1]?.end ?? -1) &&
      (!isMacro(words[name - 1]) || words.slice(name + 1).every(({ text }) => DECORATION.test(text)));
    if (isAnnotated) this.hide(words.slice(name + 1));
    else name = words.length - 1;
    // In `int (*f)(void)`, the name is in a group.
    const group = items.findIndex(({ text }) => /^\(\s*[\w ]*[*&^]/.test(text));
    const before = group > 0 && items[group + 1]?.kind === 'group' ? items[group].start : words[name]?.start;
    this.beforeName(items.filter(({ start }) => start < before));
  }

  /** Leaves one type, and nothing else that is not a keyword. */
  private beforeName(items: Item[], { isFunction = false, hasNoType = false } = {}): void {
    const words = wordsOf(items).filter(({ text }) => !SPECIFIER.test(text) && !ATTRIBUTE.test(text));
    // Beside a type of the language's own, as in `void notrace f()`, any other word is a macro.
    const onOneLine = !this.text.slice(items[0]?.start, items.at(-1)?.end ?? 0).includes('\n');
    const isTyped = isFunction && onOneLine && words.some(({ text }) => BUILT_IN.test(text));
    const macros = words.filter((word) =>
      isTyped ? !BUILT_IN.test(word.text) : isMacro(word) && !TYPE_OF.test(word.text),
    );
    const isTypeAMacro = !hasNoType && macros.length === words.length;
    const type = isTypeAMacro ? (macros.findLast(({ text }) => !DECORATION.test(text)) ?? macros.at(-1)) : undefined;
    const lead = macros.find((macro) => macro !== type && macro.start === items[0].start);
    const rest = macros.filter((macro) => macro !== type && macro !== lead);
    this.hide(rest);
    if (type?.hasArguments) this.hide([{ ...type, start: type.start + type.text.length }]);
    if (!lead) return;
    if (lead.text.length >= STAND_IN.length) this.covers.push([lead.start, lead.end, STAND_IN]);
    // There is no keyword that is short enough, so the macro plays the type.
    else this.hide(items.slice(1).filter(({ kind, text }) => kind !== 'other' && text !== 'extern'));
  }
}

function isInOperator(items: Item[], at: number): boolean {
  const before = items.slice(Math.max(0, at - 3), at);
  return /\boperator$/.test(before.findLast(({ kind }) => kind !== 'other')?.text ?? '');
}

/** Whether the item is a function's parameters, and not a macro's arguments. */
function isParameterList(items: Item[], at: number): boolean {
  const [name, group, next] = [items[at - 1], items[at], items[at + 1]];
  if (group?.kind !== 'group' || !name) return false;
  if (isInOperator(items, at)) return !(name.kind === 'word' && next?.kind === 'group');
  if (name.text === '()') return isInOperator(items, at - 1);
  if (name.kind !== 'word' || next?.kind === 'group') return false;
  if (ATTRIBUTE.test(name.text) || TYPE_OF.test(name.text) || BUILT_IN.test(name.text)) return false;
  if (!isMacro(name)) return true;
  const types = items.slice(0, at - 1).filter(({ kind, text }) => kind === 'word' && !SPECIFIER.test(text));
  const isOwnName = (item: Item): boolean =>
    item.kind === 'word' && !isMacro(item) && !/^(const|noexcept|throw|override)$/.test(item.text);
  if (types.length === 0 || items.slice(at + 1).some(isOwnName)) return false;
  // After a type and a name, it annotates a variable.
  const isAfterName = types.length > 1 && isOwnName(items[at - 2]) && !BUILT_IN.test(items[at - 2].text);
  return !(items[at - 2].text === ']' || (isAfterName && (!isMacro(types.at(-2)) || /GUARDED/.test(name.text))));
}

export function withoutDecoratingMacros(text: string): string {
  const hider = new Hider(text);
  eachHead(text, (head) => hider.visit(head));
  return hider.result;
}
