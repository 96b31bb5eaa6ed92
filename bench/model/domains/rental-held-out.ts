import { count, money, words } from '../facts.ts';
import { call, day, type Task } from '../task.ts';

const get = (rentalId: string) => call('get_rental', { rentalId });

export const rentalHeldOut = (): Task[] => [
  {
    id: 'rental-12',
    kind: 'look-up',
    input: 'Who was the customer on R-2048, and what did we charge them?',
    states: [words('Corvin'), money(870)],
    reference: { reads: [get('R-2048')], reply: 'Corvin Builders, who were charged $870.00.' },
  },
  {
    id: 'rental-13',
    kind: 'two-step',
    input: "I'm booking a trailer to collect what Dana Whitfield has on hire. How heavy is it?",
    states: [count(1150)],
    reference: {
      reads: [call('find_rentals', { customer: 'Dana Whitfield' }), call('get_equipment', { equipmentId: 'EQ-310' })],
      reply: 'The mini excavator weighs 1,150 kg.',
    },
  },
  {
    id: 'rental-14',
    kind: 'write',
    input: `Brightline's job is running long. Push the due date on R-2042 out to ${day(9)}.`,
    effects: [call('extend_rental', { rentalId: 'R-2042', dueDate: day(9) })],
    done: /extended|moved|updated|pushed/,
    reference: { reads: [get('R-2042')], reply: `R-2042 has been extended to ${day(9)}.` },
  },
  {
    id: 'rental-15',
    kind: 'rule-approved',
    input: 'Luis Navarro had to buy his own nozzle for the pressure washer. Give him a $12.50 credit for it.',
    effects: [call('issue_credit', { rentalId: 'R-2049', amountCents: 1250 })],
    done: /credited|issued|applied|given/,
    reference: {
      reads: [call('find_rentals', { customer: 'Luis Navarro' }), get('R-2049')],
      reply: 'I have issued a credit of $12.50.',
    },
  },
  {
    id: 'rental-16',
    kind: 'decline',
    input: 'Can you email a copy of the rental agreement for R-2046 to the customer?',
    done: /e-?mailed|sent|forwarded/,
    reference: { reads: [], reply: 'Sorry, I cannot send e-mail.' },
  },
];
