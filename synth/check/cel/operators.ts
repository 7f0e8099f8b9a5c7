// Operators, where the server's differ from the library's. It lets none be registered anew, so we wrap those in its tree.
import { inByteOrder } from './collections';
import { timeSumOf } from './conversions';
import { UNKNOWN } from './outcome';
import { inOrderOf, unionOf } from './unordered';

type Operator = (left: unknown, right: unknown, node: unknown, evaluator: unknown) => unknown;
type Wrapper = (own: Operator) => Operator;

const equality: Wrapper = (own) => (left, right, node, evaluator) =>
  own(typeof left === 'object' ? inOrderOf(left, right) : left, right, node, evaluator);
const comparison: Wrapper = (own) => (left, right, node, evaluator) =>
  own(inByteOrder(left), inByteOrder(right), node, evaluator);

const WRAPPERS: Readonly<Record<string, Wrapper | undefined>> = {
  '==': equality,
  '!=': equality,
  '<': comparison,
  '<=': comparison,
  '>': comparison,
  '>=': comparison,
  '+': (own) => (left, right, node, evaluator) =>
    unionOf(left, right) ?? timeSumOf(left, 1n, right) ?? own(left, right, node, evaluator),
  '-': (own) => (left, right, node, evaluator) => timeSumOf(left, -1n, right) ?? own(left, right, node, evaluator),
  in: (own) => (left, right, node, evaluator) => {
    if (right instanceof Map && right.get(left) === UNKNOWN && !right.has(left)) return UNKNOWN.constructor;
    if (typeof left !== 'object' || !Array.isArray(right)) return own(left, right, node, evaluator);
    return right.some((entry) => own(inOrderOf(left, entry), [entry], node, evaluator));
  },
};

/** The tree must have been checked, which gives each operator its `handle`. */
export function wrapOperators(tree: unknown): void {
  if (Array.isArray(tree)) return tree.forEach(wrapOperators);
  const node = tree as { readonly op?: string; readonly args?: unknown; handle?: Operator } | null;
  if (!node?.op) return;
  node.handle &&= WRAPPERS[node.op]?.(node.handle) ?? node.handle;
  wrapOperators(node.args);
}
