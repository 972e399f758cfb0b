import * as z from 'zod';
import type { ReplyLimits } from '../base/reply-size.ts';
import type { Config } from '../config/model.ts';
import type { Write } from '../edit/journal/write-log.ts';
import type { RequestScope } from '../workspace/request-scope.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type ArgumentsSchema, parseArguments } from './arguments.ts';
import type { Caller } from './caller.ts';

export const TOOL_GROUPS = ['search', 'code', 'edit', 'config'] as const;
/** `workspace` tools are always offered. */
export type ToolGroup = (typeof TOOL_GROUPS)[number] | 'workspace';

/** What a handler is given besides its arguments. */
export interface Call extends ReplyLimits {
  workspace: Workspace;
  /** The version that the call began with. */
  config: Config;
  request: RequestScope;
  caller: Caller;
  /** Waits until no edit is half written. The function that it gives lists the edits that have begun since. */
  whenQuiet(): Promise<() => Write[]>;
  /** Puts the same call to the thread of the machine's index, if that is running. */
  askMachine?(): Promise<Reply>;
}

export interface Reply {
  text: string;
  data: object;
  isError?: boolean;
}

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint: boolean;
}

export interface Tool {
  name: string;
  group: ToolGroup;
  description: string;
  annotations: Annotations;
  inputSchema(): ArgumentsSchema;
  call(args: unknown, call: Call): Promise<Reply>;
}

export interface ToolDeclaration<Shape extends z.ZodRawShape> {
  name: string;
  group: ToolGroup;
  description: string;
  input: Shape;
}

export type Arguments<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

function jsonSchemaOf(input: z.ZodObject): ArgumentsSchema {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // Every word of a schema is read by the model, and this bound tells it nothing.
    override: ({ jsonSchema }) => jsonSchema.maximum === Number.MAX_SAFE_INTEGER && delete jsonSchema.maximum,
  });
  return schema as ArgumentsSchema;
}

/** Declares a built-in tool that only reads. */
export function defineTool<Shape extends z.ZodRawShape>(
  { input, ...declaration }: ToolDeclaration<Shape>,
  run: (args: Arguments<Shape>, call: Call) => Promise<Reply>,
): Tool {
  const parser = z.object(input);
  let schema: ArgumentsSchema | undefined;
  const inputSchema = (): ArgumentsSchema => {
    schema ??= jsonSchemaOf(parser);
    return schema;
  };
  return {
    ...declaration,
    annotations: { readOnlyHint: true, openWorldHint: false },
    inputSchema,
    call: async (args, call) => run(parseArguments(args, inputSchema(), parser), call),
  };
}

export const rootParameter = z.string().optional().describe('One root or git worktree; default: all roots');
