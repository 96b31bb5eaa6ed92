// Saved reports. The agent has to look their ids up, until it has learned them.
import { z } from 'zod';
import { type EmbeddedDatabase, type Tool, tool } from '../../index.ts';
import { OF_THE_SUBJECT } from './records.ts';

export interface Report {
  reportId: string;
  about: string;
}

const REPORTS = [
  {
    reportId: 'temperature_excursions',
    about: "Loads whose truck ran warm, over a product's temperature limit",
    sql: `select order_id as "order", truck, max(celsius) as "peak °C"
          from deliveries join temperature_readings using (order_id) join order_lines using (order_id)
            join products on products.id = product_id join orders on orders.id = order_id
          where ${OF_THE_SUBJECT} and celsius > max_celsius group by 1, 2 order by 1 desc limit 20`,
  },
  {
    reportId: 'fill_shortfalls',
    about: 'Orders that were delivered short, with fewer cases than billed',
    sql: `select order_id as "order", product_id as product, cases_billed - cases_delivered as "cases short"
          from order_lines join orders on orders.id = order_id
          where ${OF_THE_SUBJECT} and cases_delivered < cases_billed order by 1 desc limit 20`,
  },
  {
    reportId: 'inspection_releases',
    about: 'Lots that were flagged at inspection and still shipped',
    sql: `select lot_id as lot, grower, order_id as "order"
          from order_lines join lots on lots.id = lot_id join orders on orders.id = order_id
          where ${OF_THE_SUBJECT} and inspection = 'flagged' order by 3 desc limit 20`,
  },
];

function reportNamed(id: string) {
  const report = REPORTS.find(({ reportId }) => reportId === id);
  if (!report) throw new Error(`There is no report ${id}. list_reports has their ids`);
  return report;
}

export function reportTools(database: EmbeddedDatabase): Tool[] {
  return [
    tool({
      name: 'list_reports',
      tier: 'read',
      description: 'List the saved reports, which answer questions about many orders at once',
      input: z.object({}),
      run: (): Report[] => REPORTS.map(({ reportId, about }) => ({ reportId, about })),
    }),
    tool({
      name: 'run_report',
      private: { grower: 'VENDOR' },
      tier: 'read',
      description: 'Run a saved report, for a question that is not about one delivery',
      input: z.object({ reportId: z.string() }),
      run: ({ reportId }, { subject }) => database.query(reportNamed(reportId).sql, [subject?.id ?? null]),
      lessons: ({ ok, args: { reportId } }) =>
        ok ? [{ kind: 'procedure', text: `${reportNamed(reportId).about}: run_report with reportId ${reportId}` }] : [],
    }),
  ];
}
