import { dump } from 'js-yaml';
import { renderPrompt } from '../../src/config/prompts.ts';
import { folder, toolsOn } from './sandbox.ts';

export const yaml = (config) =>
  typeof config === 'string' ? config : dump(config, { skipInvalid: true, noRefs: true });

/** A tool that prints its arguments as JSON. */
export const echo = (id, args = [], more = {}) => ({
  id,
  description: id,
  commands: [{ cmd: process.execPath, args: ['-p', 'JSON.stringify(process.argv.slice(2))', 'first', ...args] }],
  ...more,
});
export const prompt = (id, content = id, more = {}) => ({ id, messages: [{ role: 'user', content }], ...more });
export const document = (outputPath, ...sources) => ({ description: outputPath, outputPath, sources });

/** A project with this `context.yaml`. Pass `trusted: false` to enter it as a mere working directory. */
export function project(config, files = {}, { trusted = true, ...options } = {}) {
  const disk = folder(files);
  disk.write('context.yaml', yaml(config));
  const tools = toolsOn(trusted ? [disk.root] : [], { workingDirectory: disk.root, ...options });
  const loaded = () => tools.workspace.config.withRemote();
  return {
    ...disk,
    ...tools,
    loaded,
    problems: async () =>
      (await loaded()).problems.map(
        ({ file, line, column, message }) => `${file.replace(`${disk.root}/`, '')}:${line}:${column} ${message}`,
      ),
    messages: async (id, args = {}) => renderPrompt(await loaded(), id, args).messages.map(({ content }) => content),
    argv: async (id, args) => JSON.parse((await tools.data(id, args)).results[0].output),
    read: async (path) => (await tools.data('context-get', { path })).text,
  };
}
