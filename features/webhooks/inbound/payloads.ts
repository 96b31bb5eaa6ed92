// What a delivery says, and where it goes unless the webhook's `route` says otherwise.

import { must } from '../../../core/session/state.ts';
import { digestOf } from '../../../values/digest.ts';
import { BridleError } from '../../../values/errors.ts';
import { cleanJson, describeIssues, isJsonObject, type Json, parseJson, toJson } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import { clipAtBreak } from '../../../values/text.ts';
import type { EmailFile } from '../../inputs/readers/email.ts';
import { runJob } from '../../inputs/readers/jobs.ts';
import type { Destination, InboundWebhook } from './options.ts';

export interface Payload {
  /** For the webhook's `route`. */
  value: unknown;
  /** For the agent. */
  data: Json;
  files: EmailFile[];
  destination: Destination;
}

export async function readEvent({ schema }: InboundWebhook, body: Buffer): Promise<Payload> {
  // The sender cannot be asked to write its ids another way.
  const json = parseJson(quoteLongNumbers(new TextDecoder().decode(body)));
  if (!json.ok) throw new BridleError('invalid_request', `The body is ${json.problem}`);
  const { data: value, error } = await must(schema, 'schema').safeParseAsync(json.value);
  if (error) throw new BridleError('invalid_request', describeIssues(error.issues));
  const given = isJsonObject(json.value) ? json.value.correlation_id : undefined;
  if (typeof given === 'number' && !Number.isSafeInteger(given))
    throw new BridleError('invalid_request', 'correlation_id: this number may have been rounded. Send it as a string');
  const correlationId = typeof given === 'string' || typeof given === 'number' ? String(given) : '';
  if (correlationId.length > 200) throw new BridleError('invalid_request', 'correlation_id: at most 200 characters');
  return { value, data: toJson(value), files: [], destination: { correlationId: correlationId || undefined } };
}

/** The subject's id has a prefix of its own, so that a forged `From` cannot pass for one of the tenant's customers. */
export async function readEmail(_: InboundWebhook, content: Buffer): Promise<Payload> {
  const { email: parsed, files } = await runJob('email', { content });
  const email = cleanJson(parsed);
  const { from, fromName, to, subject, date, text, thread } = email;
  if (from.length > 190) throw new BridleError('invalid_request', 'From: the address is too long');
  // Its sender would never see a refusal, and what makes a mail long is mostly the thread quoted below it.
  const note = text.length > LIMITS.emailChars ? 'The rest of this e-mail was cut, as it is too long.' : undefined;
  return {
    value: email,
    data: toJson({ from, fromName, to, subject, date, text: clipAtBreak(text, LIMITS.emailChars), note }),
    files,
    destination: {
      subject: { id: `mailto:${from}` },
      correlationId: thread && `thread:${digestOf(thread).slice(0, 32)}`,
    },
  };
}
