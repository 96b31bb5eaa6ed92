import { z } from 'zod';
import { json } from '../../values/json.ts';
import { attachment, messageModality, modality } from '../types/attachments.ts';
import { cutShort, grounding, intent, replyCheck, turnFailure, turnOutcome } from '../types/codes.ts';
import { primedActor, primedMemory } from '../types/memory.ts';
import { moment } from '../types/moment.ts';
import { questionBody, questionKind } from '../types/questions.ts';
import { claim, effect } from '../types/resources.ts';
import { by, event, forTurn, id, keyed, modelAnswer, modelCall, reading, text, traced, turn } from './fields.ts';

export const TURN_EVENTS = {
  'agent.message_received': event(
    { ...turn, ...by, modality: messageModality.optional(), ...traced },
    { text, attachments: z.array(attachment).optional(), ...forTurn, ...keyed },
    { isMessage: true },
  ),
  /** The hash is kept in the erasable body, because a short text could be guessed from its hash. */
  'agent.input_received': event({ turnId: id.optional(), modality }, { hash: z.string() }),
  /** A call that went on in the background has ended, which queues a turn. */
  'agent.outcome_received': event({ ...turn, callId: id }),
  /** A turn of a client's calls has no input, and so no label. Only release 0.1.0 recorded an intent here. */
  'agent.turn.started': event({ ...turn, label: z.string().optional(), intent: intent.optional() }),
  'agent.context_primed': event(
    {
      ...turn,
      manifestId: id,
      harnessVersion: z.string().optional(),
      skills: z.array(z.string()).optional().describe('Its bundles, each as name@version'),
      /** What `blocked` is about, if not the message. */
      blockedOver: z.enum(['history', 'instructions']).optional(),
    },
    {
      /** Release 0.1.0 recorded none. */
      moment: moment.optional(),
      memories: z.array(primedMemory),
      /** Set only in the first turn that reaches a model. It cannot be cited as evidence. */
      forActor: primedActor.optional(),
      /** The tools that bear on the turn, if the agent has too many to be offered them all. */
      tools: z.array(text).optional(),
      toolProblems: z.array(text),
      /** What the agent's `instructions` function gave. */
      instructions: text.optional(),
      /** Why an input guardrail refused the message, or that function failed. */
      blocked: text.optional(),
    },
  ),
  'agent.verification_failed': event(
    {
      ...turn,
      codes: z.array(z.string()),
      mustCall: z.literal(true).optional(),
      /** The reply is left out of the transcript, as a model would copy from it. */
      retracted: z.literal(true).optional(),
      /** The tool that the reply announced, and did not call. */
      intended: z.string().optional(),
    },
    { correction: text },
  ),
  'agent.judge_asked': event({ ...turn, kind: questionKind }, questionBody),
  /** With no `answer`, the judge gave none that could be used, and `detail` says why. A judge that is code makes no model call. */
  'agent.judged': event(
    { ...z.object({ ...modelCall, ...modelAnswer }).partial().shape, ...turn, kind: questionKind },
    { text: text.optional(), answer: json.optional(), detail: text.optional() },
  ),
  /** The model step reminded the model of the request, instead of calling the model. */
  'agent.reminded': event(turn, { text }),
  /** A reply passed VERIFY, and the agent's `doubleCheck` asks the model to look it over once more. */
  'agent.completion_check_requested': event(turn),
  'agent.replied': event(
    {
      ...turn,
      verified: z.boolean(),
      grounding,
      evidence: z.array(z.string()),
      /** The checks that the reply passed. Release 0.1.0 recorded neither this nor `effects`. */
      checks: z.array(replyCheck).optional(),
      effects: z.array(effect).optional(),
      cutShort: cutShort.optional(),
    },
    { text, claims: z.array(claim), problems: z.array(text), output: json.optional() },
  ),
  'agent.fallback_sent': event({ ...turn, kind: z.enum(['failed', 'handedOver', 'delayed']) }, { text }),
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
  'agent.turn.completed': event({
    ...turn,
    outcome: turnOutcome,
    failure: turnFailure.optional(),
    cutShort: cutShort.optional(),
  }),
};
