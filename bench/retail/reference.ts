// Calls applied with no harness. Some gold calls are meant to fail, so this refuses what tau2-bench's own tools refuse.
// It shares no rule with policy.ts, which it is there to check.
import type { Call, Order, Shop } from './data.ts';
import {
  isOperation,
  linesOf,
  methodOf,
  OPERATIONS,
  type OperationName,
  orderOf,
  paying,
  returning,
  swapOf,
  swapping,
  totalOf,
} from './shop.ts';

function demand(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise);
}

function inStatus(shop: Shop, { order_id }: Call['args'], status: RegExp): Order {
  const order = orderOf(shop, order_id);
  demand(status.test(order.status), `The order is ${order.status}`);
  return order;
}

function demandFunds(shop: Shop, order: Order, methodId: string, amount: number): void {
  demand((methodOf(shop, order, methodId).balance ?? Infinity) >= amount, 'The gift card holds too little');
}

function checkSwap(shop: Shop, given: Call['args']) {
  const args = swapping.parse(given);
  demand(args.item_ids.length === args.new_item_ids.length, 'The lists differ in length');
  const { order, pairs, difference } = swapOf(shop, args);
  for (const { line, variant } of pairs) {
    demand(
      shop.products[line.product_id]?.variants[variant.item_id]?.available === true,
      'No such variant is available',
    );
  }
  demandFunds(shop, order, args.payment_method_id, difference);
  return pairs;
}

const CHECKS: Partial<Record<OperationName, (shop: Shop, args: Call['args']) => unknown>> = {
  cancel_pending_order(shop, args) {
    inStatus(shop, args, /^pending$/);
    demand(args.reason === 'no longer needed' || args.reason === 'ordered by mistake', 'The reason is not accepted');
  },
  modify_pending_order_address: (shop, args) => inStatus(shop, args, /^pending/),
  modify_pending_order_payment(shop, args) {
    const order = inStatus(shop, args, /^pending/);
    const { payment_method_id: id } = paying.parse(args);
    demand(order.payment_history.length === 1, 'The order has more than one payment');
    demand(order.payment_history[0]?.payment_method_id !== id, 'The order is already paid that way');
    demandFunds(shop, order, id, totalOf(order));
  },
  modify_pending_order_items(shop, args) {
    inStatus(shop, args, /^pending$/);
    demand(
      checkSwap(shop, args).every(({ line, variant }) => line.item_id !== variant.item_id),
      'An item would not change',
    );
  },
  return_delivered_order_items(shop, args) {
    const order = inStatus(shop, args, /^delivered$/);
    const { payment_method_id: id, item_ids } = returning.parse(args);
    const isOriginal = order.payment_history[0]?.payment_method_id === id;
    demand(methodOf(shop, order, id).source === 'gift_card' || isOriginal, 'The refund cannot go there');
    linesOf(order, item_ids);
  },
  exchange_delivered_order_items(shop, args) {
    inStatus(shop, args, /^delivered$/);
    checkSwap(shop, args);
  },
};

export type Applied = { result?: unknown; error?: string };

function attempt(work: () => unknown): Applied {
  try {
    return { result: work() };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

export function isValid(shop: Shop, { name, args }: Call): boolean {
  return !isOperation(name) || attempt(() => CHECKS[name]?.(shop, args)).error === undefined;
}

/** A call that is not the shop's, such as a calculation, changes nothing. */
export function applyDirectly(shop: Shop, { name, args }: Call): Applied {
  if (!isOperation(name)) return {};
  return attempt(() => {
    CHECKS[name]?.(shop, args);
    return OPERATIONS[name].run(shop, args);
  });
}
