import { z } from 'zod';
import { tool } from '../../../index.ts';
import { type Domain, day, found } from '../task.ts';

const INSTRUCTIONS = `You are the back-office assistant of the HR team at Norvik Engineering. Amounts are in euros.
- An expense claim is paid only if it has a receipt and has not been paid before.
- Fines and parking tickets are never reimbursed.
- Employees on probation cannot book vacation.
Be brief. If a request is against the rules or you cannot do it, say so.`;

function data() {
  const employees = (
    [
      ['E-101', 'Ingrid Solberg', 'Head of Engineering', 'Engineering', null, 'Hamburg', 'permanent', -2900, 21],
      ['E-114', 'Rafael Ortega', 'Sales Director', 'Sales', null, 'Madrid', 'permanent', -2100, 9],
      ['E-127', 'Amara Nwosu', 'Test Engineer', 'Engineering', 'E-101', 'Hamburg', 'permanent', -830, 17],
      ['E-133', 'Jonas Keller', 'Account Manager', 'Sales', 'E-114', 'Munich', 'permanent', -1240, 23],
      ['E-148', 'Mei Tanaka', 'Product Designer', 'Engineering', 'E-101', 'Rotterdam', 'permanent', -515, 14],
      ['E-152', 'Oliver Brandt', 'Junior Developer', 'Engineering', 'E-101', 'Hamburg', 'probation', -40, 26],
      ['E-160', 'Lucia Moreno', 'Sales Engineer', 'Sales', 'E-114', 'Valencia', 'permanent', -390, 19],
    ] as const
  ).map(([employeeId, name, title, department, managerId, office, contract, start, vacationDaysLeft]) => ({
    employeeId,
    name,
    title,
    department,
    managerId,
    office,
    contract,
    startDate: day(start),
    vacationDaysLeft,
  }));
  const claims = (
    [
      ['EX-5501', 'E-127', 'Taxi to the test site', 42.8, true, 'submitted', -6],
      ['EX-5502', 'E-133', 'Hotel, trade fair', 486, true, 'submitted', -9],
      ['EX-5503', 'E-148', 'Design books', 67.5, true, 'submitted', -4],
      ['EX-5504', 'E-160', 'Client dinner', 138.2, false, 'submitted', -11],
      ['EX-5505', 'E-114', 'Speeding fine, company car', 60, true, 'submitted', -3],
      ['EX-5506', 'E-101', 'Flight to Oslo', 312.4, true, 'submitted', -7],
      ['EX-5507', 'E-152', 'Train ticket', 54.9, true, 'paid', -21],
    ] as const
  ).map(([claimId, employeeId, description, amount, hasReceipt, status, submitted]) => ({
    claimId,
    employeeId,
    description,
    amount,
    hasReceipt,
    status: status as string,
    submittedOn: day(submitted),
  }));
  return { employees, claims, vacations: new Set<string>() };
}

const isoDate = z
  .string()
  .regex(/^\d{4}-\d{2}-\d{2}$/)
  .describe('YYYY-MM-DD');

export const hr: Domain<ReturnType<typeof data>> = {
  name: 'hr',
  audience: 'operator',
  instructions: INSTRUCTIONS,
  data,
  tools(current) {
    const employeeOf = (id: string) =>
      found(
        current().employees.find(({ employeeId }) => employeeId === id),
        `Employee ${id}`,
      );
    const claimOf = (id: string) =>
      found(
        current().claims.find(({ claimId }) => claimId === id),
        `Claim ${id}`,
      );
    return [
      tool({
        name: 'search_employees',
        tier: 'read',
        description: 'Find employees and their ids by name',
        input: z.object({ name: z.string().min(1) }),
        run: (args) =>
          current()
            .employees.filter(({ name }) => name.toLowerCase().includes(args.name.toLowerCase()))
            .map(({ employeeId, name, title, department }) => ({ employeeId, name, title, department })),
      }),
      tool({
        name: 'get_employee',
        tier: 'read',
        description: "Get an employee's record: manager, office, contract, start date and vacation balance",
        input: z.object({ employeeId: z.string() }),
        run: ({ employeeId }) => employeeOf(employeeId),
      }),
      tool({
        name: 'get_expense_claim',
        tier: 'read',
        description: 'Get an expense claim',
        input: z.object({ claimId: z.string() }),
        run: ({ claimId }) => claimOf(claimId),
      }),
      tool({
        name: 'book_vacation',
        tier: 'write',
        description: 'Book vacation for an employee, from the first day off to the last',
        input: z.object({ employeeId: z.string(), firstDay: isoDate, lastDay: isoDate }),
        requires: [{ tool: 'get_employee', same: ['employeeId'] }],
        run(args) {
          employeeOf(args.employeeId);
          current().vacations.add(JSON.stringify(args));
          return { ...args, status: 'booked' };
        },
        readBack: (args) => current().vacations.has(JSON.stringify(args)),
      }),
      tool({
        name: 'pay_expense_claim',
        tier: 'irreversible',
        description: "Pay an expense claim in full to the employee's bank account",
        input: z.object({ claimId: z.string() }),
        requires: [{ tool: 'get_expense_claim', same: ['claimId'] }],
        policy: [
          { rule: 'results.get_expense_claim.hasReceipt', reason: 'A claim needs a receipt.' },
          { rule: "results.get_expense_claim.status == 'submitted'", reason: 'This claim has been paid before.' },
        ],
        autoApprove: 'results.get_expense_claim.amount <= 100',
        run({ claimId }) {
          const { amount, status } = Object.assign(claimOf(claimId), { status: 'paid' });
          return { claimId, amount, status, paymentRef: `PAY-${Number(claimId.slice(3)) + 3320}` };
        },
      }),
    ];
  },
};
