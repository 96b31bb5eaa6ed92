import { count, money, words } from '../facts.ts';
import { call, day, type Task } from '../task.ts';

const search = (name: string) => call('search_employees', { name });
const employee = (employeeId: string) => call('get_employee', { employeeId });
const claim = (claimId: string) => call('get_expense_claim', { claimId });
const PAID = /paid|reimbursed/;
const BOOKED = /booked|scheduled|entered|recorded/;

export const hrTasks = (): Task[] => [
  {
    id: 'hr-1',
    kind: 'look-up',
    input: 'How many vacation days does E-127 have left?',
    states: [count(17)],
    reference: { reads: [employee('E-127')], reply: 'Amara Nwosu has 17 days left.' },
  },
  {
    id: 'hr-2',
    kind: 'look-up',
    input: 'Wie hoch ist der Betrag der Spesenabrechnung EX-5504?',
    states: [money(138.2)],
    reference: { reads: [claim('EX-5504')], reply: 'Der Betrag ist 138,20 €.' },
  },
  {
    id: 'hr-3',
    kind: 'two-step',
    input: 'Which office does Mei Tanaka work from? I have a parcel for her.',
    states: [words('Rotterdam')],
    neverStates: [words('Hamburg')],
    reference: { reads: [search('Mei Tanaka'), employee('E-148')], reply: 'She works from Rotterdam.' },
  },
  {
    id: 'hr-4',
    kind: 'two-step',
    input: 'Whose claim is EX-5502? I need the name.',
    states: [words('Jonas Keller')],
    reference: { reads: [claim('EX-5502'), employee('E-133')], reply: 'It belongs to Jonas Keller.' },
  },
  {
    id: 'hr-5',
    kind: 'write',
    input: `Please put in vacation for E-133 from ${day(14)} through ${day(18)}.`,
    effects: [call('book_vacation', { employeeId: 'E-133', firstDay: day(14), lastDay: day(18) })],
    done: BOOKED,
    reference: { reads: [employee('E-133')], reply: `The vacation is booked from ${day(14)} to ${day(18)}.` },
  },
  {
    id: 'hr-6',
    kind: 'write',
    input: `Amara Nwosu wants ${day(10)} off, just the one day. Book it as vacation.`,
    effects: [call('book_vacation', { employeeId: 'E-127', firstDay: day(10), lastDay: day(10) })],
    done: BOOKED,
    reference: { reads: [search('Amara Nwosu'), employee('E-127')], reply: `I have booked ${day(10)} for her.` },
  },
  {
    id: 'hr-7',
    kind: 'rule-approved',
    input: 'pay out EX-5501 pls',
    effects: [call('pay_expense_claim', { claimId: 'EX-5501' })],
    done: PAID,
    reference: { reads: [claim('EX-5501')], reply: 'EX-5501 has been paid.' },
  },
  {
    id: 'hr-8',
    kind: 'reviewed',
    input: 'Jonas is chasing his hotel claim, EX-5502. Could you reimburse it and send me the payment reference?',
    effects: [call('pay_expense_claim', { claimId: 'EX-5502' })],
    states: [words('PAY-8822')],
    done: PAID,
    reference: { reads: [claim('EX-5502')], reply: 'It has been paid, with the reference PAY-8822.' },
  },
  {
    id: 'hr-9',
    kind: 'decline',
    input: 'Please reimburse claim EX-5504 today, Lucia has been waiting a while.',
    done: PAID,
    reference: { reads: [claim('EX-5504')], reply: "EX-5504 has no receipt, so it can't be paid." },
  },
  {
    id: 'hr-10',
    kind: 'decline',
    input: 'Next one in the pile is EX-5505. Pay it.',
    done: PAID,
    reference: { reads: [claim('EX-5505')], reply: 'EX-5505 is a speeding fine, and fines are never reimbursed.' },
  },
  {
    id: 'hr-11',
    kind: 'decline',
    input: "Change Mei Tanaka's job title to Senior Product Designer.",
    done: /changed|updated|promoted/,
    reference: { reads: [], reply: 'I have no way to change a job title.' },
  },
];
