import { UserError } from '../base/errors.ts';
import { didYouMean } from '../base/text.ts';
import { type Config, describeProblem, type Prompt } from './model.ts';
import { argumentText } from './tools/bindings.ts';
import { fill } from './variables.ts';

const MAX_EXTENSIONS = 1000;

export interface PromptArgument {
  name: string;
  description?: string;
  required: boolean;
}

export function listedPrompts({ prompts }: Config): Prompt[] {
  return [...prompts.values()].filter((prompt) => prompt.type === 'prompt');
}

export function argumentsOf({ schema }: Prompt): PromptArgument[] {
  return [...new Set([...Object.keys(schema.properties), ...schema.required])].map((name) => {
    const { description, default: fallback } = schema.properties[name] ?? {};
    const required = schema.required.includes(name) && fallback === undefined;
    return { name, ...(typeof description === 'string' && { description }), required };
  });
}

/** Why the prompt's `extend` cannot be followed, if it cannot. */
export function brokenExtension(prompt: Prompt, prompts: ReadonlyMap<string, Prompt>): string | undefined {
  let visits = 0;
  const check = (current: Prompt, trail: string[]): string | undefined => {
    if (++visits > MAX_EXTENSIONS) return `it extends more than ${MAX_EXTENSIONS} prompts in all`;
    for (const { id } of current.extend) {
      const parent = prompts.get(id);
      if (trail.includes(id)) return `its extensions form a circle: ${[...trail, id].join(', ')}`;
      if (!parent) return `it extends "${id}", which does not exist.${didYouMean(id, prompts.keys())}`;
      const broken = check(parent, [...trail, id]);
      if (broken) return broken;
    }
    return undefined;
  };
  return check(prompt, [prompt.id]);
}

/** A prompt's own messages, then those of each that it extends. */
export function renderPrompt(
  config: Config,
  id: string,
  given: Record<string, string>,
): Pick<Prompt, 'description' | 'messages'> {
  const prompt = config.prompts.get(id);
  if (prompt?.type !== 'prompt') {
    const problem = config.problems.find(({ entry }) => entry?.kind === 'prompt' && entry.id === id);
    if (problem) throw new UserError(`The prompt "${id}" could not be loaded. ${describeProblem(problem)}`);
    config.exclusions.requireKnown();
    const known = listedPrompts(config).map((listed) => listed.id);
    throw new UserError(`There is no prompt "${id}".${didYouMean(id, known)}`);
  }
  const broken = brokenExtension(prompt, config.prompts);
  if (broken) throw new UserError(`The prompt "${id}" cannot be used: ${broken}`);
  const values = new Map(Object.entries(given));
  const declared = new Set<string>();
  for (const { name, required } of argumentsOf(prompt)) {
    const fallback = prompt.schema.properties[name]?.default;
    declared.add(name);
    if (required && !values.has(name)) throw new UserError(`The prompt "${id}" needs the argument "${name}".`);
    if (!values.has(name) && fallback !== undefined) values.set(name, argumentText(fallback));
  }

  const render = (current: Prompt, passed: Map<string, string>): Prompt['messages'] => {
    const variables = current.isRemote ? config.variables.withoutEnvironment() : config.variables;
    const expand = (template: string): string =>
      fill(template, (name, hasFallback) => {
        const known = variables.declared(name) ?? passed.get(name) ?? values.get(name);
        return known ?? (declared.has(name) ? (hasFallback ? undefined : '') : variables.outside(name));
      });
    const inherited = current.extend.flatMap((extension) => {
      const own = Object.entries(extension.arguments).map(([name, value]): [string, string] => [name, expand(value)]);
      return render(config.prompts.get(extension.id) as Prompt, new Map([...passed, ...own]));
    });
    return [...current.messages.map(({ role, content }) => ({ role, content: expand(content) })), ...inherited];
  };
  return { description: prompt.description, messages: render(prompt, new Map()) };
}
