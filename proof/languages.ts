// What the proof needs to know of a language: its declarations, and how to break its code.

export type Kind = 'function' | 'method' | 'type' | 'constant';

export interface Language {
  name: string;
  files: RegExp;
  /** The share of replies that must be complete. */
  requiredShare: number;
  /** The tree-sitter grammar of a file, as a path into its package. */
  grammar(path: string): string;
  /** The types of syntax nodes that declare something. A function in a type is a method. */
  declarations: Record<string, Kind>;
  /** Names that the language or a test runner calls by itself, so that no rename can keep the program's meaning. */
  reserved: RegExp;
  /** Code for the end of a file that uses an unknown name. */
  unknownName: string;
  /** Code for the end of a file that gives a value the wrong type. */
  wrongType(path: string): string;
  /** A required parameter. */
  parameter(path: string): string;
  /** The files that can move without a change to the build's own files. Default: all. */
  movableFiles?: RegExp;
  /** Whether a file can move into a folder that is not there yet. */
  movesToNewFolder?: boolean;
  /** Then a file alone cannot leave its folder, and the whole folder moves instead. */
  foldersArePackages?: boolean;
  /** Whether a symbol can move from a file with this text: always, or only if the two files need not import each other. */
  movesSymbols?(text: string): 'always' | 'without-cycle';
}

const isJavaScript = (path: string): boolean => /\.[cm]?jsx?$/.test(path);

export const TYPESCRIPT: Language = {
  name: 'TypeScript',
  files: /\.[cm]?[jt]sx?$/,
  requiredShare: 0.95,
  grammar: (path) =>
    isJavaScript(path)
      ? 'tree-sitter-javascript/tree-sitter-javascript.wasm'
      : `tree-sitter-typescript/tree-sitter-${path.endsWith('x') ? 'tsx' : 'typescript'}.wasm`,
  declarations: {
    function_declaration: 'function',
    method_definition: 'function',
    class_declaration: 'type',
    abstract_class_declaration: 'type',
    interface_declaration: 'type',
    type_alias_declaration: 'type',
    enum_declaration: 'type',
    variable_declarator: 'constant',
  },
  reserved: /^(constructor|toString|toJSON|valueOf)$/,
  unknownName: 'proofUnknownName();',
  wrongType: (path) =>
    isJavaScript(path) ? "Math.abs('text');" : "const proofWrong: number = 'text';\nproofWrong.toFixed();",
  parameter: (path) => (isJavaScript(path) ? '/** @type {RegExp} */ proofAdded' : 'proofAdded: RegExp'),
  movesToNewFolder: true,
  movesSymbols: (text) => (/\bmodule\.exports\b/.test(text) ? 'without-cycle' : 'always'),
};

export const PYTHON: Language = {
  name: 'Python',
  files: /\.pyi?$/,
  requiredShare: 0.9,
  grammar: () => 'tree-sitter-python/tree-sitter-python.wasm',
  declarations: { function_definition: 'function', class_definition: 'type', assignment: 'constant' },
  reserved: /^(__\w+__|test\w*|setUp\w*|tearDown\w*)$/,
  unknownName: 'proof_unknown_name()',
  wrongType: () => 'proof_wrong: int = "text"',
  parameter: () => 'proof_added: bytes',
  movableFiles: /(?<!(^|\/)(__\w+__|conftest|setup))\.py$/,
  movesSymbols: () => 'without-cycle',
};

export const GO: Language = {
  name: 'Go',
  files: /\.go$/,
  requiredShare: 0.95,
  grammar: () => 'tree-sitter-go/tree-sitter-go.wasm',
  declarations: {
    function_declaration: 'function',
    method_declaration: 'method',
    type_spec: 'type',
    const_spec: 'constant',
    var_spec: 'constant',
  },
  reserved: /^(_|main|init|(Test|Benchmark|Example|Fuzz)\w*)$/,
  unknownName: 'var _ = proofUnknownName',
  wrongType: () => 'var _ int = "text"',
  parameter: () => 'proofAdded complex64',
  foldersArePackages: true,
  movesToNewFolder: true,
};

export const CPP: Language = {
  name: 'C++',
  files: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
  requiredShare: 0.95,
  grammar: (path) =>
    path.endsWith('.c') ? 'tree-sitter-c/tree-sitter-c.wasm' : 'tree-sitter-cpp/tree-sitter-cpp.wasm',
  declarations: {
    function_definition: 'function',
    class_specifier: 'type',
    struct_specifier: 'type',
    enum_specifier: 'type',
    init_declarator: 'constant',
  },
  reserved: /^(main|[A-Z_\d]+)$/,
  unknownName: 'static int proof_unknown(void) { return proof_unknown_name; }',
  wrongType: () => 'static int proof_wrong(void) { struct { int a; } value = {0}; return value; }',
  parameter: () => 'double ***proof_added',
  movableFiles: /\.h\w*$/,
};

export const CSHARP: Language = {
  name: 'C#',
  files: /\.cs$/,
  requiredShare: 0.95,
  grammar: () => 'tree-sitter-c-sharp/tree-sitter-c_sharp.wasm',
  declarations: {
    method_declaration: 'method',
    class_declaration: 'type',
    interface_declaration: 'type',
    struct_declaration: 'type',
    record_declaration: 'type',
    enum_declaration: 'type',
    variable_declarator: 'constant',
  },
  reserved: /^(Main|ToString|Equals|GetHashCode|GetEnumerator|Dispose(Async)?|Deconstruct)$/,
  unknownName: 'static class ProofUnknown { internal static object Value => ProofUnknownName; }',
  wrongType: () => 'static class ProofWrong { internal static int Value => "text"; }',
  parameter: () => 'System.Guid proofAdded',
  movesToNewFolder: true,
};
