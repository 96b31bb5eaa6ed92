// The retail set of tau2-bench, as its files have it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';

export const address = z.object({
  address1: z.string(),
  address2: z.string(),
  city: z.string(),
  state: z.string(),
  country: z.string(),
  zip: z.string(),
});

const item = z.looseObject({ item_id: z.string(), price: z.number(), options: z.record(z.string(), z.string()) });

const product = z.looseObject({
  name: z.string(),
  product_id: z.string(),
  variants: z.record(z.string(), item.extend({ available: z.boolean() })),
});

const user = z.looseObject({
  user_id: z.string(),
  name: z.object({ first_name: z.string(), last_name: z.string() }),
  email: z.string(),
  address,
  payment_methods: z.record(z.string(), z.looseObject({ source: z.string(), balance: z.number().optional() })),
});

const order = z.looseObject({
  order_id: z.string(),
  user_id: z.string(),
  status: z.string(),
  address,
  items: z.array(item.extend({ product_id: z.string() })),
  payment_history: z.array(
    z.object({ transaction_type: z.enum(['payment', 'refund']), amount: z.number(), payment_method_id: z.string() }),
  ),
});

const shop = z.object({
  products: z.record(z.string(), product),
  users: z.record(z.string(), user),
  orders: z.record(z.string(), order),
});

const call = z
  .object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) })
  .transform(({ name, arguments: args }) => ({ name, args }));

const task = z
  .object({
    id: z.string(),
    user_scenario: z.object({ instructions: z.object({ known_info: z.string().nullish() }) }),
    evaluation_criteria: z.object({ actions: z.array(call).nullish() }),
    initial_state: z.null('a task with a state of its own is not supported').optional(),
  })
  .transform(({ id, user_scenario, evaluation_criteria }) => ({
    id,
    aboutCustomer: user_scenario.instructions.known_info ?? '',
    gold: evaluation_criteria.actions ?? [],
  }));

export type Shop = z.output<typeof shop>;
export type User = z.output<typeof user>;
export type Order = z.output<typeof order>;
export type Call = z.output<typeof call>;
export type Task = z.output<typeof task>;

export interface RetailSet {
  shop: Shop;
  policy: string;
  tasks: Task[];
}

export async function loadSet(data: string): Promise<RetailSet> {
  const path = (file: string) => join(data, 'retail', file);
  const read = async <Schema extends z.ZodType>(file: string, schema: Schema) => {
    const parsed = schema.safeParse(JSON.parse(await readFile(path(file), 'utf8')));
    if (!parsed.success) throw new Error(`${path(file)}:\n${z.prettifyError(parsed.error)}`);
    return parsed.data;
  };
  return {
    shop: await read('db.json', shop),
    policy: await readFile(path('policy.md'), 'utf8'),
    tasks: await read('tasks.json', z.array(task).min(1)),
  };
}
