// How the script reads the records: the credit policy of the agent's instructions, as code.
import type { Complaint, Delivery, Lot, OrderLine } from './records.ts';

/** A tool's result, with the label that cites it. */
export interface Cited<Value> {
  value: Value;
  label: string;
}

export interface CaseFile {
  complaint: Cited<Complaint>;
  line: Cited<OrderLine>;
  delivery: Cited<Delivery>;
  lot: Cited<Lot>;
}

export interface Findings {
  /** Sentences with citations. */
  report: string;
  /** Null if the records show no fault of the distributor's. */
  fault: { cause: string; label: string; cases: number } | null;
}

export function findingsOf({ complaint, line, delivery, lot }: CaseFile): Findings {
  const { customer, cases, product, orderId, description } = complaint.value;
  const { casesBilled, casesDelivered, maxCelsius } = line.value;
  const { truck, readings } = delivery.value;
  const { lotId, inspection, inspectionNote } = lot.value;
  const warm = readings.filter(({ celsius }) => celsius > maxCelsius).length;
  const peak = Math.max(...readings.map(({ celsius }) => celsius));
  const missing = casesBilled - casesDelivered;

  const transit =
    warm > 0 ? `was over that limit for ${warm} of ${readings.length} readings` : 'stayed within that limit';
  const report = [
    `${customer} reported ${cases} cases of ${product} on ${orderId}: "${description}" [${complaint.label}].`,
    `We billed ${casesBilled} cases and delivered ${casesDelivered}, to be kept at ${maxCelsius} °C or below [${line.label}].`,
    `Truck ${truck} ${transit}, and peaked at ${peak} °C [${delivery.label}].`,
    `Lot ${lotId} ${inspection === 'passed' ? 'passed' : 'was flagged at'} inspection: "${inspectionNote}" [${lot.label}].`,
  ].join('\n');

  const faults = [
    missing > 0 && {
      cause: `Only ${casesDelivered} of ${casesBilled} cases were delivered`,
      label: line.label,
      cases: Math.min(cases, missing),
    },
    warm > 0 && { cause: `The load reached ${peak} °C on truck ${truck}`, label: delivery.label, cases },
    inspection === 'flagged' && { cause: `Lot ${lotId} was shipped although flagged`, label: lot.label, cases },
  ];
  return { report, fault: faults.find(Boolean) || null };
}
