// Events, as the API takes them.
import { z } from 'zod';
import { subject } from '../../core/types/identity.ts';
import { json } from '../../values/json.ts';

export const eventName = z
  .string()
  .regex(/^[\w.:/-]{1,100}$/, "expected up to 100 letters, digits and . _ : / -, such as 'payment.settled'");

const eventKey = z.union([z.string().trim().min(1).max(200), z.int()], 'expected up to 200 characters, or an integer');

export const newSessionEvent = z.strictObject({
  name: eventName,
  key: eventKey.optional().describe('What it is about, such as an order id'),
  payload: json.optional().describe('What the agent is told'),
});
export type NewSessionEvent = z.input<typeof newSessionEvent>;

export const newEvent = newSessionEvent.extend({
  subjectId: subject.shape.id
    .optional()
    .describe("Limits it to this subject's sessions. Without it, no customer's session gets it"),
});
export type NewEvent = z.input<typeof newEvent>;

export const raisedEvent = z.object({
  id: z.string().describe('The same for a repeat'),
  sessionIds: z.array(z.string()).describe('Those that this request gave it to'),
});
export type RaisedEvent = z.infer<typeof raisedEvent>;
