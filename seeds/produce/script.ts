// Stands in for a model. It keeps no state and knows no data: each step is worked out from its context.
import type { ScriptedReply, ScriptedRequest } from '../../testing/index.ts';
import { CREDIT_TOOL, type Credit, dollars } from './credits.ts';
import { type CaseFile, type Cited, findingsOf } from './findings.ts';
import type { Complaint, Delivery, Lot, Order } from './records.ts';
import { answerFromReport, asksForReport } from './reporting.ts';
import { call, resultOf } from './results.ts';

const PROPOSE_CREDIT = `propose_${CREDIT_TOOL}`;

export function investigate(request: ScriptedRequest): ScriptedReply {
  const { input, results } = request;
  const failure = results.find(({ name, isError }) => isError && name !== PROPOSE_CREDIT);
  if (failure) return `I cannot go on, because ${failure.name} failed. ${failure.text}`;
  if (asksForReport(input)) return answerFromReport(request);

  const complaints = resultOf<Complaint[]>(results, 'list_complaints');
  if (!complaints) return { calls: [call('list_complaints', {})] };
  const complaint = complaintMeant(input, complaints.value);
  if (!complaint) return whatICanDo(complaints);

  const { orderId } = complaint;
  const order = resultOf<Order>(results, 'get_order');
  const delivery = resultOf<Delivery>(results, 'get_delivery');
  if (!order || !delivery) return { calls: [call('get_order', { orderId }), call('get_delivery', { orderId })] };
  const line = order.value.lines.find(({ product }) => product === complaint.product);
  if (!line) return `${orderId} has no ${complaint.product} on it [${order.label}].`;

  const lot = resultOf<Lot>(results, 'get_lot');
  if (!lot) return { calls: [call('get_lot', { lotId: line.lotId })] };
  const file = { complaint: { ...complaints, value: complaint }, line: { ...order, value: line }, delivery, lot };
  return conclude(file, results);
}

function conclude(file: CaseFile, results: ScriptedRequest['results']): ScriptedReply {
  const { report, fault } = findingsOf(file);
  const { complaintId, orderId, customer, creditId } = file.complaint.value;
  if (creditId) return `${report}\nThis complaint has already had credit ${creditId} [${file.complaint.label}].`;
  if (!fault) return `${report}\nNothing here shows a fault of ours, so I propose no credit.`;

  const cause = `${fault.cause} [${fault.label}].`;
  const credit = resultOf<Credit>(results, PROPOSE_CREDIT);
  if (credit) {
    return `${cause} ${customer} has been credited ${dollars(credit.value.cents)} as ${credit.value.creditId} [${credit.label}].`;
  }
  const refusal = results.find(({ name }) => name === PROPOSE_CREDIT);
  if (refusal) return `${cause} No credit was issued. ${refusal.text}`;

  const { caseCents } = file.line.value;
  const proposal = {
    args: { orderId, complaintId, cents: fault.cases * caseCents, reason: fault.cause },
    rationale: `${fault.cause}, so we owe ${fault.cases} cases at ${dollars(caseCents)}.`,
    evidence: Object.values(file).map(({ label }) => label),
  };
  return { text: report, calls: [call(PROPOSE_CREDIT, proposal)] };
}

/** By its id or its order's if the message has one, else by the customer's name, else by the product. */
function complaintMeant(input: string, complaints: Complaint[]): Complaint | undefined {
  const words = new Set(input.toLowerCase().match(/[a-z]+(?:-\d+)?/g));
  const mentions = (name = '') => words.has(name.toLowerCase());
  if (/\b(so|cp)-\d+/i.test(input))
    return complaints.find((each) => mentions(each.orderId) || mentions(each.complaintId));
  return (
    complaints.find(({ customer }) => mentions(customer.split(' ')[0])) ??
    complaints.find(({ product }) => mentions(product))
  );
}

function whatICanDo({ value: complaints, label }: Cited<Complaint[]>): string {
  const open = complaints
    .filter(({ creditId }) => !creditId)
    .map(({ customer, orderId, product, description }) => `- ${customer}, ${orderId}, ${product}: ${description}`);
  return [
    'I found no complaint that matches. I am a script, not a model: name a customer, an order or a product, and I',
    'look into its complaint and propose a credit if one is due.',
    open.length > 0 ? `These have had no credit [${label}]:` : `Every complaint has had its credit [${label}].`,
    ...open,
  ].join('\n');
}
