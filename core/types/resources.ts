// What the API returns. The routes, the OpenAPI document and the client all take their types from here.

import { z } from 'zod';
import { json, jsonObject } from '../../values/json.ts';
import { attachment, fileSource } from './attachments.ts';
import { shortfall } from './budget.ts';
import {
  awaitedInput,
  closeReason,
  cutShort,
  deadLetterReason,
  erasureReason,
  escalationReason,
  grounding,
  holdReason,
  rejectionCode,
  replyCheck,
  resolution,
  suspendReason,
  turnFailure,
  turnOutcome,
} from './codes.ts';
import { audience, entryChannel, forkPoint, subject } from './identity.ts';
import { modelErrorCode, tokenUsage } from './model.ts';
import { reviewPolicy } from './policy.ts';
import { wait } from './waits.ts';

export const sessionStatus = z.enum([
  'running',
  'waiting',
  'awaiting_approval',
  'awaiting_input',
  'needs_review',
  'idle',
  'suspended',
  'closed',
]);

export const usage = tokenUsage.extend({
  modelCalls: z.int(),
  toolCalls: z.int(),
  costUsd: z
    .number()
    .describe("All that it was charged at a known price: models, priced tools, calls cut short, and its children's"),
  unpricedCalls: z.int().describe('Model calls whose cost is unknown, and so is missing from costUsd'),
});
export type Usage = z.infer<typeof usage>;

export const claim = z.object({ text: z.string(), evidence: z.array(z.string()) });

/** If a child session ran the effect, `callId` is the call that started the child. */
export const effect = z.object({
  callId: z.string(),
  tool: z.string(),
  recalled: z.literal(true).optional().describe('It had run before a fork, and was answered from the record'),
});

export const dryRun = z.object({ ok: z.boolean(), text: z.string() });

/** Milliseconds into the call's recording. */
export const callSpan = z.object({ startMs: z.int(), endMs: z.int() });

export type CallSpan = z.infer<typeof callSpan>;

export const evidence = z.object({
  label: z.string(),
  kind: z.enum(['input', 'memory', 'tool_result', 'supplied_result', 'calculation', 'proposal']),
  seq: z.int().describe('The event that holds it whole'),
  tool: z.string().optional(),
  args: jsonObject.optional(),
  memoryId: z.string().optional(),
  source: fileSource.optional().describe('Set if it was read from a file'),
  said: callSpan.optional().describe("Where it is in the call's recording"),
  excerpt: z.string(),
});
export type Evidence = z.infer<typeof evidence>;

export const reply = z.object({
  turnId: z.string(),
  text: z.string(),
  verified: z.boolean().describe('False if the reply still failed a check after its corrections'),
  grounding,
  checks: z.array(replyCheck).describe('Those that it passed. Empty for a reply of release 0.1.0'),
  effects: z.array(effect).describe('The tools with an effect that ran in its turn'),
  cutShort: cutShort.optional().describe('Set if a limit refused a call of its turn, so that work may be left undone'),
  problems: z.array(z.string()),
  inferenceNotes: z.array(z.string()).describe('Why the agent chose between conflicting evidence as it did'),
  evidence: z.array(evidence),
  claims: z.array(claim),
  output: json.optional().describe("The parsed reply, if the agent or the message has an 'output' schema"),
});
export type Reply = z.infer<typeof reply>;

export const sessionSummary = z.object({
  id: z.string(),
  status: sessionStatus,
  tenant: z.string(),
  agent: z.string(),
  actor: z.string(),
  audience,
  subjectId: z.string().nullable(),
  startedAt: z.string(),
  updatedAt: z.string(),
  usage,
  erased: z
    .object({ reason: erasureReason, at: z.string(), seq: z.int() })
    .optional()
    .describe("Its latest tombstone. After a 'redaction' some bodies are gone, and otherwise all"),
  ending: z
    .enum(['stopping', 'closing'])
    .optional()
    .describe('A stop or a close has been accepted, and waits for what cannot be called back'),
  exhausted: shortfall.optional().describe('The cap that has paused it'),
  outage: z
    .object({ model: z.string(), cause: modelErrorCode, since: z.string(), until: z.string() })
    .optional()
    .describe("The provider that a 'waiting' session waits for, if it is one, and when it will give up"),
});
export type SessionSummary = z.infer<typeof sessionSummary>;

export const pendingInput = z.object({
  callId: z.string(),
  tool: z.string(),
  awaits: awaitedInput.describe("A client tool's result, or credentials"),
  args: jsonObject.optional().describe('Of a client tool'),
  names: z.array(z.string()).optional().describe('Of the credentials'),
  until: z.string().describe('When the call fails, if nothing has come'),
});
export type PendingInput = z.infer<typeof pendingInput>;

export const turn = z.object({
  turnId: z.string(),
  sessionId: z.string(),
  state: z.enum(['queued', 'open', ...turnOutcome.options]),
  status: sessionStatus.describe("The session's"),
  failure: turnFailure.optional(),
  cutShort: cutShort.optional().describe("The limit behind the state 'cut_short', or one that came before a failure"),
  reply: reply.nullable(),
  pendingInputs: z.array(pendingInput).describe("The session's"),
  waits: z.array(wait).describe("The session's"),
});
export type TurnView = z.infer<typeof turn>;

export const session = sessionSummary.extend({
  currentAgent: z.string().describe('The agent that has the conversation: `agent`, until a hand-off'),
  routeId: z.string(),
  entryChannel,
  dataPlanes: z.array(z.string()),
  correlationId: z.string().nullable(),
  drivenBy: z.literal('client').optional().describe("Set for an MCP client's session, which takes no messages"),
  parentSessionId: z.string().nullable(),
  previousSessionId: z.string().nullable().describe('The session that timed out, or was replaced, before this one'),
  continuedIn: z.string().optional().describe('The latest session that has followed it. Only a read of it says so'),
  subject: subject.nullable(),
  metadata: jsonObject,
  forkOf: forkPoint.optional().describe('The session that it was forked from, and the last event that it shares'),
  closeReason: closeReason.nullable(),
  suspendReason: suspendReason.optional().describe('Set if the harness, not a person, suspended it'),
  seq: z.int().describe('Of the latest event'),
  turn: turn
    .pick({ turnId: true, state: true, failure: true, cutShort: true })
    .nullable()
    .describe('The open turn, else the latest'),
  reply: reply.nullable().describe('The latest reply'),
  backends: z
    .record(z.string(), z.object({ calls: z.int(), failures: z.int() }))
    .describe("By MCP server, or 'local'. Each error and each failed attempt is a failure"),
  effectsUnderWay: z.array(z.string()).optional().describe('The tools with an effect that have started, if any have'),
  pendingProposals: z.array(z.string()),
  pendingInputs: z.array(pendingInput),
  waits: z.array(wait).describe('The calls that sleep, or wait for an event'),
  openDeadLetters: z.array(z.string()),
  escalationId: z.string().nullable().describe('Set while a person has, or is asked to take, the session'),
});
export type SessionView = z.infer<typeof session>;

export const earlierMessage = z.object({
  from: z.enum(['user', 'assistant']),
  text: z.string(),
  turnId: z.string().optional().describe('Its turn in the session that was forked'),
});
export type EarlierMessage = z.infer<typeof earlierMessage>;

export const conversationItem = z.discriminatedUnion('role', [
  z.object({
    role: z.literal('user'),
    at: z.string(),
    turnId: z.string(),
    text: z.string(),
    attachments: z.array(attachment).optional(),
    state: turn.shape.state,
    unreportedEffects: z.array(effect).optional().describe('Those that ran for it in a turn that ended with no reply'),
    peer: z
      .string()
      .optional()
      .describe('The other agent that sent it. `text` is then the JSON that the model is shown'),
  }),
  reply.extend({
    role: z.literal('assistant'),
    at: z.string(),
    rating: z.enum(['up', 'down']).optional().describe('The latest that you gave it'),
  }),
  earlierMessage.extend({ role: z.literal('earlier'), at: z.string() }).describe('Imported, or from before a fork'),
  z.object({ role: z.literal('person'), at: z.string(), actor: z.string(), text: z.string() }),
  z.object({
    role: z.literal('notice'),
    at: z.string(),
    turnId: z.string(),
    text: z.string(),
    about: z.literal('file').optional().describe('It says why a file was not read'),
  }),
]);
export type ConversationItem = z.infer<typeof conversationItem>;

export const proposalStatus = z.enum([
  'awaiting_confirmation',
  'confirmed',
  'pending',
  'approved',
  'rejected',
  'expired',
  'withdrawn',
  'shadowed',
  'executed',
  'failed',
]);

const via = z.string().optional().describe("The integration that passed on the actor's decision");

const approval = z.object({
  actor: z.string(),
  via,
  at: z.string(),
  reason: z.string().optional(),
  role: z.string().optional(),
  expertise: z.array(z.string()).optional(),
  signature: z.string().optional(),
});

const letterResolution = z.object({
  action: z.enum([...resolution.options, 'late_outcome']),
  actor: z.string().nullable(),
  at: z.string(),
  reason: z.string().optional(),
  result: z.string().optional().describe('What the reviewer supplied'),
});

export const undo = z.object({
  status: z.enum(['running', 'undone', 'failed', 'unknown']),
  sessionId: z.string(),
  detail: z.string().describe('What the undo returned, or why it failed'),
  deadLetterId: z.string().nullable().describe('Of a failure or an unknown outcome that waits in the queue'),
});
export type Undo = z.infer<typeof undo>;

export const proposal = z.object({
  id: z.string(),
  sessionId: z.string(),
  agent: z.string(),
  proposedFor: z.string().describe("The session's actor"),
  subject: subject.nullable(),
  tool: z.string(),
  batchId: z.string().optional().describe('Shared by the proposals that are reviewed as one'),
  args: jsonObject,
  rationale: z.string(),
  evidence: z.array(evidence),
  digest: z.string().describe('Covers the tool and these exact arguments. A decision must quote it'),
  revision: z.int(),
  edited: z
    .object({ by: z.array(z.string()), from: jsonObject })
    .optional()
    .describe('The reviewers who have edited it, and the arguments that the agent proposed'),
  status: proposalStatus,
  held: z.object({ reason: holdReason, detail: z.string() }).nullable().describe('Why no rule approved it'),
  dryRun: dryRun.nullable(),
  provenance: z.object({
    turnId: z.string(),
    model: z.string(),
    policyVersion: z.string(),
    predecessors: z.array(evidence).describe("The calls that met the tool's requires"),
  }),
  review: reviewPolicy,
  ledBy: z.array(z.string()).describe('The actors whose words the agent had been given. They cannot decide'),
  expiresAt: z.string().nullable(),
  overdue: z.enum(['reminded', 'escalated']).optional().describe('What was last done because it waited too long'),
  confirmedBy: z.string().nullable(),
  approvals: z.array(approval).describe('Of the current revision'),
  failure: z.string().optional().describe('Why it did not run after its approval, or how it failed'),
  outcomeUnknown: z.boolean().optional().describe('Whatever its status, an attempt at it may have taken effect'),
  deadLetter: z
    .object({ id: z.string(), detail: z.string(), isOpen: z.boolean(), resolution: letterResolution.nullable() })
    .optional()
    .describe('The latest of its call'),
  canUndo: z.boolean().describe('It was executed, its tool has an undo, and any that was asked for has failed'),
  undo: undo.optional().describe('The latest that was asked for'),
  decision: z
    .object({
      verdict: z.enum(['approve', 'reject']),
      code: rejectionCode.optional(),
      actor: z.string(),
      via,
      at: z.string(),
      reason: z.string().optional(),
      signature: z.string().optional(),
    })
    .nullable(),
  createdAt: z.string(),
});
export type Proposal = z.infer<typeof proposal>;

export const proposalDetail = proposal.extend({
  similar: z
    .array(
      proposal.pick({
        id: true,
        args: true,
        status: true,
        outcomeUnknown: true,
        undo: true,
        decision: true,
        createdAt: true,
      }),
    )
    .describe('Other proposals of the same tool that were decided, the most alike first'),
  undoSessionId: z.string().nullable(),
});
export type ProposalDetail = z.infer<typeof proposalDetail>;

export const escalationStatus = z.enum(['open', 'taken', 'closed']);

export const escalation = z.object({
  id: z.string(),
  sessionId: z.string(),
  subjectId: z.string().optional(),
  reason: escalationReason,
  detail: z.string(),
  status: escalationStatus,
  takenBy: z.string().nullable(),
  createdAt: z.string(),
});
export type Escalation = z.infer<typeof escalation>;

export const killSwitch = z.object({
  target: z
    .string()
    .regex(/^(egress|auto_approval|tool:.{1,200})$/, "expected 'egress', 'auto_approval' or 'tool:<name>'"),
  off: z.boolean(),
  reason: z.string().max(1000).optional(),
  actor: z.string(),
  at: z.string(),
});
export type KillSwitch = z.infer<typeof killSwitch>;

export const policyVersion = z.object({ version: z.string(), since: z.string(), rules: jsonObject });
export type PolicyVersion = z.infer<typeof policyVersion>;

export const deadLetterStatus = z.enum(['open', 'resolved', 'withdrawn']);

export const deadLetter = z.object({
  id: z.string(),
  sessionId: z.string(),
  subjectId: z.string().optional(),
  kind: z.enum(['tool', 'model']),
  reason: deadLetterReason,
  detail: z.string(),
  callId: z.string().optional(),
  tool: z.string().optional(),
  args: jsonObject.optional(),
  idempotencyKey: z.string().optional().describe('What the tool was given, to look the effect up by'),
  idempotent: z.boolean().optional().describe('If false, a retry can repeat an effect that has taken place'),
  proposalId: z.string().optional().describe('The proposal that allowed the call'),
  undoes: z.string().optional().describe('The proposal that the call was to undo'),
  review: reviewPolicy.optional().describe('Who may resolve it. Only a retry needs the quorum'),
  ledBy: proposal.shape.ledBy.optional(),
  approvals: z.array(approval).optional().describe('Of a retry'),
  status: deadLetterStatus,
  resolution: letterResolution.nullable(),
  createdAt: z.string(),
});
export type DeadLetter = z.infer<typeof deadLetter>;

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable().describe("The next page's cursor") });
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const problem = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.string(),
});
export type Problem = z.infer<typeof problem>;

/** Frames of the event stream that are not events: the text of a reply as it is written, before VERIFY. */
export type DraftFrame =
  | { type: 'delta'; turnId: string; text: string }
  /** Discard the deltas received since the last `agent.model_responded`. */
  | { type: 'reset' };
