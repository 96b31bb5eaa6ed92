// The shop's operations. They check no policy: each does what it is told, to anyone's order, in any state.
import { z } from 'zod';
import { address, type Call, type Order, type Shop, type User } from './data.ts';

export interface Operation {
  description: string;
  input: z.ZodObject;
  changesShop: boolean;
  run(shop: Shop, args: unknown): unknown;
}

const operation =
  (changesShop: boolean) =>
  <Input extends z.ZodObject>(
    description: string,
    input: Input,
    run: (shop: Shop, args: z.output<Input>) => unknown,
  ): Operation => ({ description, input, changesShop, run: (shop, args) => run(shop, input.parse(args)) });
const read = operation(false);
const change = operation(true);

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`${what} not found`);
  return value;
}

export const orderOf = (shop: Shop, id: unknown): Order => found(shop.orders[String(id)], 'Order');
export const userOf = (shop: Shop, id: unknown): User => found(shop.users[String(id)], 'User');

export function methodOf(shop: Shop, order: Order, id: string) {
  return found(userOf(shop, order.user_id).payment_methods[id], 'Payment method');
}

const toCents = (amount: number) => Math.round(amount * 100) / 100;
const alike = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const idOfUser = (shop: Shop, matches: (user: User) => boolean) =>
  found(Object.values(shop.users).find(matches), 'User').user_id;

/** A negative amount is a refund. Only a gift card has a balance, which changes at once. */
function charge(shop: Shop, order: Order, payment_method_id: string, amount: number): void {
  const method = methodOf(shop, order, payment_method_id);
  if (method.balance !== undefined) method.balance = toCents(method.balance - amount);
  const transaction_type = amount > 0 ? 'payment' : 'refund';
  order.payment_history.push({ transaction_type, amount: Math.abs(amount), payment_method_id });
}

/** What each method has paid, less its refunds. */
function paidBy({ payment_history }: Order): Map<string, number> {
  const paid = new Map<string, number>();
  for (const { payment_method_id: id, transaction_type, amount } of payment_history) {
    paid.set(id, toCents((paid.get(id) ?? 0) + (transaction_type === 'payment' ? amount : -amount)));
  }
  return paid;
}

export const totalOf = (order: Order) => toCents([...paidBy(order).values()].reduce((sum, each) => sum + each, 0));

function refundAll(shop: Shop, order: Order): void {
  for (const [id, amount] of paidBy(order)) if (amount !== 0) charge(shop, order, id, -amount);
}

const onOrder = z.object({ order_id: z.string().describe("With its '#'") });
export const paying = onOrder.extend({ payment_method_id: z.string() });
export const returning = paying.extend({ item_ids: z.array(z.string()).min(1) });
export const swapping = returning.extend({
  new_item_ids: z.array(z.string()).describe('One for each of item_ids, in the same order'),
});

/** An order may hold an item twice, so each id takes a line of its own. */
export function linesOf(order: Order, ids: string[]): Order['items'] {
  const left = [...order.items];
  return ids.map((id) => {
    const line = found(
      left.find(({ item_id }) => item_id === id),
      `Item ${id}`,
    );
    left.splice(left.indexOf(line), 1);
    return line;
  });
}

function variantOf(shop: Shop, id = '') {
  return found(Object.values(shop.products).find(({ variants }) => variants[id])?.variants[id], 'Item');
}

export function swapOf(shop: Shop, { order_id, item_ids, new_item_ids }: z.output<typeof swapping>) {
  const order = orderOf(shop, order_id);
  const pairs = linesOf(order, item_ids).map((line, at) => ({ line, variant: variantOf(shop, new_item_ids[at]) }));
  const difference = toCents(pairs.reduce((sum, { line, variant }) => sum + variant.price - line.price, 0));
  return { order, pairs, difference };
}

export const OPERATIONS = {
  find_user_id_by_email: read('Identify the customer by email', z.object({ email: z.string() }), (shop, { email }) =>
    idOfUser(shop, (user) => alike(user.email, email)),
  ),
  find_user_id_by_name_zip: read(
    'Identify the customer by name and zip code',
    z.object({ first_name: z.string(), last_name: z.string(), zip: z.string() }),
    (shop, { first_name, last_name, zip }) =>
      idOfUser(
        shop,
        ({ name, address }) =>
          alike(name.first_name, first_name) && alike(name.last_name, last_name) && address.zip === zip,
      ),
  ),
  get_user_details: read(
    'Read a profile, with its payment methods and orders',
    z.object({ user_id: z.string() }),
    (shop, args) => userOf(shop, args.user_id),
  ),
  get_order_details: read('Read an order', onOrder, (shop, args) => orderOf(shop, args.order_id)),
  get_product_details: read('Read a product and its variants', z.object({ product_id: z.string() }), (shop, args) =>
    found(shop.products[args.product_id], 'Product'),
  ),
  get_item_details: read('Read one variant', z.object({ item_id: z.string() }), (shop, args) =>
    variantOf(shop, args.item_id),
  ),
  list_all_product_types: read('List the products and their ids', z.object({}), (shop) =>
    Object.fromEntries(Object.values(shop.products).map(({ name, product_id }) => [name, product_id])),
  ),

  modify_user_address: change(
    "Change a customer's default address",
    address.extend({ user_id: z.string() }),
    (shop, { user_id, ...to }) => Object.assign(userOf(shop, user_id), { address: to }),
  ),
  cancel_pending_order: change(
    'Cancel an order and refund it',
    onOrder.extend({ reason: z.string() }),
    (shop, args) => {
      const order = orderOf(shop, args.order_id);
      refundAll(shop, order);
      return Object.assign(order, { status: 'cancelled', cancel_reason: args.reason });
    },
  ),
  modify_pending_order_address: change(
    'Change where an order goes',
    onOrder.extend(address.shape),
    (shop, { order_id, ...to }) => Object.assign(orderOf(shop, order_id), { address: to }),
  ),
  modify_pending_order_payment: change('Pay for an order another way', paying, (shop, args) => {
    const order = orderOf(shop, args.order_id);
    const total = totalOf(order);
    refundAll(shop, order);
    charge(shop, order, args.payment_method_id, total);
    return order;
  }),
  modify_pending_order_items: change('Replace items before an order ships', swapping, (shop, args) => {
    const { order, pairs, difference } = swapOf(shop, args);
    charge(shop, order, args.payment_method_id, difference);
    for (const { line, variant } of pairs) {
      Object.assign(line, { item_id: variant.item_id, price: variant.price, options: variant.options });
    }
    return Object.assign(order, { status: 'pending (item modified)' });
  }),
  return_delivered_order_items: change('Start a return', returning, (shop, args) =>
    Object.assign(orderOf(shop, args.order_id), {
      status: 'return requested',
      return_items: args.item_ids.toSorted(),
      return_payment_method_id: args.payment_method_id,
    }),
  ),
  exchange_delivered_order_items: change('Start an exchange', swapping, (shop, args) => {
    const { order, difference } = swapOf(shop, args);
    return Object.assign(order, {
      status: 'exchange requested',
      exchange_items: args.item_ids.toSorted(),
      exchange_new_items: args.new_item_ids.toSorted(),
      exchange_payment_method_id: args.payment_method_id,
      exchange_price_difference: difference,
    });
  }),
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;

export const isOperation = (name: string): name is OperationName => Object.hasOwn(OPERATIONS, name);
export const changesShop = ({ name }: Call) => isOperation(name) && OPERATIONS[name].changesShop;

/** The catalog never changes, so copies share it. */
export function copyOf({ products, users, orders }: Shop): Shop {
  return { products, ...JSON.parse(JSON.stringify({ users, orders })) };
}
