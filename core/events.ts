import { z } from 'zod';
import { failureCodes, messageBody, messageCodes, remark, signing } from './a2a/schema.ts';
import { primedActor } from './actors.ts';
import { amounts, caps, shortfall, standing } from './budget.ts';
import { childReport, lineage } from './children.ts';
import {
  closeReason,
  deadLetterReason,
  erasureReason,
  escalationReason,
  grounding,
  guestFailure,
  holdReason,
  intent,
  modelPurpose,
  modelTier,
  pin,
  refusalCode,
  rejectionCode,
  resolution,
  routeReason,
  suspendReason,
  turnFailure,
  turnOutcome,
} from './codes.ts';
import { sessionDigest } from './documents/record.ts';
import { sourcedClaim } from './documents/schema.ts';
import { entryChannel, keyRole, sessionAudience, subject } from './identity.ts';
import { attachment, inputProblem, messageModality, modality, piece, provenance } from './inputs/schema.ts';
import { json, jsonObject } from './json.ts';
import { lesson } from './lessons.ts';
import { memoryKind, memorySource } from './memory.ts';
import { modelErrorCode, sampling, stopReason, tokenUsage } from './model.ts';
import { statedFact, totals } from './policy.ts';
import { bypassReason, mark, masking, privateValue } from './privacy/schema.ts';
import {
  callEnding,
  callerCheck,
  callLine,
  callRefusal,
  callSpan,
  smsFailure,
  smsKeyword,
} from './telephony/schema.ts';
import { part } from './transcript.ts';

export const EVENT_SCHEMA_VERSION = 1;

/**
 * `codes` are hashed into the chain as they are, and may reach logs and Temporal's history. `body` holds whatever a
 * person, a model or a tool wrote: it is stored apart, and the chain holds only a salted commitment to it.
 */
function event<Codes extends z.ZodRawShape, Body extends z.ZodRawShape = Record<never, never>>(
  codes: Codes,
  body: Body = {} as Body,
) {
  return { schema: z.object({ ...codes, ...body } as Codes & Body), bodyFields: new Set(Object.keys(body)) };
}

const id = z.string();
const text = z.string();
const turn = { turnId: id };
const call = { callId: id, tool: z.string() };
const proposal = { proposalId: id, tool: z.string() };
const by = { actor: id };

/** Lets a repeated `Idempotency-Key` find the event that the first request wrote. */
const keyed = { request: z.object({ key: z.string(), digest: z.string() }).optional() };

/** `args` is what the tool's schema made of the input. `raw` is kept only if JSON cannot hold that, to parse again. */
const toolArgs = { args: jsonObject, raw: jsonObject.optional() };

/** What the tool's own schema, which is the user's code, said of one call. Null if the call never got that far. */
export const argumentCheck = z.union([z.object(toolArgs), z.object({ problem: text }), z.null()]);
export type ArgumentCheck = z.infer<typeof argumentCheck>;

const primedMemory = z.object({
  id,
  label: z.string(),
  kind: memoryKind,
  from: memorySource.shape.type,
  name: text.optional(),
  text,
  /** What tools had marked in the session that taught it. */
  private: z.array(privateValue).optional(),
});
export type PrimedMemory = z.infer<typeof primedMemory>;

const modelAnswer = {
  version: z.string().nullable(),
  stop: stopReason,
  usage: tokenUsage.nullable(),
  costUsd: z.number().nullable(),
};

const destination = { provider: z.string(), model: z.string() };
const modelRoute = { ...turn, tier: modelPurpose, route: routeReason, ...destination, promptVersion: z.string() };

const modelCall = {
  ...modelRoute,
  sampling,
  durationMs: z.int(),
  /** What the attempt counts for in budgets. Without it, its reservation is settled in full. */
  charged: amounts.pick({ usd: true, tokens: true }).optional(),
};

/** The parts of a reply whose placeholders could not be restored: made-up ones or, with none, a value unsafe in SQL. */
const unrestored = z.array(z.object({ part: z.int(), madeUp: z.array(text) })).optional();

/** What the user's own code said of a final reply. */
const replyChecks = {
  /** The verdict of the agent's `output` schema. */
  output: z.union([z.object({ value: json }), z.object({ problem: text })]).optional(),
  /** Why an output guardrail refused it. */
  blocked: text.optional(),
};

/** `run` is the `seq` of its `agent.guest_started`. */
const guestRun = { ...turn, run: z.int(), durationMs: z.int() };

export const claim = z.object({ text, evidence: z.array(z.string()) });
export type Claim = z.infer<typeof claim>;

export const dryRun = z.object({ ok: z.boolean(), text });
const reading = z.object({ label: z.string(), value: statedFact.shape.value });

/** A reviewer's standing at the time, which the routing rules judge. A rule that decides has none. */
const decider = { ...proposal, ...by, role: keyRole.optional(), expertise: z.array(z.string()).optional() };
const decided = { digest: z.string(), reason: text.optional(), ...keyed };

/** Proposals of related sessions, by `contestKey`. */
const contested = z.record(z.string(), id).optional();

export const EVENTS = {
  'agent.session.requested': event(
    {
      ...by,
      agent: z.string(),
      audience: sessionAudience,
      workRole: z.string(),
      routeId: z.string(),
      entryChannel,
      dataPlanes: z.array(z.string()),
      parentSessionId: id.nullable(),
      previousSessionId: id.nullable(),
      child: lineage.optional(),
      idleTimeoutMs: z.int(),
      harnessVersion: z.string().optional(),
      pin: pin.optional(),
      budget: caps.optional(),
      /** The tenant has chosen to store card numbers and secrets. */
      unredacted: z.literal(true).optional(),
      /** The session takes a client's calls, and no messages. */
      drivenBy: z.literal('client').optional(),
    },
    {
      subject: subject.nullable(),
      /** Of the key or token that opened a staff session. It is for PRIME, and gives no right. */
      expertise: z.array(text).optional(),
      metadata: jsonObject,
      correlationId: z.string().nullable(),
      /** Mixed into proposal digests, so that arguments cannot be guessed from a digest or its signature. */
      nonce: z.string(),
      /** No other session of the tenant has it. */
      uniqueKey: z.string().optional(),
      contested,
      ...keyed,
    },
  ),
  'agent.session.started': event({}),
  'agent.session.checkpoint': event({}),
  'agent.session.suspended': event({ ...by, reason: suspendReason.optional() }, keyed),
  'agent.session.resumed': event(by, keyed),
  'agent.session.stop_requested': event(by, keyed),
  'agent.session.close_requested': event({ actor: id.nullable(), reason: closeReason }, keyed),
  /** Comes just before the close, whose signature then covers it. */
  'doc.projection_generated': event({ key: z.string() }, { claims: z.array(sourcedClaim), session: sessionDigest }),
  'agent.session.closed': event({ reason: closeReason }),
  /** A tombstone for the bodies of the events in `seqs`, or with null of all before it. */
  'agent.session.erased': event({ ...by, reason: erasureReason, seqs: z.array(z.int()).nullable() }),

  'agent.message_received': event(
    { ...turn, ...by, modality: messageModality.optional() },
    { text, attachments: z.array(attachment).optional(), ...keyed },
  ),
  /** The hash is in the body, as that of a short text would give the text away after an erasure. */
  'agent.input_received': event({ turnId: id.optional(), modality }, { hash: z.string() }),
  /** What a preprocessor made of the session's file of that `number`. `schema` is what is to be extracted next. */
  'agent.input_processed': event(
    {
      ...turn,
      number: z.int(),
      ...provenance.shape,
      ...z.object(modelAnswer).omit({ stop: true }).partial().shape,
      charged: modelCall.charged,
      problem: inputProblem.optional(),
    },
    {
      pieces: z.array(piece).optional(),
      marks: z.array(mark).optional(),
      schema: jsonObject.optional(),
      detail: text.optional(),
    },
  ),
  /** A call that went on in the background has ended, which queues a turn. */
  'agent.outcome_received': event({ ...turn, callId: id }),
  /** A call from outside: a client's, or with `run` a guest's. `check` was made under that manifest. */
  'agent.call_received': event(
    { callId: id, ...by, manifestId: id, run: z.int().optional() },
    { name: text, arguments: text, check: argumentCheck },
  ),
  /** It joins the turn's round, and goes to the gate. */
  'agent.call_taken': event({ ...turn, callId: id }),
  'agent.calls_dropped': event({ callIds: z.array(id) }),
  /** A turn of a client's calls has no input, and so neither a label nor an intent. */
  'agent.turn.started': event({ ...turn, label: z.string().optional(), intent: intent.optional() }),
  /** Committed before the guest runs. Its tokens name this event, and hold until the run ends. */
  'agent.guest_started': event({ ...turn, runtime: z.string() }),
  /**
   * A request to the Model Proxy: the first `kept` items of the one before it, and then `items`. An item is the JSON of
   * a list of tools or of a message, numbered in the order in which the session `added` it.
   */
  'agent.guest_prompted': event(
    { ...turn, kept: z.int(), items: z.array(z.int()) },
    { added: z.array(text), settings: jsonObject },
  ),
  'agent.guest_responded': event(guestRun, { text, snapshot: json, ...replyChecks }),
  'agent.guest_failed': event({ ...guestRun, code: guestFailure }, { detail: text }),
  'agent.guest_retried': event(turn),
  'agent.context_primed': event(
    {
      ...turn,
      manifestId: id,
      harnessVersion: z.string().optional(),
      skills: z.array(z.string()).optional().describe('Its bundles, each as name@version'),
    },
    {
      memories: z.array(primedMemory),
      /** Only in the first turn that reaches a model. It is not evidence. */
      forActor: primedActor.optional(),
      toolProblems: z.array(text),
      /** Why an input guardrail refused the message. */
      blocked: text.optional(),
    },
  ),
  /** Committed before anything is sent, so that an attempt which is cut short is still charged and can be audited. */
  'agent.model_requested': event(
    {
      ...modelRoute,
      /** The origin of its `baseUrl`, if the config gives one. */
      endpoint: z.string().optional(),
      day: z.string(),
      reserved: amounts,
      /** Set if a budget leaves less room than the model's own limit. */
      maxOutputTokens: z.int().optional(),
      /** Absent if the request is masked. */
      bypass: bypassReason.optional(),
      /** Set if a guest's request is sent as it came, but for these members. */
      relayed: jsonObject.optional(),
    },
    { masking: masking.optional() },
  ),
  'agent.model_responded': event(
    { ...modelCall, ...modelAnswer },
    {
      parts: z.array(part),
      /** The text or arguments of each part before its placeholders were restored. */
      written: z.array(text).optional(),
      unrestored,
      /** One per call in `parts`. */
      checks: z.array(argumentCheck),
      ...replyChecks,
    },
  ),
  'agent.model_failed': event(
    // A reply that came and could not be used has its version and usage.
    {
      ...modelCall,
      ...z.object(modelAnswer).omit({ stop: true }).partial().shape,
      code: modelErrorCode,
      retryAfterMs: z.int().nullable(),
    },
    { detail: text, unrestored },
  ),
  /** The first `cut` messages of the transcript give way to the summary. */
  'agent.context_compacted': event(
    { ...modelCall, ...modelAnswer, cut: z.int() },
    { summary: text, written: text.optional() },
  ),
  'agent.model_switched': event({ from: z.string(), to: z.string() }),
  /** For the rest of the turn, the tier's calls go to the next model of its list. */
  'agent.model_fell_back': event({
    tier: modelTier,
    from: z.string(),
    to: z.string(),
    cause: z.enum([...modelErrorCode.options, 'federal_mode']),
  }),
  'agent.federal_mode_routing_refused': event({ ...turn, tier: modelPurpose, ...destination }),
  /** Once for each model and reason in a session. */
  'agent.anonymization_bypassed': event({ ...destination, reason: bypassReason }),
  'agent.anonymization_unmapped_placeholder': event({}, { placeholders: z.array(text) }),
  'agent.budget_alert': event({ ...standing.shape, day: z.string() }),
  'agent.budget_exhausted': event(shortfall.shape),
  'agent.budget_raised': event({ ...by, caps }, { reason: text.optional(), ...keyed }),
  'agent.model_dead_lettered': event({ deadLetterId: id, reason: deadLetterReason }, { detail: text }),
  'agent.verification_failed': event({ ...turn, codes: z.array(z.string()) }, { correction: text }),
  /** A reply passed, and the agent asks that each be looked over once more. */
  'agent.completion_check_requested': event(turn),
  'agent.replied': event(
    { ...turn, verified: z.boolean(), grounding, evidence: z.array(z.string()) },
    { text, claims: z.array(claim), problems: z.array(text), output: json.optional() },
  ),
  'agent.fallback_sent': event({ ...turn, kind: z.enum(['failed', 'handedOver']) }, { text }),
  /** Only a conflict between results has an id, and must be resolved. The other kind fails VERIFY. */
  'agent.evidence_conflict_detected': event(
    { between: z.enum(['results', 'reply_and_evidence']), conflictId: id.optional(), callId: id.optional() },
    { entity: text.optional(), attribute: text.optional(), readings: z.array(reading) },
  ),
  'agent.evidence_conflict_resolved': event({ conflictId: id, chosen: z.string() }, { inferenceNotes: text }),
  'agent.memory_learned': event({ ...turn, written: z.array(id), procedures: z.array(id), used: z.array(id) }),
  'agent.feedback_received': event(
    { ...turn, ...by, rating: z.enum(['up', 'down']) },
    { comment: text.optional(), ...keyed },
  ),
  'agent.turn.completed': event({ ...turn, outcome: turnOutcome, failure: turnFailure.optional() }),

  'agent.a2a_sent': event(messageCodes, messageBody),
  /** With a `turnId` it queues that turn. `earlier` is what was said in the conversation outside this session. */
  'agent.a2a_received': event(
    { ...messageCodes, signing, needsInput: z.literal(true).optional() },
    { ...messageBody, statement: text.optional(), signature: text.optional(), earlier: z.array(remark).optional() },
  ),
  'agent.a2a_cancel_requested': event(turn),
  'agent.a2a_failed': event(failureCodes, { detail: text }),

  'agent.child_requested': event({ ...lineage.shape, ...call, childId: id }),
  'agent.child_started': event({ callId: id, childId: id }),
  'agent.child_stopped': event({ callId: id, childId: id }),
  'agent.child_returned': event({ ...childReport, childId: id }, { contested }),
  /** The private values in a child's task, which its parent's tools had marked. */
  'agent.marks_inherited': event({}, { marks: z.array(privateValue) }),
  'agent.parent_answered': event({}),
  /** Unless it is a keyword or is `ignored`, a message follows it. `answer` is what a keyword is answered with. */
  'agent.sms_received': event(
    { sentAt: z.string(), keyword: smsKeyword.optional(), ignored: z.enum(['opted_out', 'rate_limited']).optional() },
    { text: text.optional(), answer: text.optional(), ...keyed },
  ),
  /** The intent to send the text of the event `of`. Only the process that commits it may send. */
  'agent.sms_sending': event({ of: z.int() }),
  'agent.sms_sent': event({ of: z.int() }, { messageIds: z.array(id) }),
  'agent.sms_failed': event(
    { of: z.int(), code: smsFailure, retry: z.literal(true).optional() },
    { detail: text.optional() },
  ),

  'agent.voice_call_started': event({ via: z.enum(['inbound', 'callback', 'microphone']) }),
  'agent.voice_disclosed': event({ jurisdiction: z.string() }, { text }),
  'agent.voice_consent_recorded': event({ granted: z.boolean(), by: z.enum(['keypad', 'form']) }),
  'agent.voice_caller_checked': event({ method: callerCheck, ok: z.boolean() }),
  'agent.voice_refused': event({ reason: callRefusal }),
  /** Where in the recording the message that follows was said. */
  'agent.voice_heard': event({ ...turn, ...callSpan.shape, model: z.string(), confidence: z.number().nullable() }),
  /** What was played to the caller, sentence by sentence. */
  'agent.voice_spoke': event({}, { lines: z.array(callLine) }),
  /** Of the reply, they `heard` those sentences whole, and the first `cutAfterMs` of the one that was `cut`. */
  'agent.voice_interrupted': event(
    { turnId: id.optional(), atMs: z.int(), cutAfterMs: z.int() },
    { heard: text, cut: text, unheard: text },
  ),
  'agent.voice_call_ended': event({ reason: callEnding }),
  /** The hashes of two artifacts. */
  'agent.voice_recorded': event({}, { audio: z.string(), transcript: z.string() }),

  'agent.escalated': event({ escalationId: id, reason: escalationReason }, { detail: text }),
  'agent.taken_over': event({ escalationId: id, ...by }, keyed),
  'agent.person_replied': event({ escalationId: id, ...by }, { text, ...keyed }),
  'agent.handed_back': event({ escalationId: id, ...by }, { note: text.optional(), ...keyed }),

  'agent.sequence_violation_repeated': event({ count: z.int() }),
  'agent.tool_refused': event(
    { callId: id, code: refusalCode, predecessor: z.string().optional() },
    { name: text, detail: text },
  ),
  'agent.tool_called': event({ ...call, label: z.string(), builtIn: z.literal(true).optional() }, toolArgs),
  /** The intent. Only the attempt that commits it may run a tool that is not idempotent. */
  'agent.effect_started': event(call, { snapshot: json.optional() }),
  'agent.tool_failed': event(
    { ...call, code: z.enum(['transport', 'timeout', 'interrupted']), outcomeUnknown: z.boolean() },
    { detail: text },
  ),
  'agent.tool_returned': event(
    {
      ...call,
      ok: z.boolean(),
      source: z.enum(['tool', 'reconcile', 'harness', 'person']),
      /** A precondition or a last check refused the call, and the tool did not run. */
      refused: z.literal(true).optional(),
      durationMs: z.int(),
    },
    {
      text,
      facts: z.array(statedFact).optional(),
      lessons: z.array(lesson).optional(),
      marks: z.array(mark).optional(),
    },
  ),
  /** An attempt finished after its call had been settled some other way. */
  'agent.tool_returned_late': event({ ...call, ok: z.boolean() }, { text }),
  /** Without a reason, its turn was stopped. */
  'agent.tool_cancelled': event({ ...call, reason: z.literal('effect_in_review').optional() }),
  'agent.tool_dead_lettered': event({ ...call, deadLetterId: id, reason: deadLetterReason }, { detail: text }),
  'agent.dead_letter_resolved': event(
    { deadLetterId: id, action: resolution, ...by },
    { result: text.optional(), reason: text.optional(), ...keyed },
  ),

  'openclaw.action_requested': event(
    { ...call, label: z.string(), evidence: z.array(z.string()) },
    { ...toolArgs, rationale: text },
  ),
  /** What the mediator needs from outside the session. */
  'openclaw.action_assessed': event(
    { ...call, disabled: z.boolean(), autoApproveOff: z.boolean(), repeatOf: id.nullable() },
    { totals, dryRun: dryRun.optional() },
  ),
  'openclaw.action_proposed': event(
    {
      ...proposal,
      callId: id,
      evidence: z.array(z.string()),
      predecessors: z.array(z.string()),
      ledBy: z.array(id),
      policyVersion: z.string(),
      expiresAt: z.string().nullable(),
    },
    { args: jsonObject, rationale: text, digest: z.string() },
  ),
  'openclaw.action_held': event({ ...proposal, reason: holdReason, background: z.boolean() }, { detail: text }),
  /** With no reason, a rule would have approved it. */
  'openclaw.action_shadowed': event({ ...proposal, reason: holdReason.optional() }, { detail: text.optional() }),
  'openclaw.action_confirmed': event({ ...proposal, ...by }, { digest: z.string(), ...keyed }),
  'openclaw.action_revised': event(decider, {
    ...toolArgs,
    replaces: z.string(),
    digest: z.string(),
    dryRun: dryRun.optional(),
  }),
  /** An approval that does not yet complete the quorum. */
  'openclaw.action_endorsed': event(decider, decided),
  'openclaw.action_approved': event(decider, decided),
  'openclaw.action_rejected': event({ ...decider, code: rejectionCode }, decided),
  'openclaw.action_expired': event(proposal),
  'openclaw.action_withdrawn': event(proposal),
  'openclaw.action_executed': event(proposal),
  'openclaw.action_failed': event(proposal),
  /** Starts a session of its own, as the one that made the proposal `undoneId` may have closed. */
  'openclaw.undo_requested': event(
    { undoneId: id, tool: z.string(), manifestId: id, ...by },
    { ...toolArgs, snapshot: json, result: json, reason: text.optional() },
  ),
  'openclaw.action_undone': event({ undoneId: id, tool: z.string(), ok: z.boolean() }),
};

export type EventType = keyof typeof EVENTS;
export type EventData<Type extends EventType> = z.infer<(typeof EVENTS)[Type]['schema']>;

/** An event before it has a place in the log. */
export type Draft<Type extends EventType = EventType> = { [T in Type]: { type: T; data: EventData<T> } }[Type];

export type SessionEvent<Type extends EventType = EventType> = Draft<Type> & {
  seq: number;
  at: string;
  /**
   * `api`, or the id of the step that committed it, for a fact from outside. `rule` for an event that the rules
   * derive from the facts, and that a replay derives again.
   */
  source: string;
  hash: string;
  signature?: string;
  /** Its body is gone, so `data` has only the codes. */
  erased?: true;
};

export const FROM_API = 'api';
export const FROM_RULE = 'rule';

/** The actor of a decision that a rule made. */
export const POLICY_ACTOR = 'bridle:policy';
export const HARNESS_ACTOR = 'bridle:harness';
/** The actor of what a session's subject does directly. */
export const SUBJECT_ACTOR = 'bridle:subject';

const envelope = {
  seq: z.int(),
  at: z.string(),
  source: z.string(),
  hash: z.string(),
  signature: z.string().optional(),
  erased: z.literal(true).optional().describe('Its body is gone, so data has only the codes'),
};

export const sessionEvent = z.union(
  Object.entries(EVENTS).map(([type, { schema }]) => z.object({ type: z.literal(type), data: schema, ...envelope })),
) as unknown as z.ZodType<SessionEvent, SessionEvent>;
