/** Complexity, calls and a fingerprint for each function. The grammars name these nodes alike, so one table serves. */
import type { Node, TreeCursor } from 'web-tree-sitter';
import { field, typeName } from '../../languages/common/grammar.ts';
import { type Declaration, isFunction, type Mention } from '../../languages/common/model.ts';

export interface Measures {
  /** The place of its declaration. */
  place: number;
  /** McCabe's: one, and one for each branch. */
  cyclomatic: number;
  /** After SonarSource's: breaks in the flow, weighted by their nesting. */
  cognitive: number;
  calls: Mention[];
  tokens: number;
  /** The least hashes of its runs of tokens, with names and literals made alike. */
  fingerprint: Int32Array;
}

export const FINGERPRINT_LENGTH = 64;
const RUN = 5;

const IF = /^(if_(statement|expression)|elif_clause|else_if_clause)$/;
const BRANCH =
  /^((for|for_in|for_range|foreach|enhanced_for|while|do|loop)_(statement|expression|loop)|catch_clause|except_clause|(ternary|conditional)_expression|for_in_clause|if_clause)$/;
const SWITCH = /^(\w*switch_(statement|expression)|select_statement|match_(statement|expression))$/;
const CASE =
  /^(switch_case|case_statement|switch_section|switch_expression_arm|switch_label|(expression|type|communication)_case|match_arm|case_clause|match_conditional_expression)$/;
const LAMBDA =
  /^(arrow_function|function_(expression|declaration|definition)|lambda(_expression)?|func_literal|closure_expression|anonymous_function)$/;
const CALL =
  /^(call|(call|invocation|new|object_creation|function_call|member_call|scoped_call)_expression|(method|macro)_invocation)$/;
const LOGICAL = /^(&&|\|\||\?\?|and|or)$/;
const LITERAL = /string|number|integer|float|_literal$/;

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

function fingerprintOf(tokens: number[]): Int32Array {
  const least = new Int32Array(FINGERPRINT_LENGTH).fill(2 ** 31 - 1);
  for (let at = RUN; at <= tokens.length; at++) {
    let hash = tokens.slice(at - RUN, at).reduce((mixed, token) => Math.imul(mixed, 31) + token, 0);
    for (let place = 0; place < FINGERPRINT_LENGTH; place++) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + 0x297a2d39;
      least[place] = Math.min(least[place], hash | 0);
    }
  }
  return least;
}

class Meter {
  cyclomatic = 1;
  cognitive = 0;
  readonly calls: Mention[] = [];
  readonly tokens: number[] = [];
  private lastOperator = '';
  private followsElse = false;

  /** Takes the nodes in order. Returns whether what lies in this one is nested a level deeper. */
  visit(cursor: TreeCursor, nesting: number): boolean {
    const type = cursor.nodeType;
    if (!cursor.nodeIsNamed) {
      this.sign(type);
      return false;
    }
    const { followsElse } = this;
    this.followsElse = false;
    if (/statement|declaration/.test(type)) this.lastOperator = '';
    if (CALL.test(type)) this.call(cursor.currentNode);
    if (CASE.test(type) && !/^(default|case _:|_ )/.test(cursor.nodeText.slice(0, 8))) this.cyclomatic++;
    if (IF.test(type) || BRANCH.test(type)) this.cyclomatic++;
    if (IF.test(type) && (followsElse || type.startsWith('el'))) {
      this.cognitive += Number(!followsElse);
      return false;
    }
    const breaksFlow = IF.test(type) || BRANCH.test(type) || SWITCH.test(type);
    if (breaksFlow) this.cognitive += 1 + nesting;
    return breaksFlow || LAMBDA.test(type);
  }

  leaf(cursor: TreeCursor): void {
    const type = cursor.nodeType;
    // What is called and what members are used tell functions apart; the names of variables do not.
    const isMember = /^(property|field)_identifier$/.test(type) || this.calls.at(-1)?.at === cursor.startIndex;
    if (!type.includes('comment'))
      this.tokens.push(hashOf(isMember ? cursor.nodeText : LITERAL.test(type) ? 'literal' : type));
  }

  private sign(type: string): void {
    this.followsElse = type === 'else';
    if (type === 'else' || type === 'goto') this.cognitive++;
    if (!LOGICAL.test(type)) return;
    this.cyclomatic++;
    if (type !== this.lastOperator) this.cognitive++;
    this.lastOperator = type;
  }

  private call(node: Node): void {
    const called = ['name', 'function', 'constructor', 'type', 'macro'].map((name) => field(node, name)).find(Boolean);
    const name = typeName(called ?? node.firstNamedChild);
    if (name && /^[\p{L}_$#][\p{L}\p{N}_$]*$/u.test(name.text))
      this.calls.push({ name: name.text, at: name.startIndex });
  }
}

function measure(body: Node, place: number): Measures {
  const meter = new Meter();
  const cursor = body.walk();
  const nestings = [0];
  for (let isDone = false; !isDone; ) {
    const nesting = nestings[nestings.length - 1];
    const isDeeper = meter.visit(cursor, nesting);
    if (cursor.gotoFirstChild()) {
      nestings.push(nesting + Number(isDeeper));
      continue;
    }
    meter.leaf(cursor);
    while (!isDone && !cursor.gotoNextSibling()) {
      isDone = !cursor.gotoParent();
      nestings.pop();
    }
  }
  cursor.delete();
  const { cyclomatic, cognitive, calls, tokens } = meter;
  return {
    place,
    cyclomatic,
    cognitive,
    calls: calls.sort((a, b) => a.at - b.at),
    tokens: tokens.length,
    fingerprint: fingerprintOf(tokens),
  };
}

export function measureAll(root: Node, declarations: Declaration[]): Measures[] {
  return declarations.flatMap((declaration, place) => {
    const { body, kind } = declaration;
    const node = body && (isFunction(declaration) || kind === 'property') && root.descendantForIndex(...body);
    return node ? measure(node, place) : [];
  });
}
