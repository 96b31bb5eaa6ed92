// A complaint with the credit policy applied to it. A model explains the finding; it does not have to work it out.
import { z } from 'zod';
import { type EmbeddedDatabase, type Tool, tool } from '../../index.ts';
import { OF_THE_SUBJECT, orderId } from './records.ts';

export interface Assessment {
  complaintId: string;
  product: string;
  cases: number;
  description: string;
  lotId: string;
  finding: string;
  /** Zero if the records show no fault of the distributor's, or the complaint has had its credit. */
  creditDueCents: number;
  creditId?: string;
}

interface CaseFile extends Omit<Assessment, 'finding' | 'creditDueCents' | 'creditId'> {
  creditId: string | null;
  casesBilled: number;
  casesDelivered: number;
  caseCents: number;
  maxCelsius: number;
  peakCelsius: number;
  inspection: 'passed' | 'flagged';
}

const CASE_FILE = `
  select complaints.id as "complaintId", complaints.product_id as product, cases, description, lot_id as "lotId",
         credits.id as "creditId", cases_billed as "casesBilled", cases_delivered as "casesDelivered",
         order_lines.case_cents as "caseCents", max_celsius as "maxCelsius", inspection,
         (select max(celsius) from temperature_readings where order_id = orders.id) as "peakCelsius"
  from complaints
    join order_lines using (order_id, product_id)
    join orders on orders.id = order_id
    join products on products.id = complaints.product_id
    join lots on lots.id = lot_id
    left join credits on complaint_id = complaints.id
  where ${OF_THE_SUBJECT} and orders.id = $2
  order by complaints.id desc limit 1`;

/** What went wrong, and for how many cases the distributor answers. */
function faultIn({ cases, casesBilled, casesDelivered, maxCelsius, peakCelsius, inspection, lotId }: CaseFile) {
  if (casesDelivered < casesBilled) {
    return {
      finding: `Only ${casesDelivered} of ${casesBilled} cases were delivered`,
      owed: Math.min(cases, casesBilled - casesDelivered),
    };
  }
  if (peakCelsius > maxCelsius)
    return { finding: `The load reached ${peakCelsius} °C, over its limit of ${maxCelsius} °C`, owed: cases };
  if (inspection === 'flagged')
    return { finding: `Lot ${lotId} was shipped although flagged at inspection`, owed: cases };
  return { finding: 'The records show no fault of ours', owed: 0 };
}

/** Of the order's latest complaint. */
export async function assess(
  database: EmbeddedDatabase,
  orderId: string,
  subjectId: string | undefined,
): Promise<Assessment> {
  const [file] = await database.query<CaseFile>(CASE_FILE, [subjectId ?? null, orderId]);
  if (!file) throw new Error(`There is no complaint about order ${orderId}`);
  const { complaintId, product, cases, description, lotId, creditId, caseCents } = file;
  const { finding, owed } = faultIn(file);
  const credit = creditId ? { creditDueCents: 0, creditId } : { creditDueCents: owed * caseCents };
  return { complaintId, product, cases, description, lotId, finding, ...credit };
}

export function complaintTool(database: EmbeddedDatabase): Tool {
  return tool({
    name: 'get_complaint',
    tier: 'read',
    description: 'The complaint about an order: what happened, and the credit that is due',
    input: z.object({ orderId }),
    run: ({ orderId }, { subject }) => assess(database, orderId, subject?.id),
  });
}
