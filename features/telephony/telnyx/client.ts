// The commands that Bridle gives Telnyx. Each is sent once: a message has no idempotency key.
import { z } from 'zod';
import { ToolRefusal, TransportError } from '../../../core/types/tool.ts';
import { fromEnvironment } from '../../../values/from-environment.ts';
import { isSecureUrl } from '../../../values/secure-url.ts';
import { clip, messageOf } from '../../../values/text.ts';

export const COMMAND_TIMEOUT_MS = 10_000;

export const telnyxAccess = z.strictObject({
  apiKey: fromEnvironment(z.string().regex(/^[!-~]+$/, 'expected printable ASCII with no spaces')),
  baseUrl: z
    .string()
    .refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback')
    .default('https://api.telnyx.com/v2'),
});

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
const sent = z.object({ data: z.object({ id: z.string() }) });

/** Each command rejects with a `ToolRefusal` if Telnyx refused it, and else with a `TransportError`. */
export function telnyxClient({ apiKey, baseUrl }: z.output<typeof telnyxAccess>) {
  async function post(path: string, body: object): Promise<unknown> {
    const response = await fetch(`${baseUrl.replace(/\/$/, '')}/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS),
    }).catch((error) => {
      const sent = !NEVER_CONNECTED.includes(error?.cause?.code);
      throw new TransportError(`Telnyx did not answer: ${messageOf(error?.cause ?? error)}`, { sent });
    });
    const answer: unknown = await response.json().catch(() => null);
    const { ok, status } = response;
    if (ok) return answer;
    const problem = `Telnyx answered ${status}: ${clip(JSON.stringify(answer).replaceAll(apiKey, '[key]'), 500)}`;
    if (status === 429) throw new TransportError(problem, { sent: false });
    throw status >= 500 || status === 408 ? new TransportError(problem) : new ToolRefusal(problem);
  }

  return {
    /** Gives the message's id. */
    async sendText(message: { from: string; to: string; text: string }): Promise<string> {
      const { data } = sent.safeParse(await post('messages', message));
      if (!data) throw new TransportError("Telnyx's answer has no id for the message");
      return data.data.id;
    },

    /** Telnyx ignores a repeat of a call's `command_id`, so a repeated webhook commands nothing twice. */
    command: (callId: string, action: 'answer' | 'reject' | 'hangup' | 'streaming_start', options: object = {}) =>
      post(`calls/${encodeURIComponent(callId)}/actions/${action}`, { command_id: action, ...options }),

    dial: (call: { connection_id: string; from: string; to: string; client_state: string; command_id: string }) =>
      post('calls', call),
  };
}

export type Telnyx = ReturnType<typeof telnyxClient>;
