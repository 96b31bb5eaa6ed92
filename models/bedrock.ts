import { createHash } from 'node:crypto';
import { CACHED, claudeFields, claudeMessages } from './anthropic.ts';
import type { Dialect } from './dialect.ts';
import { readFrames } from './event-stream.ts';
import type { ModelSettings } from './settings.ts';
import { clientOptions, postWith } from './transport.ts';

/** Every model on Bedrock takes this version. Those before Claude 4.7 refuse the SDK's own. */
const API_VERSION = 'bedrock-2023-05-31';

/** Anthropic's models through Bedrock's InvokeModelWithResponseStream. */
export function bedrockMessages(settings: ModelSettings): Dialect {
  const { model, apiKey, region, credentials } = settings;
  const path = `/model/${encodeURIComponent(model)}/invoke-with-response-stream`;
  // Without this header, the signer hashes the whole transcript in JavaScript.
  const digestOf = (body: Buffer) => ({ 'x-amz-content-sha256': createHash('sha256').update(body).digest('hex') });

  return {
    ...claudeMessages(settings),
    async connect() {
      const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk');
      const { eventStreamToSSEResponse } = await import('@anthropic-ai/bedrock-sdk/core/streaming');
      const options = {
        ...clientOptions(settings),
        apiKey: apiKey ?? null,
        awsRegion: region,
        openTelemetry: false as const,
      };
      const client = credentials
        ? new AnthropicBedrock({
            ...options,
            awsAccessKey: credentials.accessKeyId,
            awsSecretKey: credentials.secretAccessKey,
            awsSessionToken: credentials.sessionToken,
          })
        : new AnthropicBedrock(options);
      return {
        post: postWith(client, path, apiKey ? undefined : digestOf),
        read: (incoming, onData) => readFrames(incoming, eventStreamToSSEResponse, onData),
      };
    },
    fields: (system, tools) => ({ anthropic_version: API_VERSION, ...claudeFields(settings, system, tools) }),
    // Bedrock refuses `cache_control` at the top of a request.
    lastEntryFields: { cache_control: CACHED },
  };
}
