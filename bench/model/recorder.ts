import type { Model, ModelReply, ModelRequest } from '../../core/types/model.ts';
import { messageOf } from '../../values/text.ts';

export interface Exchange {
  request: ModelRequest;
  /** Undefined if the attempt failed. */
  reply?: ModelReply;
  error?: string;
}

export interface Recorder {
  model: Model;
  /** Every attempt since the last `take`, as the provider saw it. Throws if the model has failed and never answered. */
  take(): Exchange[];
}

export function record(model: Model): Recorder {
  const exchanges: Exchange[] = [];
  let hasAnswered = false;
  const call: Model['call'] = async (request, options) => {
    // The caller may go on to add to its list of messages.
    const exchange: Exchange = { request: { ...request, messages: [...request.messages] } };
    exchanges.push(exchange);
    try {
      exchange.reply = await model.call(request, options);
      hasAnswered = true;
      return exchange.reply;
    } catch (error) {
      exchange.error = messageOf(error);
      throw error;
    }
  };
  return {
    model: { ...model, call },
    take() {
      const error = exchanges.at(-1)?.error;
      if (error && !hasAnswered) throw new Error(`The model does not answer: ${error}`);
      return exchanges.splice(0);
    },
  };
}

export function usageOf(exchanges: Exchange[]): { calls: number; tokens: number } {
  const replies = exchanges.flatMap(({ reply }) => reply ?? []);
  const tokens = replies.reduce((sum, { usage }) => sum + (usage ? usage.inputTokens + usage.outputTokens : 0), 0);
  return { calls: replies.length, tokens };
}
