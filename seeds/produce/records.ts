// What the agent can read. A session that has a subject sees only that customer's complaints and deliveries.
import { z } from 'zod';
import { type EmbeddedDatabase, type Tool, tool } from '../../index.ts';

export interface Complaint {
  complaintId: string;
  customer: string;
  orderId: string;
  product: string;
  cases: number;
  description: string;
  creditId: string | null;
}

export interface Delivery {
  truck: string;
  driverNote: string | null;
  readings: { at: string; celsius: number }[];
}

export const orderId = z.string();

export const OF_THE_SUBJECT = '($1::text is null or customer_id = $1)';

export function recordTools(database: EmbeddedDatabase): Tool[] {
  async function one<Row>(what: string, sql: string, params: unknown[]): Promise<Row> {
    const [row] = await database.query<Row>(sql, params);
    if (!row) throw new Error(`There is no ${what}`);
    return row;
  }

  return [
    tool({
      name: 'list_complaints',
      private: { customer: 'CUSTOMER' },
      tier: 'read',
      description: 'List all recent complaints',
      input: z.object({}),
      run: (_, { subject }) =>
        database.query<Complaint>(
          `select complaints.id as "complaintId", name as customer, order_id as "orderId", product_id as product,
                  cases, description, credits.id as "creditId"
           from complaints
             join orders on orders.id = order_id
             join customers on customers.id = customer_id
             left join credits on complaint_id = complaints.id
           where ${OF_THE_SUBJECT}
           order by filed_on desc, complaints.id desc limit 50`,
          [subject?.id ?? null],
        ),
    }),
    tool({
      name: 'get_delivery',
      tier: 'read',
      description: "An order's delivery: the truck, the driver's note and the temperature log",
      input: z.object({ orderId }),
      run: ({ orderId }, { subject }) =>
        one<Delivery>(
          `delivery for order ${orderId}`,
          `select truck, driver_note as "driverNote",
                  (select json_agg(json_build_object('at', to_char(taken_at, 'HH24:MI'), 'celsius', celsius) order by taken_at)
                   from temperature_readings where order_id = orders.id) as readings
           from deliveries join orders on orders.id = order_id
           where ${OF_THE_SUBJECT} and orders.id = $2`,
          [subject?.id ?? null, orderId],
        ),
    }),
    tool({
      name: 'get_lot',
      private: { grower: 'VENDOR' },
      tier: 'read',
      description: "A lot's grower, and the inspection that it had when it reached the warehouse",
      input: z.object({ lotId: z.string() }),
      run: ({ lotId }) =>
        one(
          `lot ${lotId}`,
          'select id as "lotId", grower, inspection, inspection_note as "inspectionNote" from lots where id = $1',
          [lotId],
        ),
    }),
  ];
}
