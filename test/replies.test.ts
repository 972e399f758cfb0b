/** The exact text that an agent reads. After a change of wording: npx vitest run test/replies.test.ts --update */
import { expect, test } from 'vitest';
import { sandbox } from './support/sandbox.ts';

const SHOP = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "module": "preserve" }, "include": ["src"] }\n',
  'src/cart.ts': `export interface Item {
  price: number;
}

/** What a customer is about to buy. */
export class Cart {
  private items: Item[] = [];

  add(item: Item): void {
    this.items.push(item);
  }

  total(): number {
    return this.items.reduce((sum, { price }) => sum + price, 0);
  }
}

export function isEmpty(cart: Cart): boolean {
  return cart.total() === 0;
}
`,
  'src/shop.ts': `import { Cart, isEmpty } from './cart';

export function checkOut(): number {
  const cart = new Cart();
  cart.add({ price: 3 });
  return isEmpty(cart) ? 0 : cart.total();
}
`,
};

const MIXED = {
  ...SHOP,
  'src/Basket.vue': "<script setup>\nimport { isEmpty } from './cart';\n</script>\n",
  'scripts/seed.js': 'export const seed = (cart) => cart.add({ price: 1 });\n',
  'lib/billing.rb': 'def invoice\nend\n',
  'engine/lib.rs': 'fn start() {}\nfn run() { start() }\n',
};

const CONVERSATIONS = {
  reading: [
    SHOP,
    ['search_files', { query: 'ext:ts' }],
    ['search_text', { pattern: 'total' }],
    ['search_text', { pattern: 'discount' }],
    ['outline', {}],
    ['find_symbol', { query: 'total' }],
    ['find_symbol', { query: 'totol' }],
    ['read_symbol', { symbol: 'Cart.add' }],
    ['read_file', { path: 'src/shop.ts', end_line: 3 }],
    ['find_references', { symbol: 'Cart.total' }],
    ['find_references', { symbol: 'isEmpty', relation: 'callers' }],
    ['analyze', { target: 'src/shop.ts' }],
    ['diagnostics', {}],
  ],
  editing: [
    SHOP,
    ['rename_symbol', { symbol: 'Cart.total', new_name: 'sum' }],
    ['delete_symbol', { symbol: 'isEmpty' }],
    [
      'replace_text',
      { path: 'src/cart.ts', pattern: 'add(item: Item)', replacement: 'add(item: Item, count: number)' },
    ],
    ['diagnostics', {}],
    ['undo', {}],
    ['add_member', { target: 'Cart', code: 'clear(): void {\n  this.items = [];\n}', dry_run: true }],
    ['move_symbol', { symbol: 'isEmpty', destination: 'src/checks.ts' }],
    ['move_file', { from: 'src/cart.ts', to: 'src/model/cart.ts' }],
  ],
  incomplete: [
    MIXED,
    ['diagnostics', {}],
    ['diagnostics', { path: 'lib' }],
    ['outline', { target: 'lib' }],
    ['outline', { target: 'lib/billing.rb' }],
    ['find_symbol', { query: 'invoice' }],
    ['manage_imports', { path: 'lib/billing.rb', add: 'json' }],
    ['find_references', { symbol: 'isEmpty' }],
    ['find_references', { symbol: 'start' }],
    ['rename_symbol', { symbol: 'Cart.add', new_name: 'put' }],
    ['replace_text', { path: 'lib/billing.rb', pattern: 'invoice', replacement: 'bill' }],
    ['replace_text', { path: 'engine/lib.rs', pattern: 'fn start', replacement: 'fn begin' }],
    [
      'replace_text',
      { path: 'src/cart.ts', pattern: 'isEmpty(cart: Cart)', replacement: 'isEmpty(cart: Cart, _all = true)' },
    ],
  ],
};

test.each(Object.entries(CONVERSATIONS))('%s', async (name, [files, ...calls]) => {
  const box = sandbox(files);
  const shown = [];
  for (const [tool, args] of calls) {
    const { text, data } = await box.call(tool, args);
    if (data.gaps)
      expect([data.gaps.length > 0, text.startsWith('[Incomplete. ')]).toEqual([!data.complete, !data.complete]);
    const codes = data.gaps?.length
      ? [`gaps: ${data.gaps.map(({ code, paths }) => `${code} [${paths}]`).join(', ')}`]
      : [];
    shown.push([`> ${tool} ${JSON.stringify(args)}`, text, ...codes, ''].join('\n'));
  }
  const stable = shown
    .join('\n')
    .replaceAll(box.root, 'ROOT')
    .replace(/(?<=peration )[0-9a-f]{8}/g, 'ID');
  await expect(stable).toMatchFileSnapshot(`replies/${name}.txt`);
});
