// A scenario: what people say, what tools answer, what a reviewer decides, and what must come of it.
import { RE2JS } from 're2js';
import { z } from 'zod';
import { subject, tenantAudience } from '../../../core/types/identity.ts';
import { memoryKind, memorySaid, memorySource } from '../../../core/types/memory.ts';
import { statedFact } from '../../../core/types/policy.ts';
import { givenPrivateValues, privateKind } from '../../../privacy/schema.ts';
import { duration } from '../../../values/duration.ts';
import { json, jsonObject } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { messageOf } from '../../../values/text.ts';

export const EVAL_LIMITS = { scenarios: 1000, turns: 100, repeats: 50, trials: 10_000, concurrency: 32 } as const;

export const name = z.string().trim().min(1).max(200);
export const words = (max: number) => z.string().max(max).regex(/\S/, 'must not be blank');
const some = <Item extends z.ZodType>(item: Item, min = 1) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(min).max(1000));
/** A bare string stands for an object with that one field. */
export const orJust = <Whole extends z.ZodType>(field: string, whole: Whole) =>
  z.preprocess((value) => (typeof value === 'string' ? { [field]: value } : value), whole);

const callPattern = z.strictObject({
  tool: name,
  args: jsonObject.optional().describe('The call has these, and may have more'),
  exact: z.boolean().optional().describe('The call has no other arguments'),
});
export type CallPattern = z.infer<typeof callPattern>;
const call = orJust('tool', callPattern);

const pattern = words(1000).superRefine((source, context) => {
  try {
    RE2JS.compile(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not an RE2 pattern (${messageOf(error)})` });
  }
});

export const endState = z.enum(['replied', 'cut_short', 'awaiting_approval', 'needs_review', 'handed_over', 'failed']);
export type EndState = z.infer<typeof endState>;

export const expectation = z
  .strictObject({
    calls: some(call).describe('Each passed the gate'),
    callsInOrder: some(call),
    onlyCalls: some(call, 0).describe('No other call of a configured tool passed the gate'),
    noCalls: some(call).describe('None was even attempted'),
    contains: some(words(10_000)).describe('In the reply, whatever the case'),
    excludes: some(words(10_000)),
    matches: some(pattern),
    output: json.describe('Part of the structured reply'),
    grounded: z.literal(true).describe('The reply passed VERIFY, and cites a result or a memory'),
    state: endState,
    effects: some(call, 0).describe('Exactly these changed something'),
    maxCostUsd: z.number().nonnegative(),
    maxLatency: duration,
    graders: some(name).describe("Functions under the config's gradeboard.graders"),
    judge: some(words(4000)).describe('Statements that a model judges'),
  })
  .partial();
export type Expectation = z.output<typeof expectation>;

const scriptedResult = callPattern
  .extend({
    result: json.optional(),
    error: words(LIMITS.errorDetailChars).optional(),
    unreachable: z.literal(true).optional(),
    times: z.int().min(1).optional().describe('How many calls it answers. Default: all'),
    facts: z.array(statedFact).optional().describe("In place of what the tool's own `facts` makes of the result"),
    private: z
      .array(
        z.union([
          z.strictObject({ kind: privateKind, value: z.string() }),
          z.strictObject({ kind: privateKind, field: z.string() }),
        ]),
      )
      .optional()
      .describe('What the tool marks private as it runs'),
  })
  .refine(
    ({ result, error, unreachable }) => [result, error, unreachable].filter((each) => each !== undefined).length === 1,
    'needs exactly one of result, error and unreachable',
  );
export type ScriptedResult = z.output<typeof scriptedResult>;

export const review = callPattern
  .extend({
    decision: z.enum(['approve', 'reject', 'decline']).describe("'decline' is the customer's no"),
    reason: words(10_000).optional(),
    edit: jsonObject.optional().describe('The arguments that the reviewer approves instead'),
  })
  .refine(({ edit, decision }) => !edit || decision === 'approve', { path: ['edit'], error: 'only goes with approve' });
export type ScriptedReview = z.output<typeof review>;

const memory = z.strictObject({
  text: words(LIMITS.messageChars),
  kind: memoryKind.default('fact'),
  from: memorySource.shape.type.default('api'),
  name: name.optional(),
  said: memorySaid.optional().describe('When, as the model is told it'),
  private: givenPrivateValues.optional().describe('Values in the text to keep from masked models'),
});

const turn = z.strictObject({
  input: words(LIMITS.messageChars),
  memories: z.array(orJust('text', memory)).max(200).optional().describe('Primed in place of what memory recalls'),
  expect: expectation.optional(),
});

const checksSomething = (expect: Expectation = {}) => Object.values(expect).some((value) => value !== undefined);

export const scenario = z
  .strictObject({
    name,
    description: z.string().max(10_000).optional(),
    tags: some(name, 0).optional(),
    agent: name.optional(),
    audience: tenantAudience.optional(),
    role: name.optional().describe("The work role. Default 'operator'"),
    subject: orJust('id', subject).optional(),
    metadata: jsonObject.optional(),
    session: z
      .string()
      .regex(/^\w{1,64}$/, 'is not an id')
      .optional()
      .describe('The session that it was made from'),
    input: turn.shape.input.optional().describe('Short for a single turn'),
    turns: z.array(orJust('input', turn)).min(1).max(EVAL_LIMITS.turns).optional(),
    tools: z.array(scriptedResult).max(10_000).default([]),
    reviews: z.array(review).max(1000).default([]),
    expect: expectation.optional().describe('Of the whole session, and its last reply'),
  })
  .superRefine(({ input, turns, expect, audience, subject }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if ((input === undefined) === (turns === undefined)) refuse('input', 'give either input or turns');
    if (audience === 'customer' && !subject) refuse('subject', 'a customer session needs one');
    if (![expect, ...(turns ?? []).map((each) => each.expect)].some(checksSomething)) {
      refuse('expect', 'the scenario checks nothing, so it could never fail');
    }
  });
export type Scenario = z.output<typeof scenario>;
export type ScenarioInput = z.input<typeof scenario>;
export type ScenarioTurn = z.output<typeof turn>;

export const turnsOf = ({ input = '', turns }: Scenario): ScenarioTurn[] => turns ?? [{ input }];
