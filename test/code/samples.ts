/** One small file in each language, and the declarations in it: kind, qualified name, and what it extends. */
export const SAMPLES = {
  'a.ts': [
    `import { Base } from './base';

/** A cart. */
@sealed
export class Cart<T> extends Base<T> implements shop.Thing {
  items: T[] = [];
  constructor(private id: number) { super(); }
  /** Adds. */
  @logged
  add(item: T): void {
    const local = 1;
    function inner() {}
  }
  get size() { return 0; }
  clear = () => {};
}
export function pick(a: string): string;
export function pick(a: number): number;
export function pick(a: any) { return a; }
export const f = () => 1;
let a = 1, b = 2;
interface Shape { area(o: { deep: number }): number; name: string }
type Id = { raw: string };
enum Colour { Red, Green = 2 }
namespace A.B { export const c = 3; }
`,
    `class Cart: Base Thing; field Cart.items; constructor Cart.constructor; field Cart.id; method Cart.add;
     function Cart.add.inner; property Cart.size; method Cart.clear; function pick; function pick; function pick; function f; variable a; variable b;
     interface Shape; method Shape.area; property Shape.name; type Id; property Id.raw; enum Colour; field Colour.Red;
     field Colour.Green; namespace A.B; variable A.B.c`,
  ],
  'a.tsx': ['export const View = () => <p>text</p>;\n', 'function View'],
  'a.js': [
    `class A extends B { #x = 1; static make() {} }
A.prototype.run = function () {};
exports.go = () => {};
const table = { get() {}, put: () => {} };
`,
    'class A: B; field A.#x; method A.make; function A.run; function go; variable table; method table.get; function table.put',
  ],
  'a.cs': [
    `using System;

namespace Shop.Core;

/// <summary>A cart.</summary>
[Serializable]
public partial class Cart : Base<int>, IThing
{
    int a = 1, b = 2;
    public event Action Changed;
    public int Count { get; set; } = 3;
    public Cart(int id) { }
    /// <summary>Adds.</summary>
    [Obsolete]
    public void Add(int id) { int local = 1; void Inner() { } }
    public void Add([NotNull] string name, params int[] rest) => Add(1);
    void IThing.Run() { }
    public int this[int at] => at;
    public static Cart operator +(Cart x, Cart y) => x;
}
public record Item(string Name);
enum Colour { Red }
`,
    `namespace Shop.Core; class Shop.Core.Cart: Base IThing; field Shop.Core.Cart.a; field Shop.Core.Cart.b;
     field Shop.Core.Cart.Changed; property Shop.Core.Cart.Count; constructor Shop.Core.Cart.Cart(int);
     method Shop.Core.Cart.Add(int); function Shop.Core.Cart.Add.Inner(); method Shop.Core.Cart.Add(string, int[]);
     method Shop.Core.Cart.IThing.Run(); property Shop.Core.Cart.this(int); method Shop.Core.Cart.operator +(Cart, Cart);
     class Shop.Core.Item; property Shop.Core.Item.Name; enum Shop.Core.Colour; field Shop.Core.Colour.Red`,
  ],
  'a.py': [
    `import os

LIMIT: int = 3


@dataclass
class Cart(base.Base, Generic[T], metaclass=Meta):
    """A cart."""

    size = 0

    def __init__(self):
        local = 1

    @cached
    async def add(self, item):
        """Adds."""
        return item
`,
    'variable LIMIT; class Cart: Base Generic; field Cart.size; constructor Cart.__init__; method Cart.add',
  ],
  'a.go': [
    `package shop

import "fmt"

// Cart holds items.
type Cart[T any] struct {
	Base
	a, b int
}

type Sizer interface {
	Size() int
}

const (
	Red = iota
	Green
)

var limit = 3

// Add adds.
func (c *Cart[T]) Add(item T) {
	var local = 1
	fmt.Println(local)
}
`,
    'struct Cart: Base; field Cart.a; field Cart.b; interface Sizer; method Sizer.Size; variable Red; variable Green; variable limit; method Cart.Add',
  ],
  'a.rs': [
    `use std::fmt;

/// A cart.
#[derive(Debug)]
pub struct Cart<T> {
    items: Vec<T>,
}

impl<T> fmt::Display for Cart<T> {
    /// Adds.
    #[inline]
    fn add(&self) {}
}

mod inner {
    pub trait Sizer: Clone { fn size(&self); }
    const LIMIT: u8 = 3;
    enum Colour { Red }
}
`,
    `struct Cart; field Cart.items; impl Cart: Display; method Cart.add; namespace inner; interface inner.Sizer: Clone;
     method inner.Sizer.size; variable inner.LIMIT; enum inner.Colour; field inner.Colour.Red`,
  ],
  'A.java': [
    `package com.shop;

import java.util.List;

/** A cart. */
@Entity
public class Cart extends Base<String> implements Thing, a.Other {
    int a = 1, b = 2;
    Cart(final int id) { int local; }
    /** Adds. */
    @Override
    public void add(List<String> items, int... rest) {}
    enum Colour { RED }
}
`,
    `namespace com.shop; class com.shop.Cart: Base Thing Other; field com.shop.Cart.a; field com.shop.Cart.b;
     constructor com.shop.Cart.Cart(int); method com.shop.Cart.add(List<String>, int...); enum com.shop.Cart.Colour;
     field com.shop.Cart.Colour.RED`,
  ],
  'a.c': [
    `#include <stdio.h>
#define LIMIT 3

struct cart {
	int size;
	void (*drop)(void);
};
typedef struct { int x; } point;
int a = 1, *b;
char *add(int id);

/* Adds. */
char *add(int id)
{
	int local = 1;
	return 0;
}
`,
    'macro LIMIT; struct cart; field cart.size; field cart.drop; type point; field point.x; variable a; variable b; function add; function add',
  ],
  'a.cpp': [
    `namespace shop {
template <typename T>
class Cart : public Base<T> {
 public:
  Cart();
  void add(const std::string &name, int n = 1);
};

/// Adds.
void Cart::add(const std::string& name, int n) {}
}
`,
    `namespace shop; class shop.Cart: Base; constructor shop.Cart.Cart(); method shop.Cart.add(const std::string&, int);
     method shop.Cart.add(const std::string&, int)`,
  ],
  'a.php': [
    `<?php

namespace Shop\\Core;

use Other\\Base;

/** A cart. */
#[Entity]
final class Cart extends Base implements \\Countable
{
    public const LIMIT = 3;
    private int $size = 0;

    /** Adds. */
    #[Pure]
    public function add(int $id): void
    {
        $local = 1;
    }

    private function drop() {}
}
`,
    `namespace Shop.Core; class Shop.Core.Cart: Base Countable; field Shop.Core.Cart.LIMIT; property Shop.Core.Cart.size;
     method Shop.Core.Cart.add; method Shop.Core.Cart.drop`,
  ],
};
