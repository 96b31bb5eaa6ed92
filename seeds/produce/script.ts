// Stands in for a model. It keeps no state and knows no data: each step is worked out from its context.
import type { ScriptedReply, ScriptedRequest } from '../../testing/index.ts';
import type { Assessment } from './complaints.ts';
import { CREDIT_TOOL, type Credit, dollars } from './credits.ts';
import type { Complaint, Delivery } from './records.ts';
import { answerFromReport, asksForReport } from './reporting.ts';
import { type Cited, call, resultOf } from './results.ts';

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
  const assessment = resultOf<Assessment>(results, 'get_complaint');
  const delivery = resultOf<Delivery>(results, 'get_delivery');
  if (!assessment || !delivery) return { calls: [call(assessment ? 'get_delivery' : 'get_complaint', { orderId })] };

  const { cases, product, description, finding, creditDueCents, creditId } = assessment.value;
  const cause = `${finding} [${assessment.label}].`;
  const report = [
    `${complaint.customer} reported ${cases} cases of ${product} on ${orderId}: "${description}" [${complaints.label}].`,
    `It went on truck ${delivery.value.truck} [${delivery.label}].`,
    cause,
  ].join('\n');
  if (creditId) return `${report}\nThis complaint has already had credit ${creditId} [${assessment.label}].`;
  if (creditDueCents === 0) return `${report}\nSo I propose no credit.`;

  const credit = resultOf<Credit>(results, PROPOSE_CREDIT);
  if (credit) {
    return `${cause} ${complaint.customer} has been credited ${dollars(credit.value.cents)} as ${credit.value.creditId} [${credit.label}].`;
  }
  const refusal = results.find(({ name }) => name === PROPOSE_CREDIT);
  if (refusal) return `${cause} No credit was issued. ${refusal.text}`;
  return { text: report, calls: [call(PROPOSE_CREDIT, { orderId, cents: creditDueCents, rationale: `${finding}.` })] };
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
