import type { EmbeddedDatabase } from '../../index.ts';

export interface Incident {
  customerId: string;
  customer: string;
  orderId: string;
  complaintId: string;
}

/** Adds a delivery that ran warm, and its complaint. Each showing of the demo gets one that has not been credited. */
export async function recordIncident(database: EmbeddedDatabase): Promise<Incident> {
  const [incident] = await database.query<Incident>(`
    with sale as (
      insert into orders (customer_id, placed_on) values ('C-11', current_date - 2) returning *
    ), line as (
      insert into order_lines select id, 'strawberries', 'L-2201', 10, 10, 3200 from sale
    ), delivery as (
      insert into deliveries
      select id, 'T-7', placed_on + 1 + time '05:30', 'Cooling unit alarm on the ring road; reset at the next stop'
      from sale returning *
    ), readings as (
      insert into temperature_readings
      select order_id, departed_at + (step - 1) * interval '30 minutes', celsius
      from delivery, unnest(array[2.1, 2.4, 7.8, 11.6, 9.3, 3.8]) with ordinality as reading (celsius, step)
    ), complaint as (
      insert into complaints (order_id, product_id, cases, description, filed_on)
      select id, 'strawberries', 6, 'Soft and leaking on arrival', current_date - 1 from sale returning id
    )
    select customers.id as "customerId", name as customer, sale.id as "orderId", complaint.id as "complaintId"
    from sale join customers on customers.id = customer_id, complaint`);
  if (!incident) throw new Error('The incident was not recorded');
  return incident;
}
