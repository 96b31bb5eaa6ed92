// What the API accepts.

import { z } from 'zod';
import { newAttachments } from '../core/types/attachments.ts';
import { caps } from '../core/types/budget.ts';
import { pin } from '../core/types/codes.ts';
import { credentialName, entryChannel, subject, tenantAudience } from '../core/types/identity.ts';
import { timeZone } from '../core/types/moment.ts';
import {
  deadLetterStatus,
  escalationStatus,
  killSwitch,
  proposalStatus,
  sessionStatus,
} from '../core/types/resources.ts';
import { json, jsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';

const name = z.string().min(1).max(200);
const note = z.string().max(10_000);
const words = (max: number) => z.string().max(max).regex(/\S/, 'must not be blank');
const input = words(LIMITS.messageChars);

const small = <Schema extends z.ZodType>(schema: Schema, bytes: number = LIMITS.metadataBytes) =>
  schema.refine(
    (value) => new TextEncoder().encode(JSON.stringify(value)).length <= bytes,
    `may be at most ${bytes} bytes of JSON`,
  );

export const wait = z
  .boolean()
  .optional()
  .describe('Answer when the turn is over or waits for a person or a provider, or after 4 minutes, whichever is first');

const secret = z.string().min(1).max(LIMITS.credentialChars);

export const credentials = z
  .record(
    credentialName,
    z.union([secret, z.strictObject({ value: secret, expiresAt: z.iso.datetime({ offset: true }).optional() })]),
  )
  .refine((given) => Object.keys(given).length <= LIMITS.credentials, `may have at most ${LIMITS.credentials} names`)
  .describe(
    "The user's own, by name. They are kept encrypted until the session closes, and only tools that name them get them",
  );
export type Credentials = z.infer<typeof credentials>;

export const newCredentials = z.strictObject({ credentials });

/** What may come with any message. */
export const withMessage = {
  context: small(jsonObject)
    .optional()
    .describe("For this turn's instructions, guardrails and tools. No model is shown it"),
  output: small(jsonObject, LIMITS.outputSchemaBytes)
    .optional()
    .describe("A JSON Schema that this turn's reply must fit"),
  credentials: credentials.optional(),
};

const earlierMessages = z
  .array(z.strictObject({ role: z.enum(['user', 'assistant']), text: input }))
  .max(LIMITS.importedMessages)
  .describe('An earlier conversation to go on from. It counts as said, and not as evidence');

export const callResult = z
  .strictObject({ result: json.optional(), error: words(LIMITS.errorDetailChars).optional() })
  .refine(({ result, error }) => (result === undefined) !== (error === undefined), 'give either result or error');
export type CallResult = z.infer<typeof callResult>;

export const newSession = z.strictObject({
  input: input.optional(),
  ...withMessage,
  messages: earlierMessages.optional(),
  attachments: newAttachments,
  agent: name.optional(),
  audience: tenantAudience.optional().describe("Default 'operator'. A 'customer' session needs a subject"),
  subject: small(subject).optional(),
  metadata: small(jsonObject).optional(),
  entryChannel: entryChannel.optional(),
  timeZone: timeZone.optional().describe("The IANA zone in which the agent is told the time. Default: the config's"),
  correlationId: name.optional(),
  parentSessionId: name.optional(),
  pin: pin.optional().describe('Refuse a reply from any model version but the first to answer (true), or but these'),
  budget: caps.optional().describe("Caps for this session. They can only lower the tenant's"),
  wait,
});
export type NewSession = z.infer<typeof newSession>;

export const newMessage = z
  .strictObject({ input: input.optional(), attachments: newAttachments, ...withMessage, wait })
  .refine(({ input, attachments }) => input !== undefined || attachments?.length, {
    path: ['input'],
    error: 'a message needs this, or attachments',
  });
export type NewMessage = z.infer<typeof newMessage>;

export const control = z.enum(['stop', 'suspend', 'resume', 'close']);
export type Control = z.infer<typeof control>;

export const decidedFor = z
  .string()
  .regex(/^[ -~]{1,400}$/, "is not an actor's id")
  .optional()
  .describe('The person whose decision it is. A key with the role integration must give it, and no other may');

export const decision = z
  .strictObject({
    decision: z.enum(['approve', 'reject']),
    digest: name,
    reason: note.optional(),
    args: jsonObject.optional().describe('Approve with these arguments in place of the proposed ones'),
    for: decidedFor,
  })
  .refine(({ decision, args }) => decision === 'approve' || !args, { path: ['args'], error: 'only an approval edits' });
export type Decision = z.infer<typeof decision>;

export const resolution = z.discriminatedUnion('action', [
  z.strictObject({ action: z.enum(['retry', 'skip']), reason: note.optional() }),
  z.strictObject({
    action: z.literal('supply'),
    result: json.refine((value) => value !== undefined, 'is required'),
    reason: note.optional(),
  }),
]);
export type Resolution = z.infer<typeof resolution>;

export const confirmation = z.strictObject({ decision: z.enum(['confirm', 'decline']), digest: name });
export type Confirmation = z.infer<typeof confirmation>;

export const rating = z.strictObject({
  rating: z.enum(['up', 'down']),
  comment: z.string().max(2000).optional(),
  turnId: name.optional(),
});
export type Rating = z.infer<typeof rating>;

export const stop = z.strictObject({
  turnId: name.optional().describe('Stops only this turn, and nothing if it has ended. Default: whichever is open'),
});
export type Stop = z.infer<typeof stop>;

export const undo = z.strictObject({ reason: note.optional() });
export const personReply = z.strictObject({ text: input });
export const handBack = z.strictObject({ note: note.optional().describe('What the agent should know') });

export const newSwitch = z.strictObject(killSwitch.omit({ actor: true, at: true }).shape);
export type NewSwitch = z.infer<typeof newSwitch>;

const limit = z.coerce.number<number>().int().min(1).max(1000).default(100);
const cursor = z.string().regex(/^\w{1,200}$/, "expected the 'next' of a page");
const position = z.string().regex(/^\d{1,9}$/, "expected the 'next' of a page");

export const sessionQuery = z.strictObject({
  limit,
  cursor: cursor.optional(),
  status: sessionStatus.optional(),
  agent: name.optional(),
  subjectId: name.optional(),
});
export type SessionQuery = z.input<typeof sessionQuery>;

/** For lists within one session. An event's cursor is its `seq`. */
export const positionQuery = z.strictObject({ limit, cursor: position.optional() });
export type PositionQuery = z.input<typeof positionQuery>;

export const messageQuery = positionQuery.extend({ order: z.enum(['oldest', 'newest']).default('oldest') });
export type MessageQuery = z.input<typeof messageQuery>;

const reviewQuery = z.strictObject({ limit, cursor: position.optional(), sessionId: name.optional() });
export const proposalQuery = reviewQuery.extend({
  status: proposalStatus.optional(),
  for: z.literal('me').optional().describe('Only those that this key may decide'),
  rows: z.literal('first').optional().describe('Of the rows of a batch that match, only the first'),
});
export type ProposalQuery = z.input<typeof proposalQuery>;
export const deadLetterQuery = reviewQuery.extend({ status: deadLetterStatus.optional() });
export type DeadLetterQuery = z.input<typeof deadLetterQuery>;
export const escalationQuery = reviewQuery.extend({ status: escalationStatus.optional() });
export type EscalationQuery = z.input<typeof escalationQuery>;
