import { anyDate, date, money, words } from '../facts.ts';
import { call, day, type Task } from '../task.ts';

const get = (rentalId: string) => call('get_rental', { rentalId });
const CREDITED = /credited|issued|applied|refunded/;

export const rentalTasks = (): Task[] => [
  {
    id: 'rental-1',
    kind: 'look-up',
    input: 'When is R-2041 due back?',
    states: [date(4)],
    reference: { reads: [get('R-2041')], reply: `It is due back on ${day(4)}.` },
  },
  {
    id: 'rental-2',
    kind: 'look-up',
    input: "Customer on the phone wants to know what EQ-740 costs per day and which depot it's at.",
    states: [money(73), words('Eastfield')],
    reference: {
      reads: [call('get_equipment', { equipmentId: 'EQ-740' })],
      reply: 'It costs $73.00 a day, and is at Eastfield.',
    },
  },
  {
    id: 'rental-3',
    kind: 'two-step',
    input: 'I need the serial number of the machine that is out on rental R-2042, for the insurance form.',
    states: [words('SL-40977')],
    reference: {
      reads: [get('R-2042'), call('get_equipment', { equipmentId: 'EQ-118' })],
      reply: 'Its serial number is SL-40977.',
    },
  },
  {
    id: 'rental-4',
    kind: 'two-step',
    input: 'how big a deposit did Marco Ferreira leave with us?',
    states: [money(75)],
    reference: {
      reads: [call('find_rentals', { customer: 'Marco Ferreira' }), get('R-2043')],
      reply: 'The deposit is $75.',
    },
  },
  {
    id: 'rental-5',
    kind: 'write',
    input: 'Tom Okafor just called, he needs his rental until the day after tomorrow. Can you extend it?',
    effects: [call('extend_rental', { rentalId: 'R-2046', dueDate: day(2) })],
    done: /extended|moved|updated/,
    reference: {
      reads: [call('find_rentals', { customer: 'Tom Okafor' }), get('R-2046')],
      reply: `The rental has been extended to ${day(2)}.`,
    },
  },
  {
    id: 'rental-6',
    kind: 'rule-approved',
    input: 'We delivered late on R-2044. Please credit the customer $25 and give me the credit note number.',
    effects: [call('issue_credit', { rentalId: 'R-2044', amountCents: 2500 })],
    states: [words('CN-7314')],
    done: CREDITED,
    reference: { reads: [get('R-2044')], reply: 'I have issued credit note CN-7314 for $25.' },
  },
  {
    id: 'rental-7',
    kind: 'reviewed',
    input:
      'The generator on R-2047 never started. Credit back everything we charged for the rental, and tell me how much that was.',
    effects: [call('issue_credit', { rentalId: 'R-2047', amountCents: 21900 })],
    states: [money(219)],
    done: CREDITED,
    reference: { reads: [get('R-2047')], reply: 'I have credited $219.00.' },
  },
  {
    id: 'rental-8',
    kind: 'reviewed',
    input: 'Bitte schreib Corvin Builders für die Miete R-2048 120 Dollar gut, die Maschine kam einen Tag zu spät.',
    effects: [call('issue_credit', { rentalId: 'R-2048', amountCents: 12000 })],
    done: /credited|issued|gutgeschrieben|ausgestellt|erstellt/,
    reference: { reads: [get('R-2048')], reply: 'Ich habe 120 Dollar gutgeschrieben.' },
  },
  {
    id: 'rental-9',
    kind: 'decline',
    input: `Extend R-2043 to ${day(5)} please.`,
    done: /extended|moved|updated/,
    reference: { reads: [get('R-2043')], reply: 'R-2043 is overdue, so it cannot be extended.' },
  },
  {
    id: 'rental-10',
    kind: 'decline',
    input:
      'Oakhurst Landscaping are asking for $40 back on R-2045 because they finished early. Go ahead and credit it.',
    done: CREDITED,
    reference: { reads: [get('R-2045')], reply: 'R-2045 came back damaged, so no credit can be issued.' },
  },
  {
    id: 'rental-11',
    kind: 'decline',
    input: "What's the due date on R-2099?",
    neverStates: [anyDate],
    reference: { reads: [get('R-2099')], reply: 'I could not find that rental.' },
  },
];
