// What passes between two agents, whatever carries it.
import { z } from 'zod';
import { digestOf } from '../../values/digest.ts';
import { jsonObject } from '../../values/json.ts';

export const A2A_LIMITS = {
  requestBytes: 256 * 1024,
  responseBytes: 1024 * 1024,
  textChars: 50_000,
  payloadChars: 50_000,
  citations: 100,
  idChars: 200,
  /** How far a signed message's time may be from the receiver's. */
  clockSkewMs: 5 * 60_000,
  /** Of a conversation, the latest that an agent is shown. */
  messagesShown: 20,
  messagesInDocument: 200,
  listedTasks: 200,
} as const;

export const messageIntent = z.enum(['request', 'response', 'broadcast', 'proposal']);

/** `unverified` has a signature, by a key that the receiver does not know. */
export const signing = z.enum(['verified', 'unverified', 'unsigned', 'brokered']);
export type Signing = z.infer<typeof signing>;

export const a2aFailure = z.enum([
  'unreachable',
  'outcome_unknown',
  'bad_signature',
  'signature_required',
  'replayed',
  'invalid_message',
  'policy_blocked',
  'refused',
  'failed',
  'unverified_reply',
  'cut_short',
  'cancelled',
]);
export type A2aFailure = z.infer<typeof a2aFailure>;

const word = z.string().max(A2A_LIMITS.idChars);

/** A label of the sender's own pool. `source` is a tool, or a document as `key@version`. */
export const citation = z.object({ label: word, kind: word, source: word.optional() });
export type Citation = z.infer<typeof citation>;

export const payload = jsonObject.refine(
  (value) => JSON.stringify(value).length <= A2A_LIMITS.payloadChars,
  `may be at most ${A2A_LIMITS.payloadChars} characters of JSON`,
);

export const content = z.object({
  intent: messageIntent,
  text: z.string().max(A2A_LIMITS.textChars),
  payload: payload.optional(),
  citations: z.array(citation).max(A2A_LIMITS.citations),
});
export type Content = z.infer<typeof content>;

/** A message as it arrived. `statement` is what its verified `signature` covers. */
export type Heard = Content & { messageId: string; signing: Signing; statement?: string; signature?: string };

/** A message of a conversation, as one of its two sides has it. */
export const remark = content.extend({ from: z.enum(['us', 'them']), signing: signing.optional() });
export type Remark = z.infer<typeof remark>;

const id = z.string();

/** `turnId` is set on the side that serves the task, and `callId` and `tool` on the side that asked for it. */
const place = { peer: id, turnId: id.optional(), callId: id.optional(), tool: id.optional(), answers: id.optional() };
const { intent, ...words } = content.shape;

export const messageCodes = { ...place, conversationId: id, messageKey: id, agent: id, intent };
/** `taskId` is the peer's. */
export const messageBody = { ...words, contextId: id, messageId: id, taskId: id.optional() };
export const failureCodes = { ...place, conversationId: id.optional(), code: a2aFailure };

/** A context id means something only together with the peer that uses it. */
export const conversationIdOf = (peer: string, contextId: string) => `conv_${digestOf([peer, contextId]).slice(0, 24)}`;

/** A peer chooses its message ids, so only a digest of one stands among an event's codes. */
export const messageKeyOf = (peer: string, messageId: string) => digestOf([peer, messageId]).slice(0, 32);

export const conversationQuery = z.strictObject({
  peer: word.optional(),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(50),
  cursor: word.optional(),
});
export type ConversationQuery = z.input<typeof conversationQuery>;

export const conversationSummary = z.object({ id, peer: id, messages: z.int(), updatedAt: z.string() });
export type ConversationSummary = z.infer<typeof conversationSummary>;

const whereAndWhen = { sessionId: id, seq: z.int(), at: z.string() };

export const conversation = conversationSummary.omit({ messages: true }).extend({
  contextId: id.nullable().describe('What both sides call it. Null if every message has been erased'),
  messages: z.array(remark.extend({ ...whereAndWhen, messageId: id, agent: id })),
  failures: z.array(z.object({ ...whereAndWhen, code: a2aFailure, detail: z.string() })),
  truncated: z.boolean().describe('There are earlier events'),
});
export type Conversation = z.infer<typeof conversation>;

/** An exchange that did not work. Its message may be shown to the model and to the peer. */
export class ExchangeFailure extends Error {
  readonly code: A2aFailure;

  constructor(code: A2aFailure, message: string) {
    super(message);
    this.code = code;
  }
}

/** No key can have this name. */
export const BROKER = 'bridle:broker';

export const BROKER_ROLE = 'broker';
