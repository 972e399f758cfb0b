import { UserError } from '../../base/errors.ts';
import type { Word } from './parser.ts';

/** Everything's default lists. Its `video:` takes in TypeScript's `.ts`, and its `doc:` lacks `.md`. */
export const TYPE_MACROS: Record<string, string> = {
  audio:
    'aac ac3 aif aifc aiff au cda dts fla flac it m1a m2a m3u m4a mid midi mka mod mp2 mp3 mpa ogg ra rmi snd spc umx voc wav wma xm',
  zip: `7z ace arj bz2 cab gz gzip jar rar tar tgz z zip ${Array.from({ length: 30 }, (_, part) => `r${`${part}`.padStart(2, '0')}`).join(' ')}`,
  doc: 'c chm cpp csv cxx doc docm docx dot dotm dotx h hpp htm html hxx ini java lua mht mhtml odt pdf potm potx ppam pps ppsm ppsx ppt pptm pptx rtf sldm sldx thmx txt vsd wpd wps wri xlam xls xlsb xlsm xlsx xltm xltx xml',
  exe: 'bat cmd exe msi msp scr',
  pic: 'ani bmp gif ico jpe jpeg jpg pcx png psd tga tif tiff webp wmf',
  video:
    '3g2 3gp 3gp2 3gpp amr amv asf avi bdmv bik d2v divx drc dsa dsm dss dsv evo f4v flc fli flic flv hdmov ifo ivf m1v m2p m2t m2ts m2v m4b m4p m4v mkv mov mp2v mp4 mp4v mpe mpeg mpg mpls mpv2 mpv4 mts ogm ogv pss pva qt ram ratdvd rm rmm rmvb roq rpm smil smk swf tp tpr ts vob vp6 webm wm wmp wmv',
};

const CHARACTERS: Record<string, string> = {
  quot: '"',
  apos: "'",
  amp: '&',
  lt: '<',
  gt: '>',
  sp: ' ',
  vert: '|',
  excl: '!',
};
/** Without `&`, the short names count only at the start of a word: `default:` and `timestamp:` end in two of them. */
const CHARACTER_MACRO =
  /&?#(x[0-9a-f]+|\d+):|&(quot|apos|amp|lt|gt|sp|vert|excl):|(quot|apos|(?<![a-z])(?:amp|lt|gt)):/gi;

/** The word's text from `from` on, with `quot:`, `&sp:`, `#65:` and their like as the characters that they stand for. */
export function withCharacters({ text, bare }: Word, from: number): string {
  let result = '';
  let done = from;
  for (const { 0: macro, 1: code, 2: entity, 3: name, index } of bare.slice(from).matchAll(CHARACTER_MACRO)) {
    const point = code === undefined ? 0 : Number(`0${code}`);
    if (point > 0x10ffff) throw new UserError(`There is no character ${macro}`);
    const character = code === undefined ? CHARACTERS[(entity ?? name).toLowerCase()] : String.fromCodePoint(point);
    result += text.slice(done, from + index) + character;
    done = from + index + macro.length;
  }
  return result + text.slice(done);
}
