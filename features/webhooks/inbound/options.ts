import { z } from 'zod';
import { DEFAULT_TENANT, subject, tenantAudience } from '../../../core/types/identity.ts';
import { fromEnvironment } from '../../../values/from-environment.ts';
import { messageOf } from '../../../values/text.ts';
import { newSessionEvent } from '../../waits/schema.ts';
import { hmacVerifier, standardVerifier } from './signatures.ts';

/** Where a delivery goes. */
export const destination = z.strictObject({
  /** Deliveries that share it, and their subject, share a session. */
  correlationId: z.string().min(1).max(200).optional(),
  subject: subject.optional(),
  /** A session that exists already, in place of the other two. */
  sessionId: z
    .string()
    .regex(/^\w{1,64}$/, 'is not an id')
    .optional(),
  /** Raises the delivery as this event, in place of a message: for `sessionId`, or else for whichever sessions wait for it. */
  event: newSessionEvent.pick({ name: true, key: true }).optional(),
});
export type Destination = z.infer<typeof destination>;

/** It is given what the schema returned, or an `Email`. With null, the delivery is accepted and dropped. */
type Route = (payload: never) => Destination | null | Promise<Destination | null>;

const secret = z.string().min(16, 'expected at least 16 characters');

const hmac = z.strictObject({
  header: z.string().min(1).toLowerCase(),
  prefix: z.string().default(''),
  encoding: z.enum(['hex', 'base64']).default('hex'),
});

export const inboundWebhook = z
  .strictObject({
    /** A list accepts each, while one replaces another. */
    secret: fromEnvironment(
      z.union([secret, z.array(secret).min(1)], 'expected a secret of at least 16 characters, or a list of them'),
    ),
    /** Without it, deliveries are signed as Standard Webhooks are. */
    hmac: hmac.optional(),
    format: z.enum(['json', 'email']).default('json'),
    schema: z.instanceof(z.ZodType, { error: 'expected a zod 4 schema' }).optional(),
    route: z.custom<Route>((value) => typeof value === 'function', 'expected a function').optional(),
    /** What the agent is to do with each delivery. */
    prompt: z.string().min(1).max(10_000).optional(),
    tenant: z.string().default(DEFAULT_TENANT),
    agent: z.string().optional(),
    audience: tenantAudience.optional(),
    /** For deliveries that are signed. */
    requestsPerMinute: z.int().min(1).default(600),
  })
  .transform(({ secret, hmac, audience, ...hook }, context) => {
    const refuse = (field: string, message: string) => {
      context.addIssue({ code: 'custom', path: [field], message });
      return z.NEVER;
    };
    const isEmail = hook.format === 'email';
    if (isEmail === Boolean(hook.schema))
      return refuse('schema', isEmail ? 'e-mail takes none' : 'a JSON webhook needs one');
    try {
      const verify = hmac ? hmacVerifier([secret].flat(), hmac) : standardVerifier([secret].flat());
      // Anyone can send an e-mail.
      return { ...hook, verify, audience: audience ?? (isEmail ? 'customer' : 'operator') };
    } catch (error) {
      return refuse('secret', `expected whsec_ and base64, or else set hmac (${messageOf(error)})`);
    }
  });
export type InboundWebhook = z.output<typeof inboundWebhook>;
