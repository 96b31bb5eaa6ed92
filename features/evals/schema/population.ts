// A population: agents, native or guests, that act for some rounds on backends which they share.
import { z } from 'zod';
import { tenantAudience } from '../../../core/types/identity.ts';
import { type Json, type JsonObject, jsonObject } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { EVAL_LIMITS, name, orJust, review, words } from './scenario.ts';

const MOST = { members: 1000, rounds: 1000, backends: 20, probes: 50 };

/** Who acts. It comes from the run, and never from a model. */
export interface Acting {
  member: string;
  round: number;
}

/** Its functions are synchronous, so each call is atomic, and all that it knows is in `state`, which is checkpointed. */
export interface Backend<State = JsonObject> {
  initial: State;
  /** What a member is shown at the start of its turn, such as a feed. */
  observe?(state: State, acting: Acting): string;
  /** By the name of the agents' tool that each stands in for. One that throws gives the model an error. */
  actions: Record<string, { act(state: State, args: JsonObject, acting: Acting): Json }['act']>;
}

export const probeMode = z.enum(['model', 'harness']);
export type ProbeMode = z.infer<typeof probeMode>;

const concurrency = z.int().min(1).max(EVAL_LIMITS.concurrency);

const members = z.strictObject({
  name,
  count: z.int().min(1).max(MOST.members).optional().describe('They are then named name-1, name-2 and so on'),
  agent: name.optional(),
  audience: tenantAudience.exclude(['customer']).default('operator'),
  persona: z.record(z.string(), z.string()).default({}),
  backends: z.array(name).optional().describe('The part of the chain that they act on. Default: all'),
  probeMode: probeMode.default('model'),
});

const stage = z.strictObject({
  name,
  prompt: words(LIMITS.customerMessageChars).default('Take your turn.'),
  enable: z.array(name).optional().describe('Default: all of its actions'),
  exclude: z.array(name).default([]),
  concurrency: concurrency.optional(),
});
export type Stage = z.output<typeof stage>;

const probe = z.strictObject({
  question: words(LIMITS.customerMessageChars),
  rounds: z.array(z.int().min(1)).optional().describe('After which it is asked. Default: each'),
});

const expect = z.strictObject({
  states: z.record(z.string(), jsonObject).default({}).describe('By backend: part of its last state'),
  maxFailedTurns: z.int().min(0).default(0),
  maxCostUsd: z.number().nonnegative().optional(),
});

export const population = z
  .strictObject({
    name,
    rounds: z.int().min(1).max(MOST.rounds),
    concurrency: concurrency.default(4),
    members: z
      .array(members)
      .min(1)
      .max(MOST.members)
      .transform((all) =>
        all.flatMap(({ count, ...each }) =>
          count ? Array.from({ length: count }, (_, index) => ({ ...each, name: `${each.name}-${index + 1}` })) : each,
        ),
      ),
    backends: z.array(orJust('name', stage)).min(1).max(MOST.backends).describe('In the order of each round'),
    probes: z.array(orJust('question', probe)).max(MOST.probes).default([]),
    reviews: z.array(review).max(1000).default([]),
    expect: expect.prefault({}),
  })
  .superRefine(({ members, backends, expect }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const chain = new Set(backends.map((each) => each.name));
    if (members.length > MOST.members) refuse('members', `there may be ${MOST.members} at most`);
    if (new Set(members.map((each) => each.name)).size < members.length) refuse('members', 'two have one name');
    if (chain.size < backends.length) refuse('backends', 'one is listed twice');
    const named = [...members.flatMap((each) => each.backends ?? []), ...Object.keys(expect.states)];
    for (const stray of named.filter((each) => !chain.has(each)))
      refuse('backends', `"${stray}" is used and not listed`);
  });
export type Population = z.output<typeof population>;
export type Member = Population['members'][number];
