/** The files that are made from declarations in the source. A test fails when they drift. */

import * as z from 'zod';
import { configJsonSchema } from '../src/config/schema.ts';
import { settingsSchema } from '../src/policy/settings.ts';
import { BUILT_IN_TOOLS } from '../src/tools/built-in.ts';
import type { Tool } from '../src/tools/tool.ts';

const INTRODUCTION = `# Tools

<!-- Made by \`npm run docs\` from the declarations in src/tools. -->

Required parameters are bold. [Replies](replies.md) describes paging, notes and the typed data.
`;

/** Keeps a description's symbols from being read as Markdown. */
function asText(text: string): string {
  return text.replace(/[*|<>\\]/g, '\\$&');
}

function describe({ name, description, inputSchema }: Tool): string {
  const { properties = {}, required = [] } = inputSchema();
  const rows = Object.entries(properties).map(([parameter, schema]) => [
    required.includes(parameter) ? `**\`${parameter}\`**` : `\`${parameter}\``,
    schema.enum?.map((choice) => `\`${choice}\``).join(', ') ?? schema.type,
    schema.default === undefined || schema.default === '' ? '' : `\`${schema.default}\``,
    asText(schema.description ?? ''),
  ]);
  const table = [['Parameter', 'Type', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows];
  const lines = rows.length > 0 ? ['', ...table.map((cells) => `| ${cells.join(' | ')} |`)] : [];
  return [`## \`${name}\``, '', asText(description), ...lines, ''].join('\n');
}

export function generatedFiles(): Record<string, string> {
  return {
    'docs/tools.md': [INTRODUCTION, ...BUILT_IN_TOOLS.map(describe)].join('\n'),
    'schemas/context.schema.json': `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
    'schemas/settings.schema.json': `${JSON.stringify(z.toJSONSchema(settingsSchema, { io: 'input' }), null, 2)}\n`,
  };
}
