/** The same small program in each language that has a server: `add` in one project, and a caller in another. */

export const csproj = (body = '', frameworks = '<TargetFramework>net10.0</TargetFramework>') =>
  `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>${frameworks}<NuGetAudit>false</NuGetAudit></PropertyGroup><ItemGroup>${body}</ItemGroup></Project>`;
const tsconfig =
  '{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler", "noEmit": true, "types": []}}';

export const PROGRAMS = {
  typescript: {
    programs: [],
    files: {
      'a/tsconfig.json': tsconfig,
      'a/lib.ts':
        'export interface Shape {\n  area(): number;\n}\nexport class Square implements Shape {\n  area(): number {\n    return add(1);\n  }\n}\nexport function add(n: number): number {\n  return n;\n}\n',
      'b/tsconfig.json': tsconfig,
    },
    library: 'a/lib.ts',
    user: (id: number) => `b/user${id}.ts`,
    uses: (id: number, count: number, argument = '1') =>
      `import { add } from '../a/lib';\nexport function user${id}(): void {\n${`  add(${argument});\n`.repeat(count)}}\n`,
    imports: 1,
  },
  python: {
    programs: ['pyright-langserver'],
    files: {
      'lib.py':
        'class Shape:\n    def area(self) -> int:\n        return 0\n\n\nclass Square(Shape):\n    def area(self) -> int:\n        return add(1)\n\n\ndef add(n: int) -> int:\n    return n\n',
    },
    library: 'lib.py',
    user: (id: number) => `user${id}.py`,
    uses: (id: number, count: number, argument = '1') =>
      `from lib import add\n\n\ndef user${id}() -> None:\n${`    add(${argument})\n`.repeat(count)}`,
    imports: 1,
  },
  go: {
    programs: ['gopls'],
    files: {
      'go.mod': 'module example.com/m\n\ngo 1.21\n',
      'lib.go':
        'package m\n\ntype Shape interface {\n\tarea() int\n}\n\ntype Square struct{}\n\nfunc (Square) area() int {\n\treturn add(1)\n}\n\nfunc add(n int) int {\n\treturn n\n}\n',
    },
    library: 'lib.go',
    user: (id: number) => `user${id}.go`,
    uses: (id: number, count: number, argument = '1') =>
      `package m\n\nfunc user${id}() {\n${`\tadd(${argument})\n`.repeat(count)}}\n`,
    imports: 0,
  },
  csharp: {
    programs: ['csharp-ls', 'dotnet'],
    files: {
      'A/A.csproj': csproj(),
      'A/Lib.cs':
        'public interface Shape\n{\n    int area();\n}\npublic class Square : Shape\n{\n    public int area() => Lib.add(1);\n}\npublic static class Lib\n{\n    public static int add(int n)\n    {\n        return n;\n    }\n}\n',
      'B/B.csproj': csproj('<ProjectReference Include="../A/A.csproj" />'),
    },
    library: 'A/Lib.cs',
    user: (id: number) => `B/User${id}.cs`,
    uses: (id: number, count: number, argument = '1') =>
      `class User${id}\n{\n    void user${id}()\n    {\n${`        Lib.add(${argument});\n`.repeat(count)}    }\n}\n`,
    imports: 0,
  },
  cpp: {
    programs: ['clangd'],
    files: {
      'lib.hpp':
        'int add(int n);\nstruct Shape {\n  virtual int area() = 0;\n};\nstruct Square : Shape {\n  int area() override { return add(1); }\n};\n',
    },
    library: 'lib.hpp',
    user: (id: number) => `user${id}.cpp`,
    uses: (id: number, count: number, argument = '1') =>
      `#include "lib.hpp"\nvoid user${id}() {\n${`  add(${argument});\n`.repeat(count)}}\n`,
    imports: 0,
  },
};
