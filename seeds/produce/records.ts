// What the agent can read. A session that has a subject sees only that customer's complaints, orders and deliveries.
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

export interface OrderLine {
  product: string;
  lotId: string;
  casesBilled: number;
  casesDelivered: number;
  caseCents: number;
  maxCelsius: number;
}

export interface Order {
  orderId: string;
  customer: string;
  placedOn: string;
  lines: OrderLine[];
}

export interface Delivery {
  truck: string;
  driverNote: string | null;
  readings: { at: string; celsius: number }[];
}

export interface Lot {
  lotId: string;
  grower: string;
  inspection: 'passed' | 'flagged';
  inspectionNote: string;
}

export const orderId = z.string().describe('Such as SO-4098');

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
      description: 'List complaints, newest first, with the credit that each has had, if any',
      input: z.object({ orderId: orderId.optional() }),
      run: ({ orderId }, { subject }) =>
        database.query<Complaint>(
          `select complaints.id as "complaintId", name as customer, order_id as "orderId", product_id as product,
                  cases, description, credits.id as "creditId"
           from complaints
             join orders on orders.id = order_id
             join customers on customers.id = customer_id
             left join credits on complaint_id = complaints.id
           where ${OF_THE_SUBJECT} and ($2::text is null or order_id = $2)
           order by filed_on desc, complaints.id desc limit 50`,
          [subject?.id ?? null, orderId ?? null],
        ),
    }),
    tool({
      name: 'get_order',
      private: { customer: 'CUSTOMER' },
      tier: 'read',
      description: "An order's lines: lot, cases billed and delivered, price, and the product's temperature limit",
      input: z.object({ orderId }),
      run: ({ orderId }, { subject }) =>
        one<Order>(
          `order ${orderId}`,
          `select orders.id as "orderId", name as customer, placed_on::text as "placedOn",
                  (select json_agg(json_build_object(
                     'product', product_id, 'lotId', lot_id, 'casesBilled', cases_billed,
                     'casesDelivered', cases_delivered, 'caseCents', order_lines.case_cents, 'maxCelsius', max_celsius
                   ) order by product_id)
                   from order_lines join products on products.id = product_id where order_id = orders.id) as lines
           from orders join customers on customers.id = customer_id
           where ${OF_THE_SUBJECT} and orders.id = $2`,
          [subject?.id ?? null, orderId],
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
      input: z.object({ lotId: z.string().describe('Such as L-2202') }),
      run: ({ lotId }) =>
        one<Lot>(
          `lot ${lotId}`,
          'select id as "lotId", grower, inspection, inspection_note as "inspectionNote" from lots where id = $1',
          [lotId],
        ),
    }),
  ];
}
