import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { didYouMean } from '../../base/text.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import type { SanitizerRule } from '../schema.ts';

type Change = (text: string) => string;

/** For each name under `usePatterns`: what it finds, and the word in its mark. */
const KNOWN_SECRETS: Record<string, [RegExp, string]> = {
  'credit-card': [/\b\d{4}(?:[ -]?\d{4}){3}\b|\b3[47]\d\d[ -]?\d{6}[ -]?\d{5}\b/g, 'CREDIT_CARD'],
  email: [/[\w.%+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}/gi, 'EMAIL'],
  'api-key': [/[\w-]{32,}/g, 'API_KEY'],
  'ip-address': [/\b\d{1,3}(?:\.\d{1,3}){3}\b/g, 'IP_ADDRESS'],
  jwt: [/\beyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/g, 'JWT_TOKEN'],
  'phone-number': [/(?<!\w)(?:\+\d{1,3}[ .-]?)?(?:\(\d{3}\)|\d{3})[ .-]?\d{3}[ .-]?\d{4}\b/g, 'PHONE_NUMBER'],
  'password-field': [
    /(?:password|passwd|pwd|secret)["']?[ \t]*(?:=>|[:=])[ \t]*(?:"[^"\n]*"|'[^'\n]*'|[^\s"'=]\S*)/gi,
    'PASSWORD',
  ],
  url: [/https?:\/\/[^\s"'`<>]+/gi, 'URL'],
  'social-security': [/\b\d{3}-\d\d-\d{4}\b/g, 'SSN'],
  'aws-key': [/\bA[KS]IA[A-Z\d]{16}\b/g, 'AWS_KEY'],
  // The whole block, and to the end of the text if it is cut short.
  'private-key': [/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|$)/gs, 'PRIVATE_KEY'],
  'database-conn': [
    /\b(?:jdbc:\w+|mongodb(?:\+srv)?|postgres(?:ql)?|mysql|rediss?):(?:\/\/|thin:)[^\s"']+/gi,
    'DATABASE_CONNECTION',
  ],
};

function knownSecret(name: string): Change {
  const key = name.trim().toLowerCase();
  if (!Object.hasOwn(KNOWN_SECRETS, key)) {
    throw new UserError(`usePatterns has no "${name}".${didYouMean(key, Object.keys(KNOWN_SECRETS))}`);
  }
  const [regex, word] = KNOWN_SECRETS[key];
  return (text) => text.replace(regex, `[${word}_REMOVED]`);
}

function ownPattern([pattern, replacement]: [string, string]): Change {
  const regex = delimitedRegex(pattern, 'g');
  if (!regex) throw new UserError(`The pattern ${pattern} needs delimiters, as in /${pattern}/.`);
  // PHP writes a group as `$1`, `${1}` or `\1`, and the whole match as group 0.
  const template = replacement.replace(/[$\\](\d\d?)|\$\{(\d\d?)\}|\$/g, (_, plain, braced) => {
    const group: string | undefined = plain ?? braced;
    return group === undefined ? '$$' : Number(group) === 0 ? '$&' : `$${group.padStart(2, '0')}`;
  });
  return (text) => text.replace(regex, template);
}

function keywordChange(rule: Extract<SanitizerRule, { type: 'keyword' }>): Change {
  const longestFirst = rule.keywords.toSorted((a, b) => b.length - a.length);
  const regex = new RegExp(longestFirst.map(escapeRegExp).join('|'), rule.caseSensitive ? 'gu' : 'giu');
  if (!rule.removeLines) return (text) => text.replace(regex, () => rule.replacement);
  return (text) => text.replace(/[^\r\n]+/g, (line) => (line.search(regex) < 0 ? line : rule.replacement));
}

function commentChange(rule: Extract<SanitizerRule, { type: 'comment' }>): Change {
  const comment = (words: string, indent = ''): string => words.trimEnd().replace(/^/gm, `${indent}// `);
  const before = (text: string, declaration: RegExp, words: string): string =>
    words ? text.replace(declaration, (line, indent) => `${comment(words, indent)}\n${line}`) : text;
  return (original) => {
    const { fileHeaderComment, frequency, randomComments } = rule;
    let text = before(original, /^([ \t]*)(?:[a-z]+ ){0,4}(?:class|interface|trait|enum) \w/gm, rule.classComment);
    text = before(text, /^([ \t]*)(?:[a-z]+ ){0,4}function &?\w/gm, rule.methodComment);
    if (frequency >= 1 && randomComments.length > 0) {
      // Taken in turn, so that an unchanged source gives an unchanged document.
      const noted = (line: string, at: number): string =>
        (at + 1) % frequency === 0
          ? `${line}\n${comment(randomComments[Math.floor(at / frequency) % randomComments.length])}`
          : line;
      text = text.split('\n').map(noted).join('\n');
    }
    return fileHeaderComment ? `${comment(fileHeaderComment)}\n\n${text}` : text;
  };
}

/** Throws if a rule is faulty. */
export function compileSanitizer(rules: SanitizerRule[]): Change {
  const changes = rules.flatMap((rule) => {
    if (rule.type === 'keyword') return keywordChange(rule);
    if (rule.type === 'comment') return commentChange(rule);
    return [...Object.entries(rule.patterns).map(ownPattern), ...rule.usePatterns.map(knownSecret)];
  });
  return (text) => changes.reduce((changed, change) => change(changed), text);
}
