// Text searches, by class. All use smart case.

export interface TextQuery {
  kind: string;
  pattern: string;
  regex?: boolean;
  /** Count every matching line. Otherwise the first page is enough. */
  all?: boolean;
  /** `selective` queries have few hits; an index helps those and the `broad` ones. */
  reach: 'selective' | 'broad' | 'short' | 'unindexed';
}

export const KERNEL_TEXT_QUERIES: TextQuery[] = [
  { kind: 'rare identifier', pattern: 'tcp_rcv_established', reach: 'selective' },
  { kind: 'rare identifier', pattern: 'EXT4_IOC_SWAP_BOOT', reach: 'selective' },
  { kind: 'absent', pattern: 'frobnicate_widget', reach: 'selective' },
  { kind: 'common identifier, first page', pattern: 'mutex_lock', reach: 'broad' },
  { kind: 'common identifier, full count', pattern: 'mutex_lock', all: true, reach: 'broad' },
  { kind: 'phrase of common words', pattern: 'this should not be called', reach: 'broad' },
  { kind: 'case-insensitive', pattern: 'max_rt_prio', reach: 'selective' },
  { kind: 'regex with a literal', pattern: 'static \\w+ kvm_mmu_\\w+_page\\(', regex: true, reach: 'selective' },
  { kind: 'alternation', pattern: 'do_sys_openat2|vfs_fallocate|BPF_MAP_TYPE_BLOOM', regex: true, reach: 'selective' },
  { kind: 'two letters', pattern: 'zq', all: true, reach: 'short' },
  { kind: 'two letters', pattern: 'fd', all: true, reach: 'short' },
  { kind: 'no literal', pattern: '\\w{30}', regex: true, all: true, reach: 'unindexed' },
];

export const SMALL_TEXT_QUERIES: TextQuery[] = [
  { kind: 'rare identifier', pattern: 'SequenceError', reach: 'selective' },
  { kind: 'absent', pattern: 'frobnicate_widget', reach: 'selective' },
  { kind: 'common identifier, first page', pattern: 'subscriber', reach: 'broad' },
  { kind: 'common identifier, full count', pattern: 'subscriber', all: true, reach: 'broad' },
  { kind: 'phrase of common words', pattern: 'will not be called', reach: 'broad' },
  { kind: 'case-insensitive', pattern: 'objectunsubscribed', reach: 'selective' },
  { kind: 'regex with a literal', pattern: 'export function window\\w+', regex: true, reach: 'selective' },
  { kind: 'alternation', pattern: 'exhaustMap|onErrorResumeNext', regex: true, reach: 'selective' },
  { kind: 'two letters', pattern: 'zq', all: true, reach: 'short' },
  { kind: 'no literal', pattern: '\\w{30}', regex: true, all: true, reach: 'unindexed' },
];
