// The query classes, each in the spelling of every peer that can express it.
import type { FffQuery } from './peers/fff-finder.ts';

export interface Query {
  kind: string;
  freshet: string;
  /** fd expresses every class, so there is always an independent count. */
  fd: string[];
  plocate?: string[];
  fff?: FffQuery;
}

/** Names that hold every one of the words. */
function containing(kind: string, ...words: [string, ...string[]]): Query {
  const [first, ...others] = words;
  return {
    kind,
    freshet: words.join(' '),
    fd: ['--fixed-strings', first, ...others.flatMap((word) => ['--and', word])],
    plocate: ['--basename', ...words],
    fff: { fuzzy: words.join(' ') },
  };
}

export const RARE = containing('rare', 'zswap');

const GLOB = '*_test*.c';
const REGEX = '^[a-z]+[0-9]{3}[_.-]';

/** `path` is part of a path that occurs in the tree; every other class suits all the trees. */
function queryClasses(path: string): Query[] {
  return [
    RARE,
    containing('common', 'core'),
    containing('absent', 'zqxjwvk'),
    containing('two letters', 'io'),
    { kind: 'glob', freshet: GLOB, fd: ['--glob', GLOB], plocate: ['--basename', GLOB], fff: { glob: `**/${GLOB}` } },
    {
      kind: 'ext:',
      freshet: 'ext:rst',
      fd: ['--extension', 'rst'],
      plocate: ['--basename', '*.rst'],
      fff: { glob: '**/*.rst' },
    },
    {
      kind: 'path',
      freshet: path,
      fd: ['--full-path', '--fixed-strings', path],
      plocate: [path],
      fff: { fuzzy: path },
    },
    { kind: 'regex', freshet: `regex:"${REGEX}"`, fd: [REGEX], plocate: ['--basename', '--regex', REGEX] },
    containing('boolean: and', 'usb', 'core'),
    { kind: 'boolean: or, not', freshet: 'usb|pci !ext:h', fd: ['usb|pci', '--exclude', '*.[hH]'] },
    { kind: 'size', freshet: 'size:>=100kb', fd: ['--size', '+100ki'] },
    {
      kind: 'date',
      freshet: 'dm:2024-06',
      fd: ['--changed-within', '2024-06-01 00:00:00', '--changed-before', '2024-07-01 00:00:00'],
    },
  ];
}

export const KERNEL_QUERIES = queryClasses('net/ethernet');
export const LARGE_QUERIES = queryClasses('core/s');
