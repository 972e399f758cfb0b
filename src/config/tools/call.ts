import type { Config, ConfigTool } from '../model.ts';
import { Bindings } from './bindings.ts';
import { commandLine, isSkipped } from './command-line.ts';
import { httpStep } from './http-step.ts';
import { runStep } from './run-step.ts';
import { runSteps, type StepsCall, type StepsReply } from './steps.ts';
import { type Coerce, checkedArguments } from './validation.ts';

export interface ToolCall extends StepsCall {
  given: [name: string, value: unknown][];
  coerce: Coerce;
  rootPaths: string[];
}

/** Every step is prepared before the first one starts, so a refused argument leaves nothing half done. */
export function callConfigTool(tool: ConfigTool, { root, variables }: Config, call: ToolCall): Promise<StepsReply> {
  const bindings = new Bindings(tool.schema, checkedArguments(tool.schema, call.given, call.coerce), variables);
  const place = { root, folder: tool.folder, rootPaths: call.rootPaths };
  const steps =
    tool.type === 'http'
      ? tool.requests.map((request) => httpStep(request, bindings))
      : tool.commands
          .filter((command) => !isSkipped(command.when, bindings))
          .map((command) => runStep(commandLine(tool, command, bindings, place)));
  return runSteps(tool, steps, variables, call);
}
