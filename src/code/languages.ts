import { extname } from 'node:path';

export interface Language {
  /** Also the name of its grammar. */
  id: 'typescript' | 'tsx' | 'javascript' | 'csharp' | 'python' | 'go' | 'rust' | 'java' | 'c' | 'cpp' | 'php';
  /** Languages of one family refer to each other, and share a server of that name. */
  family: string;
  extensions: string[];
}

const language = (id: Language['id'], family: string, list: string): Language => ({
  id,
  family,
  extensions: list.split(' '),
});

const LANGUAGES = [
  language('typescript', 'typescript', 'ts mts cts'),
  language('tsx', 'typescript', 'tsx'),
  language('javascript', 'typescript', 'js jsx mjs cjs'),
  language('csharp', 'csharp', 'cs'),
  language('python', 'python', 'py pyi'),
  language('go', 'go', 'go'),
  language('rust', 'rust', 'rs'),
  language('java', 'java', 'java'),
  language('c', 'c', 'c h'),
  language('cpp', 'c', 'cpp cc cxx hpp hh hxx'),
  language('php', 'php', 'php'),
];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((one) => one.extensions.map((extension) => [extension, one])));
const ONLY_CPP = /^\s*(class \w+\s*[:{;\r\n]|namespace [\w{]|template\s*<|(public|private):)/m;

export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

/** With its text, a header is told to be C or C++. */
export function languageOf(path: string, text = ''): Language | undefined {
  const extension = extensionOf(path);
  return BY_EXTENSION.get(extension === 'h' && ONLY_CPP.test(text) ? 'hpp' : extension);
}

export function extensionsOf(family?: string): string[] {
  return LANGUAGES.filter((one) => family === undefined || one.family === family).flatMap((one) => one.extensions);
}
