/** The extensions of source files by language, for searches by name. It has languages that Freshet cannot parse too. */

/** A language's names, and its extensions. */
export const FILE_TYPES: Record<string, string> = {
  c: 'c h',
  'cpp c++': 'cpp cc cxx hpp hh hxx h',
  'csharp c# cs': 'cs csx razor cshtml',
  dart: 'dart',
  elixir: 'ex exs',
  'fsharp f#': 'fs fsi fsx',
  'go golang': 'go',
  haskell: 'hs',
  java: 'java',
  'javascript js': 'js jsx mjs cjs',
  kotlin: 'kt kts',
  lua: 'lua',
  'objc objective-c': 'm mm h',
  perl: 'pl pm',
  php: 'php',
  powershell: 'ps1 psm1',
  'python py': 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  scala: 'scala',
  'shell bash sh': 'sh bash zsh',
  sql: 'sql',
  svelte: 'svelte',
  swift: 'swift',
  'typescript ts': 'ts tsx mts cts',
  'vb visualbasic': 'vb',
  vue: 'vue',
  zig: 'zig',
};

export const SOURCE_EXTENSIONS = [...new Set(Object.values(FILE_TYPES).flatMap((list) => list.split(' ')))];
export const SCRIPT_EXTENSIONS = ['sh', 'bash', 'zsh', 'ps1', 'psm1', 'sql'];
