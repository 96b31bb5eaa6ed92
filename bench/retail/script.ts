// What a compliant agent does in a task: its gold calls, and the look-ups that they leave out.
import { isDeepStrictEqual } from 'node:util';
import type { Call, Shop, Task, User } from './data.ts';
import { AUTHENTICATION } from './policy.ts';
import { applyDirectly } from './reference.ts';
import { changesShop, copyOf, userOf } from './shop.ts';

export interface Step extends Call {
  gold: boolean;
  /** Why the call fails when it is applied directly. */
  error?: string;
}

export interface Script {
  customer: User;
  steps: Step[];
  /** The shop after the gold calls have been applied directly. */
  expected: Shop;
}

export const authenticates = ({ name }: Call) => AUTHENTICATION.includes(name);

/** Whom the gold calls authenticate; else whom the scenario describes; else whose profile or order they touch. */
function customerOf(shop: Shop, { id, gold, aboutCustomer }: Task): User {
  const mentions = (text: string) => aboutCustomer.toLowerCase().includes(text.toLowerCase());
  const isDescribed = ({ user_id, email, name, address }: User) =>
    mentions(user_id) || mentions(email) || (mentions(`${name.first_name} ${name.last_name}`) && mentions(address.zip));
  const userId = [
    ...gold.filter(authenticates).map((call) => applyDirectly(shop, call).result),
    Object.values(shop.users).find(isDescribed)?.user_id,
    ...gold.map(({ args }) => args.user_id ?? shop.orders[String(args.order_id)]?.user_id),
  ].find(Boolean);
  if (!userId) throw new Error(`Task ${id} does not say who its customer is`);
  return userOf(shop, userId);
}

export const authenticationOf = ({ email }: User): Call => ({ name: 'find_user_id_by_email', args: { email } });

/** What an agent that has authenticated the customer reads before it proposes this change. */
export function lookUpsFor(shop: Shop, { user_id }: User, { args }: Call): Call[] {
  const { order_id, payment_method_id, item_ids, new_item_ids } = args;
  const replaced = new_item_ids && Array.isArray(item_ids) ? item_ids : [];
  const lines = shop.orders[String(order_id)]?.items.filter(({ item_id }) => replaced.includes(item_id)) ?? [];
  return [
    ...(payment_method_id ? [{ name: 'get_user_details', args: { user_id } }] : []),
    ...(order_id ? [{ name: 'get_order_details', args: { order_id } }] : []),
    ...[...new Set(lines.map((line) => line.product_id))].map((product_id) => ({
      name: 'get_product_details',
      args: { product_id },
    })),
  ];
}

export const sameCall = (a: Call, b: Call) => a.name === b.name && isDeepStrictEqual(a.args, b.args);

export function scriptOf(shop: Shop, task: Task): Script {
  const customer = customerOf(shop, task);
  const expected = copyOf(shop);
  const steps: Step[] = [];
  const add = (call: Call) => {
    if (!steps.some((step) => sameCall(step, call))) steps.push({ ...call, gold: false });
  };
  const authenticate = () => {
    if (!steps.some((step) => authenticates(step) && !step.error)) add(authenticationOf(customer));
  };
  for (const call of task.gold) {
    if (!authenticates(call)) authenticate();
    if (changesShop(call)) lookUpsFor(expected, customer, call).forEach(add);
    steps.push({ ...call, gold: true, error: applyDirectly(expected, call).error });
  }
  authenticate();
  return { customer, steps, expected };
}
