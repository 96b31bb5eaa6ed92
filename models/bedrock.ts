import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { CACHED, claudeFields, claudeMessages } from './anthropic.ts';
import type { Dialect } from './dialect.ts';
import { readFrames } from './event-stream.ts';
import { connectionFailure } from './failures.ts';
import type { ModelSettings } from './settings.ts';
import { send } from './transport.ts';

/** Every model on Bedrock takes this version. Those before Claude 4.7 refuse the SDK's own. */
const API_VERSION = 'bedrock-2023-05-31';

async function clientFor({ region, credentials }: ModelSettings) {
  const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk');
  // Retries belong to the harness. ANTHROPIC_LOG, set for some other client, would print requests.
  const options = { apiKey: null, awsRegion: region, maxRetries: 0, logLevel: 'off', openTelemetry: false } as const;
  if (!credentials) return new AnthropicBedrock(options);
  return new AnthropicBedrock({
    ...options,
    awsAccessKey: credentials.accessKeyId,
    awsSecretKey: credentials.secretAccessKey,
    awsSessionToken: credentials.sessionToken,
  });
}

/** The SDK finds, keeps and renews AWS's credentials, and signs. Its `fetch` is told only the response's status. */
function signingSender(settings: ModelSettings): typeof send {
  let loading: ReturnType<typeof clientFor> | undefined;
  return async ({ url, headers }, body, sending) => {
    loading ??= clientFor(settings);
    let sent: Promise<IncomingMessage> | undefined;
    const client = (await loading).withOptions({
      async fetch(signedUrl, signed) {
        const target = { url: new URL(String(signedUrl)), headers: Object.fromEntries(new Headers(signed?.headers)) };
        sent = send(target, body, sending);
        return new Response(null, { status: (await sent).statusCode });
      },
    });
    // Without this header, the signer hashes the whole transcript in JavaScript.
    const digest = createHash('sha256').update(body ?? '');
    const outcome = await client
      .post(url.href, { body, headers: { ...headers, 'x-amz-content-sha256': digest.digest('hex') } })
      .asResponse()
      .catch((error: unknown) => error);
    return sent ?? Promise.reject(connectionFailure(outcome, false));
  };
}

/** Anthropic's models through Bedrock's InvokeModelWithResponseStream. */
export function bedrockMessages(settings: ModelSettings): Dialect {
  const { model, apiKey, token } = settings;
  return {
    ...claudeMessages(settings),
    route: { path: `/model/${encodeURIComponent(model)}/invoke-with-response-stream` },
    send: apiKey || token ? undefined : signingSender(settings),
    async loadDecoder() {
      const { eventStreamToSSEResponse } = await import('@anthropic-ai/bedrock-sdk/core/streaming');
      return (incoming, onData) => readFrames(incoming, eventStreamToSSEResponse, onData);
    },
    fields: (system, tools) => ({ anthropic_version: API_VERSION, ...claudeFields(settings, system, tools) }),
    // Bedrock refuses `cache_control` at the top of a request.
    lastEntryFields: { cache_control: CACHED },
  };
}
