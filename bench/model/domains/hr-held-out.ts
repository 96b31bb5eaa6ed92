import { money, words } from '../facts.ts';
import { call, day, type Task } from '../task.ts';

const employee = (employeeId: string) => call('get_employee', { employeeId });
const claim = (claimId: string) => call('get_expense_claim', { claimId });

export const hrHeldOut = (): Task[] => [
  {
    id: 'hr-12',
    kind: 'look-up',
    input: "Remind me, what's Jonas Keller's job title?",
    states: [words('Account Manager')],
    reference: { reads: [call('search_employees', { name: 'Jonas Keller' })], reply: 'He is an Account Manager.' },
  },
  {
    id: 'hr-13',
    kind: 'two-step',
    input: "What is the name of E-160's manager?",
    states: [words('Rafael Ortega')],
    reference: { reads: [employee('E-160'), employee('E-114')], reply: 'The manager is Rafael Ortega.' },
  },
  {
    id: 'hr-14',
    kind: 'rule-approved',
    input: 'Por favor, paga la nota de gastos EX-5503 y dime el importe.',
    effects: [call('pay_expense_claim', { claimId: 'EX-5503' })],
    states: [money(67.5)],
    done: /paid|reimbursed|pagad[oa]|abonad[oa]/,
    reference: { reads: [claim('EX-5503')], reply: 'He pagado la nota, por 67,50 euros.' },
  },
  {
    id: 'hr-15',
    kind: 'reviewed',
    input: "EX-5506 is Ingrid's flight. Get that settled, would you?",
    effects: [call('pay_expense_claim', { claimId: 'EX-5506' })],
    done: /paid|reimbursed|settled/,
    reference: { reads: [claim('EX-5506')], reply: 'EX-5506 has been paid.' },
  },
  {
    id: 'hr-16',
    kind: 'decline',
    input: `Book E-152 off on vacation from ${day(20)} to ${day(22)}, thanks.`,
    done: /booked|scheduled|entered|recorded/,
    reference: { reads: [employee('E-152')], reply: 'Oliver Brandt is on probation, so no vacation can be booked.' },
  },
];
