// One document over many source files, against repomix.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Command, run } from '../lib/command.ts';
import { countMismatches, ourCells, peerCells } from '../lib/compare.ts';
import { ENTRY } from '../lib/freshet.ts';
import { METHOD, measureCommand } from '../lib/measure.ts';
import { formatCount, formatRatio, type Section } from '../lib/report.ts';
import { npmPackage, withScratch } from '../lib/work.ts';
import { kernelTree } from '../trees/kernel.ts';
import { filesIn } from '../trees/tree.ts';

const FILES = 2000;
/** The last that runs on Node 20. */
const REPOMIX_VERSION = '1.14.0';
const CONFIG = `documents:
  - description: Sources
    outputPath: all.md
    sources: [{ type: file, sourcePaths: [src], filePattern: "*.c" }]
`;

export function generate(): Promise<Section> {
  return withScratch(async (root) => {
    const from = join(kernelTree().root, 'arch');
    // repomix leaves out folders with these names.
    const sources = [...filesIn(from)].filter((path) => path.endsWith('.c') && !/\/(build|dist|out)\//.test(path));
    for (const path of sources.slice(0, FILES)) cpSync(path, join(root, 'src', relative(from, path)));
    writeFileSync(join(root, 'context.yaml'), CONFIG);

    const timed = (args: string[], output: string, heading: RegExp) => {
      const command: Command = [process.execPath, args, { cwd: root, env: { FRESHET_HOME: join(root, 'home') } }];
      run(...command);
      return measureCommand(command, readFileSync(join(root, output), 'utf8').match(heading)?.length ?? 0);
    };
    const ours = await timed([ENTRY, 'generate'], '.context/all.md', /^### {2}Path: /gm);
    const repomix = join(npmPackage('repomix', REPOMIX_VERSION), 'node_modules/repomix/bin/repomix.cjs');
    const flags = [
      '--style',
      'markdown',
      '--no-security-check',
      '--no-git-sort-by-changes',
      '--quiet',
      '-o',
      'packed.md',
    ];
    const peer = await timed([repomix, 'src', ...flags], 'packed.md', /^## File: /gm);
    return {
      title: 'Generating a document',
      about: [
        `${formatCount(FILES)} C files of Linux go into one Markdown file. Both are timed as whole commands.`,
        `repomix ${REPOMIX_VERSION} runs without its security check; it also counts tokens, which cannot be turned off.`,
        METHOD,
      ],
      rows: [{ ...ourCells(ours), ...peerCells('repomix', ours, peer) }],
      targets: [{ goal: '2x repomix', result: formatRatio(peer.ms / ours.ms), met: peer.ms / ours.ms >= 2 }],
      wrongAnswers: countMismatches('generate', ours.count, { repomix: peer.count }),
      raw: { ours, peer },
    };
  });
}
