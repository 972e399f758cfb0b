/** The detector and the codecs. Their tables are large, so this is built as a file of its own; see `encoding.ts`. */
export { decode, encode } from 'iconv-lite';
export { detect } from 'jschardet';
