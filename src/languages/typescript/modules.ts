import { basename, dirname, join } from 'node:path';
import { isRecord, parseJson } from '../../base/json.ts';
import { isStatement } from '../common/imports.ts';
import type { Linking, ModuleRules, ParsedFile, TextChange } from '../common/modules.ts';
import type { FileNames } from '../common/names.ts';
import { names } from './names.ts';
import { ScriptResolver } from './resolver.ts';

/** `require` for CommonJS, `import` for the standard's modules, and undefined if the file shows neither. */
function systemOf({ path, syntax }: ParsedFile, { exports }: FileNames): string | undefined {
  const all = [...syntax.imports.filter((one) => isStatement(one) || one.form === 'require'), ...exports];
  if (/\.cjs$/.test(path)) return 'require';
  if (/\.mjs$/.test(path) || all.some(({ form }) => form !== 'require')) return 'import';
  return all.length === 0 ? undefined : /\.jsx?$/.test(path) ? 'require' : 'import';
}

function offerToRequire({ text }: ParsedFile, { exports }: FileNames, name: string): TextChange {
  const whole = exports.findLast(({ span }) => /^module\.exports\s*=/.test(text.slice(...span)));
  const last = whole?.names.at(-1);
  if (whole?.list && last) {
    const lead = /\s*$/.exec(text.slice(whole.list[0], last.span[0]))?.[0] || ' ';
    return { start: last.span[1], end: last.span[1], text: `,${lead}${name}` };
  }
  const end = text.trimEnd().length;
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const statement =
    exports.length === 0 ? `module.exports = { ${name} }` : `${whole ? 'module.' : ''}exports.${name} = ${name}`;
  return { start: end, end, text: lineEnd + lineEnd + statement + (/;\s*$/m.test(text) ? ';' : '') };
}

const linking: Linking = {
  formIn(file, own) {
    const system = systemOf(file, own);
    return system === 'import' ? '' : system;
  },
  // A name that is required too early is undefined for good.
  failsInCycles: (form) => form === 'require',
  namespaceFor: (module, _like, free) => {
    const last = module.replace(/\.[cm]?[jt]sx?$/, '').replace(/(.*\/|^)(?!index$)([^/]+)(\/index)?$/, '$2');
    const local = free(last.replace(/\W+(\w?)/g, (_, letter) => letter.toUpperCase()).replace(/^(?=\d|$)/, '_'));
    return { shape: { kind: 'import', module, names: [{ kind: 'namespace', name: module, local }] }, qualifier: local };
  },
  offer: (file, own, declared, form) =>
    form === 'require'
      ? [offerToRequire(file, own, declared[0].name)]
      : [...new Set(declared.map(({ head }) => head))].map((head) => ({ start: head, end: head, text: 'export ' })),
  commentFor(comment, name, module) {
    if (
      /^\/\*\*[\s*]*(@import\s[^@]*|@typedef\s+\{(typeof )?import\([^)]*\)[\w.]*\}\s+[\w$]+[\s*]*)\*\/$/.test(comment)
    )
      return undefined;
    // An alias would need the type's parameters.
    return comment.includes('@template')
      ? `/** @import { ${name} } from "${module}" */`
      : `/** @typedef {import("${module}").${name}} ${name} */`;
  },
  takesUnnamed: /\*\s*(from|as)\b|require|import\s*\(|[mM]ock/,
  starCovers: (name) => name !== 'default',
  isGlobal: (file, own) => systemOf(file, own) === undefined,
  moduleMarker: { kind: 'reexport', module: '', names: [] },
};

export const modules: ModuleRules = {
  resolver: (host) => new ScriptResolver(host),
  names,
  linking,
  // These decide how the moved code is run and checked.
  newFile: ({ text, syntax }) =>
    (text.slice(0, syntax.importsStart).match(/^(["']use [\w ]+["'];?|\/\/ *@ts-(no)?check)/gm) ?? [])
      .map((line) => `${line}\n`)
      .join(''),
  async leftByMove({ file: { path }, host, after }) {
    const manifest = join(dirname(path), 'package.json');
    const staysBeside = after(path) === join(dirname(after(manifest)), 'index.js');
    const text = basename(path) === 'index.js' && !staysBeside ? await host.text(manifest) : undefined;
    const { value } = parseJson(text ?? '');
    return isRecord(value) && !value.main && !value.exports
      ? { message: 'It was the entry point of its package, whose package.json now needs a main.' }
      : undefined;
  },
  importsAnyFile: true,
  // It also mends the paths in a `tsconfig.json`.
  asksServer: true,
  ownFolder: /\b__dirname|\bimport\.meta\.dirname/,
  buildFiles: /^package\.json$/,
};
