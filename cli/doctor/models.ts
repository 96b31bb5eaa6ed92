// Checks of one configured model.
import { randomInt } from 'node:crypto';
import { failed, note, ok, type Result } from '../../config/finding.ts';
import { type Model, ModelError, type ModelErrorCode, type ModelRequest } from '../../core/types/model.ts';
import { type Message, originOf, PORTABLE_ID, textOf } from '../../core/types/transcript.ts';
import { messageOf } from '../../values/text.ts';
import { type ConfiguredModel, priceNotice, windowNotice } from '../../workers/checks/models.ts';

export interface ModelCheckOptions {
  callModel?: true;
  live?: true;
}

const TIMEOUT_MS = 120_000;
/** Enough for a model that reasons before it answers. */
const OUTPUT_TOKENS = 2048;

const TOOLS = [
  {
    name: 'get_code',
    description: 'Gives the code of a locker.',
    inputSchema: { type: 'object', properties: { locker: { type: 'string' } }, required: ['locker'] },
  },
];
const QUESTION: Message = { role: 'user', text: 'What is the code of locker B7? Call get_code, then tell me.' };

const FIXES: Partial<Record<ModelErrorCode, string>> = {
  unauthorized: 'Check its key or token, and that this account may use the model.',
  quota_exhausted: 'Add credit, or raise the limit, with the provider.',
  rate_limited: 'Try again, or raise the rate limit with the provider.',
  provider_unavailable: 'Check its address, that its server runs, and HTTPS_PROXY and NO_PROXY.',
  request_rejected: "Check the model's name and address, that it takes tools, and its sampling and reasoning options.",
};

function ask(model: Model, request: Pick<ModelRequest, 'tools' | 'messages'>) {
  const whole = { system: 'Be brief.', maxOutputTokens: OUTPUT_TOKENS, ...request };
  return model.call(whole, { signal: AbortSignal.timeout(TIMEOUT_MS), onText() {} });
}

async function greet(model: Model): Promise<Result> {
  await ask(model, { tools: [], messages: [{ role: 'user', text: 'Ready? Reply with one word.' }] });
  return ok(`${originOf(model)} answers`);
}

function isObject(json: string): boolean {
  try {
    return JSON.parse(json).constructor === Object;
  } catch {
    return false;
  }
}

/** The second request is the one that shows whether the provider takes its own call and reasoning back. */
async function roundTrip(model: Model): Promise<Result> {
  const origin = originOf(model);
  const first = await ask(model, { tools: TOOLS, messages: [QUESTION] });
  const parts = first.parts.map((part, index) =>
    part.type === 'call' && !PORTABLE_ID.test(part.id) ? { ...part, id: `call_${index}` } : part,
  );
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.length === 0 || !calls.every((call) => call.name === 'get_code' && isObject(call.arguments))) {
    return failed(
      `${origin} answers, but made no valid tool call (it stopped as ${first.stop}).`,
      'Choose a model that calls tools. llama.cpp needs a chat template with tools, and vLLM --enable-auto-tool-choice and --tool-call-parser.',
    );
  }
  const code = String(randomInt(100, 1000));
  const results = calls.map(
    ({ id, name }): Message => ({ role: 'tool', callId: id, name, text: code, isError: false }),
  );
  const second = await ask(model, {
    tools: TOOLS,
    messages: [QUESTION, { role: 'assistant', origin, parts }, ...results],
  });
  if (!textOf(second.parts).includes(code)) {
    return failed(
      `${origin} calls a tool, but its reply ignores the result.`,
      'Check its chat template, or choose a stronger model.',
    );
  }
  if (!second.usage)
    return note(`${origin} calls a tool and reads its result, but reports no usage, so budgets count upper bounds.`);
  return ok(`${origin} calls a tool and reads its result`);
}

export async function checkModel(
  configured: ConfiguredModel,
  { live, callModel }: ModelCheckOptions,
): Promise<Result[]> {
  const { model } = configured;
  const notices = [await priceNotice(configured), live && (await windowNotice(configured))];
  const notes = notices.flatMap((notice) => (notice ? note(notice.detail, notice.fix) : []));
  if (!live && !callModel) return [ok(`${originOf(model)} is configured; --live tries it`), ...notes];

  const result = await (live ? roundTrip : greet)(model).catch((error) => {
    const fix = error instanceof ModelError ? FIXES[error.code] : undefined;
    const message = messageOf(error).replace(`${originOf(model)}: `, '');
    return failed(`${originOf(model)}: ${message}`, fix ?? "Check the model's name, its key and its address.");
  });
  return [result, ...notes];
}
