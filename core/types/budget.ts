// What a model call may spend, and against which caps.
import { z } from 'zod';
import { digestOf } from '../../values/digest.ts';
import type { TokenUsage } from './model.ts';

const amount = z.number().nonnegative();

export const amounts = z.object({
  usd: amount,
  tokens: amount.describe('In and out, cached ones too'),
  steps: amount.describe('Attempts at model calls'),
  timeMs: amount,
});
export type Amounts = z.infer<typeof amounts>;

export const measure = amounts.keyof();
export type Measure = z.infer<typeof measure>;

/** A measure that is missing has no cap. */
export const caps = z.strictObject(amounts.shape).partial();
export type Caps = z.infer<typeof caps>;

export const budgetScope = z.enum(['session', 'subjectDay', 'tenantDay']);
export type BudgetScope = z.infer<typeof budgetScope>;
export type SharedScope = Exclude<BudgetScope, 'session'>;

/** A pool is a budget that the sessions which name it share, over any number of days. No config sets its caps. */
export const capScope = z.enum([...budgetScope.options, 'pool']);
export type CapScope = z.infer<typeof capScope>;

export interface BudgetPolicy extends Record<BudgetScope, Caps> {
  /** Whether someone chose a cap on money, rather than leaving the defaults. */
  capsMoney: boolean;
}

export const NOTHING: Amounts = { usd: 0, tokens: 0, steps: 0, timeMs: 0 };

/** The share of a cap at which it is near. */
export const NEAR = 0.8;

/** Takes out the error of adding binary fractions. */
export const tidy = (value: number) => Math.round(value * 1e10) / 1e10;

export function plus(one: Amounts, other: Partial<Amounts>, sign: 1 | -1 = 1): Amounts {
  return {
    usd: tidy(one.usd + sign * (other.usd ?? 0)),
    tokens: one.tokens + sign * (other.tokens ?? 0),
    steps: one.steps + sign * (other.steps ?? 0),
    timeMs: one.timeMs + sign * (other.timeMs ?? 0),
  };
}

export const capsIn = (given: Caps) =>
  Object.entries(given).filter(([, cap]) => cap !== undefined) as [Measure, number][];

/** A cap that was asked for can only lower a configured one, and an admin's raise overrides both. */
export function capsOf(configured: Caps, { asked = {}, raised = {} }: { asked?: Caps; raised?: Caps }): Caps {
  const all = { ...configured };
  for (const [name, cap] of capsIn(asked)) all[name] = Math.min(cap, all[name] ?? cap);
  for (const [name, cap] of capsIn(raised)) if (all[name] !== undefined) all[name] = Math.max(cap, all[name]);
  return all;
}

/** What a model with no price counts for against the default caps: $3 a million tokens in, and $15 out. */
export function standInPrice({ inputTokens, outputTokens }: TokenUsage): number {
  return (inputTokens * 3 + outputTokens * 15) / 1e6;
}

/** Days are UTC. */
export const dayOf = (time: Date) => time.toISOString().slice(0, 10);

/** Whose spend it is: a subject's, by a digest of their id, or with none the whole tenant's. */
export const partyOf = (subjectId?: string) => (subjectId === undefined ? '' : digestOf(['subject', subjectId]));

/** A pool's spend is kept beside the days', under a day on which nothing else was spent. */
export const poolEntry = (pool: string) => ({ day: '1970-01-01', party: `pool:${pool}` });

/** A change to a day's shared spend. `used` includes `held`, which is what is reserved and not yet settled. */
export interface SpendMove {
  day: string;
  used: Amounts;
  held: Amounts;
  /** When the attempt that holds the reservation must be over. */
  until?: string;
}

export interface Account {
  scope: CapScope;
  caps: Caps;
  spent: Amounts;
  held: Amounts;
}

export const capUse = z.object({ scope: capScope, measure, cap: z.number(), spent: z.number() });
export type CapUse = z.infer<typeof capUse>;

export const shortfall = capUse.extend({
  needed: z.number().describe('The least cap that lets the next call be made'),
});
export type Shortfall = z.infer<typeof shortfall>;

export function nearCaps(accounts: Account[]): CapUse[] {
  return accounts.flatMap(({ scope, caps, spent }) =>
    capsIn(caps).flatMap(([measure, cap]) =>
      spent[measure] >= tidy(cap * NEAR) ? { scope, measure, cap, spent: spent[measure] } : [],
    ),
  );
}

/** The first cap that `wanted` would pass. */
export function capPassed(accounts: Account[], wanted: Amounts, { withHeld = false } = {}): Shortfall | undefined {
  for (const { scope, caps, spent, held } of accounts) {
    const total = plus(plus(spent, wanted), withHeld ? held : NOTHING);
    const [measure, cap] = capsIn(caps).find(([name, most]) => total[name] > most) ?? [];
    if (measure && cap !== undefined) return { scope, measure, cap, spent: spent[measure], needed: total[measure] };
  }
  return undefined;
}

/** The most that one call can take. */
export interface Quote {
  inputTokens: number;
  inputUsd: number;
  usdPerOutputToken: number;
  outputTokens: number;
  timeMs: number;
}

/** With less room than this, a reply would only be cut off. */
const LEAST = { outputTokens: 1024, timeMs: 1000 };

export interface Grant {
  reserved: Amounts;
  maxOutputTokens: number;
  timeoutMs: number;
}

/** Shortens the call's reply and time to what the caps leave, or names the cap that leaves too little. */
export function grantFor(accounts: Account[], quote: Quote): Grant | Shortfall {
  const left = (name: Measure) =>
    Math.min(...accounts.map(({ caps, spent }) => (caps[name] ?? Infinity) - spent[name]));
  const affordable = quote.usdPerOutputToken > 0 ? (left('usd') - quote.inputUsd) / quote.usdPerOutputToken : Infinity;
  const room = Math.floor(Math.min(left('tokens') - quote.inputTokens, affordable));
  const maxOutputTokens = Math.min(quote.outputTokens, Math.max(room, LEAST.outputTokens));
  const timeoutMs = Math.min(quote.timeMs, Math.max(Math.floor(left('timeMs')), LEAST.timeMs));
  const reserved = {
    usd: tidy(quote.inputUsd + maxOutputTokens * quote.usdPerOutputToken),
    tokens: quote.inputTokens + maxOutputTokens,
    steps: 1,
    timeMs: timeoutMs,
  };
  return capPassed(accounts, reserved) ?? { reserved, maxOutputTokens, timeoutMs };
}
