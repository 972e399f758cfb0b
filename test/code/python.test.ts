/** Renames and deletes in Python. Where a reply is complete, the program must print what it did before. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { testWith, withQuestions } from '../support/projects.ts';
import { contentsOf, sandbox } from '../support/sandbox.ts';

const test = testWith(['pyright-langserver', 'python3']);

function program(files) {
  const box = withQuestions(sandbox({ 'main.py': '', ...files }));
  const run = () => execFileSync('python3', ['-B', 'main.py'], { cwd: box.root, encoding: 'utf8' });
  const printed = run();
  const original = contentsOf(box.root);
  /** The places that still have the word. */
  const placesOf = (word) =>
    Object.entries(contentsOf(box.root)).flatMap(([path, bytes]) =>
      `${bytes}`.split('\n').flatMap((line, at) => (new RegExp(`\\b${word}\\b`).test(line) ? `${path}:${at + 1}` : [])),
    );
  return {
    ...box,
    /** Renames and undoes, and gives the places that kept the name. */
    async keptAfterRename(symbol, name = symbol.split('.').at(-1)) {
      const { complete, notes } = await box.data('rename_symbol', { symbol, new_name: 'fresh', check: false });
      expect(complete, notes.join('\n')).toBe(true);
      expect(run()).toBe(printed);
      const kept = placesOf(name);
      await box.data('undo', { check: false });
      expect(contentsOf(box.root)).toEqual(original);
      return kept;
    },
    rename: (symbol, new_name = 'fresh') =>
      box.text('rename_symbol', { symbol, new_name, dry_run: true, check: false }),
    delete: (symbol) => box.text('delete_symbol', { symbol, dry_run: true, check: false }),
  };
}

const SHAPES = `class Base:
    kind = "base"

    def size(self, unit=1):
        return unit

    def unused(self):
        return 0

    def show(self):
        return self.size(unit=2), self.kind, self.label

    @property
    def label(self):
        return "b"


class Middle(Base):
    pass


class Stranger:
    def size(self, unit=0):
        return -1
`;
const HEIRS = `from shapes import Base as Root, Middle, Stranger


class Child(Middle):
    kind = "child"

    def size(self, unit=1):
        return super().size(unit) + 10

    def unused(self):
        return 1

    @property
    def label(self):
        return "c"


class Sibling(Root):
    def __init__(self):
        self.kind = "sibling"

    def size(self, unit=1):
        return 20 * unit

    def unused(self):
        return super().unused()


class Mixin:
    def size(self, unit=1):
        return 30


class Mixed(Mixin, Middle):
    pass


print(Child().show(), Sibling().show(), Mixed().show(), Mixin().size(), Stranger().size(unit=1), Sibling().unused())
`;

test('a member, its bases, its overrides and its mixins are one family', async () => {
  const box = program({ 'shapes.py': SHAPES, 'main.py': HEIRS });
  expect(await box.keptAfterRename('shapes.py:4:20', 'unit')).toEqual(['main.py:38', 'shapes.py:23']);
  for (const symbol of ['Base.size', 'Child.size', 'Mixin.size'])
    expect(await box.keptAfterRename(symbol), symbol).toEqual(['main.py:38', 'shapes.py:23']);
  expect(await box.keptAfterRename('Child.kind')).toEqual([]);
  expect(await box.keptAfterRename('Base.label')).toEqual([]);
  expect(await box.related('Sibling.size')).toContain('shapes.py:11');
  for (const symbol of ['Child.size', 'Mixin.size']) expect(await box.delete(symbol)).toContain('shapes.py:11');
  expect(await box.delete('Child.unused')).not.toContain('not deleted');
  expect(await box.delete('Base.unused')).toContain('main.py:26');
  expect(await box.rename('Child.size', 'show')).toContain('is taken');
  expect(await box.rename('Base.unused', 'kind')).toContain('Nothing was changed');
});

test('protocols, unions, abstract bases and stubs tie members together', async () => {
  const box = program({
    'lib.py':
      'def scale(n):\n    return n\n\n\ndef spare():\n    pass\n\n\nclass Box:\n    def weigh(self):\n        return 1\n',
    'lib.pyi':
      'def scale(n: int) -> int: ...\ndef spare() -> None: ...\n\nclass Box:\n    def weigh(self) -> int: ...\n',
    'main.py': `import abc
from typing import Protocol
from lib import Box, scale
class Heavy(Protocol):
    def weigh(self) -> int: ...
class Cat:
    def speak(self): return "c"
class Dog:
    def speak(self): return "d"
class Page:
    def show(self): return self.heading()
class Home(Page):
    def heading(self): return 1
class Help(Page):
    def heading(self): return 2
print(Home().show(), Help().show())
class Job(abc.ABC):
    @abc.abstractmethod
    def perform(self): ...
class Real(Job):
    def perform(self): pass
def total(one: Heavy, pet: Cat | Dog):
    return scale(one.weigh()), pet.speak()
print(total(Box(), Cat()), total(Box(), Dog()), bool(Real()))
`,
  });
  for (const symbol of ['Box.weigh', 'Heavy.weigh', 'Cat.speak', 'scale', 'Real.perform', 'Home.heading'])
    expect(await box.keptAfterRename(symbol), symbol).toEqual([]);
  expect(await box.delete('Real.perform')).toContain('It implements');
  await box.data('delete_symbol', { symbol: 'spare' });
  expect(readFileSync(box.at('lib.pyi'), 'utf8')).not.toContain('spare');
});

test('what a library or the language calls keeps its name', async () => {
  const box = program({
    'main.py': `import threading
class Worker(threading.Thread):
    def run(self): pass
    def helper(self): pass
    def __len__(self): return 0
class Visitor:
    def visit(self, node):
        name = f"on_{type(node).__name__}"
        return getattr(self, name)()
    def on_Leaf(self): pass
class Leaf: pass
def register(f): return f
@register
def plugin(): pass
`,
    'loose.py': 'from missing import Base\nclass Own(Base):\n    def hook(self): pass\n',
  });
  expect(await box.rename('Worker.run')).toContain('which is in a library');
  expect(await box.rename('Worker.helper', 'start')).toContain('is taken');
  expect(await box.rename('Worker.__len__')).toContain('cannot be renamed');
  expect(await box.delete('Worker.run')).toContain('A library may have called it');
  for (const symbol of ['Worker.__len__', 'on_Leaf', 'plugin'])
    expect(await box.delete(symbol)).toContain('not deleted');
  expect(await box.rename('on_Leaf')).toContain('put together');
  expect(await box.rename('Leaf')).toContain('made from Leaf');
  expect(await box.rename('Own.hook')).toContain('could not be found');
});

test('strings that name a symbol follow it, and others stay', async () => {
  const box = program({
    'pkg/__init__.py': 'from .net import fetch\n\n__all__ = ["fetch"]\n',
    'pkg/net.py': `def fetch():
    "fetch is slow"
    return 1
class Client:
    __slots__ = ("retries",)
    def __init__(self):
        self.retries = 3
    def transmit(self) -> "Client":
        return self
`,
    'pkg/other.py': 'def fetch():\n    return 2\n',
    'pyproject.toml': '[project.scripts]\ntool = "pkg.net:fetch"\n',
    'main.py': `from unittest import mock
from pkg import *
from pkg import net
with mock.patch("pkg.net.fetch"), mock.patch("pkg.fetch"), mock.patch.object(net, "fetch"):
    pass
with mock.patch("pkg.other.fetch"):
    print({"fetch": 1} and "could not fetch")
with mock.patch("pkg.net.Client.transmit"), mock.patch.object(net.Client, "transmit"):
    client = net.Client()
print(fetch(), getattr(client, "retries"), hasattr(client, "transmit"))
`,
  });
  expect(await box.keptAfterRename('net.fetch')).toEqual(['main.py:6', 'main.py:7', 'pkg/net.py:2', 'pkg/other.py:1']);
  for (const symbol of ['Client', 'Client.transmit', 'Client.retries'])
    expect(await box.keptAfterRename(symbol), symbol).toEqual([]);
  box.write('more.py', 'STEPS = ["transmit"]\n');
  expect(await box.rename('Client.transmit')).toMatch(/Nothing was renamed.*more.py:1/s);
  box.write('more.py', 'exec("print(client.transmit())")\n');
  expect(await box.rename('Client.transmit')).toMatch(/Nothing was renamed.*more.py:1/s);
  box.write('page.html', '<p>{{ client.retries }}</p>');
  expect(await box.rename('Client.retries')).toMatch(/Nothing was renamed.*page.html:1/s);
});

test('a hit on a value of unknown type is ours only if nothing else could be meant', async () => {
  const box = program({
    'lib.py': `class Cart:
    verbose_log = False
    def checkout_all(self): return 1
    def append(self): return 2
    def render(self): return 3
def render(): return 4
def apply_tax(rate): return rate
`,
    'main.py': `from lib import Cart, apply_tax, render
def use(cart, options):
    return cart.checkout_all(), cart.append(), cart.render(), options and options.verbose_log
print(use(Cart(), None), render(), apply_tax(**{"rate": 1}), "--verbose-log")
`,
  });
  expect(await box.keptAfterRename('Cart.checkout_all')).toEqual([]);
  expect(await box.keptAfterRename('lib.py:6', 'render')).toEqual(['lib.py:5', 'main.py:3']);
  for (const symbol of ['Cart.append', 'Cart.verbose_log', 'lib.py:7:15'])
    expect(await box.rename(symbol), symbol).toContain('Nothing was renamed');
  box.write('more.py', 'import lib\nimport main\nmain.use(lib, None)\n');
  expect(await box.rename('lib.py:6')).toContain('Nothing was renamed');
});

test('a call that fits only one declaration is traced by its arguments', async () => {
  const box = program({
    'main.py': `from typing import TypeVar
Item = TypeVar("Item")
class Printer:
    def emit_row(self, row, width): return row * width
class Counter:
    def emit_row(self): return 1
class Store:
    def __init__(self, client): self.client = client
    def put_blob(self): return self.client.put_blob()
def use(one, other, mode):
    return one.emit_row("a", width=2), other.emit_row(), mode == "emit_row"
print(use(Printer(), Counter(), ""))
`,
    'other.py': 'from typing import TypeVar\nItem = TypeVar("Item")\n',
  });
  expect(await box.keptAfterRename('Printer.emit_row')).toEqual(['main.py:6', 'main.py:11']);
  expect(await box.keptAfterRename('main.Item')).toEqual(['other.py:2']);
  expect(await box.rename('Store.put_blob')).toContain('Nothing was renamed');
});

test('code for another platform is renamed only where it means the symbol', async () => {
  const box = program({
    'lib.py':
      'count = 0\ndef bump():\n    global count\n    count = count + 1\ndef shadow(count):\n    return count\ndef tidy(): return 1\nclass Disk:\n    def spin(self): return 2\nclass Top:\n    def spin(self): return 3\n',
    'main.py': `import sys
from lib import Disk, Top, bump, tidy
if sys.platform == "sunos5":
    def local(tidy):
        return tidy
    print(tidy())
    Top().spin()
    def only_there(): pass
    only_there(Disk().only_there)
print(tidy(), Disk().spin(), bump())
`,
  });
  expect(await box.keptAfterRename('lib.tidy')).toEqual(['main.py:4', 'main.py:5']);
  expect(await box.keptAfterRename('lib.count')).toEqual(['lib.py:5', 'lib.py:6']);
  expect(await box.rename('only_there')).not.toContain('.fresh');
  expect(await box.rename('Disk.spin')).not.toContain('Top().fresh');
});
