// Budgets as the API takes and shows them.
import { z } from 'zod';
import { amounts, budgetScope, caps, shortfall } from '../core/types/budget.ts';

const subjectId = z.string().min(1).max(200);

const account = z.object({
  scope: budgetScope,
  caps: caps.describe('With any raise'),
  spent: amounts,
  held: amounts.describe('Reserved by calls that are under way'),
});

export const budgets = z.object({ day: z.string().describe('In UTC'), accounts: z.array(account) });
export type Budgets = z.infer<typeof budgets>;

export const sessionBudgets = budgets.extend({
  exhausted: shortfall.nullable().describe('The cap that has paused the session'),
  tools: z.array(account.omit({ scope: true, held: true }).extend({ tool: z.string() })),
});
export type SessionBudgets = z.infer<typeof sessionBudgets>;

// PostgreSQL has no year 0.
const day = z.iso.date().refine((date) => !date.startsWith('0000'), 'there is no year 0');

export const budgetQuery = z.strictObject({ subjectId: subjectId.optional(), day: day.optional() });
export type BudgetQuery = z.infer<typeof budgetQuery>;

export const raise = z.strictObject({
  caps: caps.refine((given) => Object.keys(given).length > 0, 'expected usd, tokens, steps or timeMs'),
  reason: z.string().max(2000).optional(),
});
export type Raise = z.infer<typeof raise>;

export const dayRaise = raise.extend({ subjectId: subjectId.optional().describe("Without it, the tenant's caps") });
export type DayRaise = z.infer<typeof dayRaise>;

const heldSession = shortfall.extend({ sessionId: z.string() });
export type HeldSession = z.infer<typeof heldSession>;

export const raisedBudgets = budgets.extend({
  resumed: z.int().describe('How many sessions the raise let go on'),
  held: z.array(heldSession).describe('Those that a cap, this one or another, paused again at once'),
});
export type RaisedBudgets = z.infer<typeof raisedBudgets>;
