const NON_ASCII = /[^\0-\x7f]/;
/** Only the marks of Latin, Greek and Cyrillic: in other scripts a mark makes another letter. */
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters whose stroke is not a separate mark in Unicode. */
const STROKED: Record<string, string> = { ø: 'o', Ø: 'O', ł: 'l', Ł: 'L', đ: 'd', Đ: 'D' };
/** Lower-case letters that have a second lower-case form. */
const VARIANTS: Record<string, string> = { ς: 'σ', ſ: 's', µ: 'μ' };

export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

export function withoutAccents(text: string): string {
  const bare = text.normalize('NFD').replace(ACCENTS, '');
  return bare.replace(/[øØłŁđĐ]/g, (letter) => STROKED[letter]).normalize('NFC');
}

/** The form in which names are compared. Composed and decomposed spellings always come out the same. */
export function fold(text: string, keepCase = false, keepAccents = false): string {
  if (isAscii(text)) return keepCase ? text : text.toLowerCase();
  const cased = keepCase ? text : text.toLowerCase().replace(/[ςſµ]/g, (letter) => VARIANTS[letter]);
  return keepAccents ? cased.normalize('NFC') : withoutAccents(cased);
}

/** ASCII lower case, for bytes. */
export const LOWER = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= 65 && byte <= 90 ? byte + 32 : byte));
