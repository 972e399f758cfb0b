import { dirname, relative } from 'node:path';
import { leavesFolder, type ModuleRules, namespaceOf } from '../common/modules.ts';

/** Only a project of the old kind lists its files. */
const listInProject: ModuleRules['listInProject'] = async (host, path, isListed) => {
  const project = (await host.foldersAbove(path))
    .map((folder) => host.filesIn(folder).find((one) => /\.csproj$/i.test(one)))
    .find(Boolean);
  const text = (project && (await host.text(project))) ?? '';
  const items = [...text.matchAll(/(\r?\n[ \t]*)?<Compile Include="([^"]*)"\s*(?:\/>|>.*?<\/Compile>)/gs)];
  const last = items.at(-1);
  if (!project || !last || /\bSdk="/.test(text) || items.some(([, , name]) => name.includes('*'))) return undefined;
  const name = relative(dirname(project), path)
    .replaceAll('/', '\\')
    .replace(/[%$@;'*?]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
    .replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const item = items.find(([, , listed]) => listed.replaceAll('/', '\\').toLowerCase() === name.toLowerCase());
  if (Boolean(item) === isListed) return undefined;
  if (item) return { project, span: [item.index, item.index + item[0].length], text: '' };
  const at = last.index + last[0].length;
  return { project, span: [at, at], text: `${last[1] ?? ''}<Compile Include="${name}" />` };
};

export const modules: ModuleRules = {
  newFile: ({ syntax }) => namespaceOf(syntax, '.')?.replace(/.+/, 'namespace $&;\n') ?? '',
  keepsScope: ({ syntax }, destination) => namespaceOf(syntax, '.') === namespaceOf(destination.syntax, '.'),
  importsFor(source, destination) {
    const [old, home] = [source, destination].map(({ syntax }) => namespaceOf(syntax, '.'));
    const isInScope = (name: string): boolean => `${home}.`.startsWith(`${name}.`);
    return {
      extra: old && !isInScope(old) ? [old] : [],
      isNeedless: ({ module, form, names }) =>
        Boolean(form?.startsWith('global')) || (!form && !names[0] && isInScope(module)),
    };
  },
  hasUnseenUses: true,
  leftByMove: async (move) =>
    leavesFolder(move) ? { message: 'Its package or namespace was not changed.', isHarmless: true } : undefined,
  listInProject,
};
