import {
  isJSONRPCRequest,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { LIMITS } from '../../values/limits.ts';
import type { Authorizer } from './authorizer.ts';
import { fetchMarking, markingLines } from './numbers.ts';
import type { Endpoint } from './options.ts';

/** Room for the longest result, sent both as text and as structured content. */
const MAX_MESSAGE_BYTES = 4 * LIMITS.toolResultChars;

export function transportTo(endpoint: Endpoint, authorizer?: Authorizer): Transport {
  return 'url' in endpoint
    ? new HttpTransport(endpoint.url, {
        authProvider: authorizer?.provider,
        fetch: authorizer?.watching(fetchMarking) ?? fetchMarking,
        requestInit: { headers: endpoint.headers },
      })
    : markingLines(
        new StdioClientTransport({ ...endpoint, stderr: 'ignore', maxBufferSize: MAX_MESSAGE_BYTES }),
        MAX_MESSAGE_BYTES,
      );
}

/** Fails a request whose stream ends without an answer. The SDK would wait for the request's timeout. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return super.send(message, options);
    // The SDK watches this promise only for failure, and ignores one that comes after the answer.
    return new Promise((_, reject) => {
      const onRequestStreamEnd = () => setImmediate(reject, new SdkError(SdkErrorCode.ConnectionClosed, 'No answer'));
      super.send(message, { ...options, onRequestStreamEnd }).catch(reject);
    });
  }
}

/**
 * The SDK rejects a whole page of tools if one of them is malformed. This moves each page's `tools` to `entries`,
 * where the SDK does not look, so that they can be judged one by one. Call it once the client has connected.
 */
export function passToolsUnchecked(transport: Transport): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (!('result' in message && Array.isArray(message.result.tools))) return deliver?.(message, extra);
    deliver?.({ ...message, result: { ...message.result, tools: [], entries: message.result.tools } }, extra);
  };
}
