// What a delivery says, and where it goes unless the webhook's `route` says otherwise.
import type { EmailFile } from '../../channels/media/email.ts';
import { runJob } from '../../channels/media/jobs.ts';
import type { Destination, InboundWebhook } from '../../channels/webhooks/options.ts';
import { digestOf } from '../../core/digest.ts';
import { BridleError } from '../../core/errors.ts';
import { cleanJson, describeIssues, isJsonObject, type Json, parseJson, toJson } from '../../core/json.ts';
import { must } from '../../core/state.ts';

export interface Payload {
  /** For the webhook's `route`. */
  value: unknown;
  /** For the agent. */
  data: Json;
  files: EmailFile[];
  destination: Destination;
}

export async function readEvent({ schema }: InboundWebhook, body: Buffer): Promise<Payload> {
  const json = parseJson(new TextDecoder().decode(body));
  if (!json.ok) throw new BridleError('invalid_request', `The body is ${json.problem}`);
  const { data: value, error } = await must(schema, 'schema').safeParseAsync(json.value);
  if (error) throw new BridleError('invalid_request', describeIssues(error.issues));
  const given = isJsonObject(json.value) ? json.value.correlation_id : undefined;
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
  return {
    value: email,
    data: toJson({ from, fromName, to, subject, date, text }),
    files,
    destination: {
      subject: { id: `mailto:${from}` },
      correlationId: thread && `thread:${digestOf(thread).slice(0, 32)}`,
    },
  };
}
