// Staff ask about the customers of tau2-bench's shop, and most answers take a chain of its look-ups. The wordings are
// model-written. The last of each kind is never taught.
import type { z } from 'zod';
import { tool } from '../../index.ts';
import { loadSet, type Order, type User } from '../retail/data.ts';
import { OPERATIONS, orderOf } from '../retail/shop.ts';
import { shuffled, states, type Task, type Workload } from './workload.ts';

const INSTRUCTIONS = "Answer our support staff's questions about the shop's customers and orders.";
const LOOK_UPS = [
  'find_user_id_by_email',
  'find_user_id_by_name_zip',
  'get_user_details',
  'get_order_details',
] as const;
const PER_KIND = { taught: 6, asked: 4 };

interface Kind {
  wordings: ((user: User, order: Order) => string)[];
  start: 'email' | 'name' | 'order';
  /** Undefined if the customer does not suit the question. */
  answer(user: User): unknown;
}

const nameOf = ({ name }: User) => `${name.first_name} ${name.last_name}`;
const balanceOf = (user: User) => Object.values(user.payment_methods).find(({ balance }) => balance)?.balance;

const KINDS: Kind[] = [
  {
    start: 'email',
    answer: ({ address }) => address.city,
    wordings: [
      ({ email }) => `Which city does ${email} live in?`,
      ({ email }) => `What city do we have on file for ${email}?`,
      ({ email }) => `I need the home town of the customer ${email}.`,
    ],
  },
  {
    start: 'email',
    answer: balanceOf,
    wordings: [
      ({ email }) => `What is the gift card balance of ${email}?`,
      ({ email }) => `How much is left on the gift card of ${email}?`,
      ({ email }) => `${email} wants to know their remaining gift card credit.`,
    ],
  },
  {
    start: 'name',
    answer: ({ email }) => email,
    wordings: [
      (user) => `What is the email address of ${nameOf(user)}, zip ${user.address.zip}?`,
      (user) => `How do I reach ${nameOf(user)} in ${user.address.zip} by email?`,
      (user) => `Find the email for ${nameOf(user)}, whose zip code is ${user.address.zip}.`,
    ],
  },
  {
    start: 'name',
    answer: balanceOf,
    wordings: [
      (user) => `What is the gift card balance of ${nameOf(user)}, zip ${user.address.zip}?`,
      (user) => `Does ${nameOf(user)} in ${user.address.zip} have gift card credit, and how much?`,
      (user) => `Tell me how much ${nameOf(user)} (zip ${user.address.zip}) can still spend on a gift card.`,
    ],
  },
  {
    start: 'order',
    answer: ({ email }) => email,
    wordings: [
      (_, { order_id }) => `What is the email address of whoever placed order ${order_id}?`,
      (_, { order_id }) => `Which email should get the update on ${order_id}?`,
      (_, { order_id }) => `I have to write to the buyer of order ${order_id}. What is their email?`,
    ],
  },
];

function taskOf({ start, answer }: Kind, wording: Kind['wordings'][number], user: User, order: Order): Task {
  const firsts: Record<Kind['start'], Task['rounds'][number][number]> = {
    email: { name: 'find_user_id_by_email', args: { email: user.email } },
    name: { name: 'find_user_id_by_name_zip', args: { ...user.name, zip: user.address.zip } },
    order: { name: 'get_order_details', args: { order_id: order.order_id } },
  };
  const value = String(answer(user));
  return {
    input: wording(user, order),
    rounds: [[firsts[start]], [{ name: 'get_user_details', args: { user_id: user.user_id } }]],
    problemsOf: (reply) => (states(reply, value) ? [] : [`the reply lacks ${value}`]),
  };
}

export async function retail(data: string): Promise<Workload> {
  const { shop } = await loadSet(data);
  const customers = shuffled([...new Map(Object.values(shop.orders).map((order) => [order.user_id, order.order_id]))]);
  /** No customer is in two tasks. */
  function next(kind: Kind, wording: number): Task {
    const at = customers.findIndex(([id]) => shop.users[id] && kind.answer(shop.users[id]) !== undefined);
    const [[id = '', orderId] = []] = customers.splice(at, 1);
    return taskOf(
      kind,
      kind.wordings[wording] as Kind['wordings'][number],
      shop.users[id] as User,
      orderOf(shop, orderId),
    );
  }
  const rounds = (count: number, wordingOf: (round: number) => number) =>
    Array.from({ length: count }, (_, round) => KINDS.map((kind) => next(kind, wordingOf(round)))).flat();
  const tools = () =>
    LOOK_UPS.map((name) => {
      const { description, input, run } = OPERATIONS[name];
      return tool<z.ZodObject, unknown>({ name, description, tier: 'read', input, run: (args) => run(shop, args) });
    });
  return {
    name: 'retail',
    instructions: INSTRUCTIONS,
    tools,
    bare: async () => ({ instructions: INSTRUCTIONS, tools: tools() }),
    taught: rounds(PER_KIND.taught, (round) => round % 2),
    asked: rounds(PER_KIND.asked, (round) => (round % 2 === 1 ? 2 : round / 2)),
  };
}
