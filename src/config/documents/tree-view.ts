import { localTime } from '../../base/text.ts';
import type { TreeOptions } from '../schema.ts';

export interface TreeEntry {
  /** With slashes. One that ends in a slash stands for a file below that folder, too deep to show. */
  path: string;
  size?: number;
  mtimeMs?: number;
  characters?: number;
}

interface Node extends Required<Omit<TreeEntry, 'path'>> {
  /** By name; a folder's ends in a slash. */
  children: Map<string, Node>;
}

function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMG'[power - 1]}B`;
}

/** Folders first, each with the sums of what it holds. */
export function treeView(entries: TreeEntry[], options: Partial<TreeOptions> = {}): string {
  const newNode = (): Node => ({ children: new Map(), size: 0, mtimeMs: 0, characters: 0 });
  const top = newNode();
  for (const { path, size = 0, mtimeMs = 0, characters = 0 } of entries) {
    let node = top;
    for (const name of path.match(/[^/]+\/?/g) ?? []) {
      const child = node.children.get(name) ?? newNode();
      node.children.set(name, child);
      node = Object.assign(child, {
        size: child.size + size,
        mtimeMs: Math.max(child.mtimeMs, mtimeMs),
        characters: child.characters + characters,
      });
    }
  }

  const comments = new Map(
    Object.entries(options.dirContext ?? {}).map(([folder, text]) => [folder.replace(/^\.?\/|\/$/g, ''), text]),
  );
  const lines: string[] = [];
  const draw = (parent: Node, folder: string, indent: string): void => {
    const names = [...parent.children.keys()].sort();
    const shown = [
      ...names.filter((name) => name.endsWith('/')),
      ...names.filter((name) => !name.endsWith('/') && options.includeFiles !== false),
    ];
    shown.forEach((name, at) => {
      const node = parent.children.get(name) as Node;
      const isLast = at === shown.length - 1;
      const facts = [
        options.showSize && sizeText(node.size),
        options.showLastModified && localTime(node.mtimeMs).slice(0, 10),
        options.showCharCount && `${node.characters} chars`,
      ].filter(Boolean);
      const comment = name.endsWith('/') && comments.get(folder + name.slice(0, -1));
      lines.push(
        `${indent}${isLast ? '└── ' : '├── '}${name}${facts.length > 0 ? ` [${facts.join(', ')}]` : ''}${comment ? ` # ${comment}` : ''}`,
      );
      draw(node, folder + name, indent + (isLast ? '    ' : '│   '));
    });
  };
  draw(top, '', '');
  return lines.join('\n');
}
