// A slow model at temperature 0 is not asked the same thing twice.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import type { Model, ModelReply, ModelRequest } from '../../core/types/model.ts';
import { textsOf } from '../../core/types/transcript.ts';
import { digestOf } from '../../values/digest.ts';

/** The line with the date or the time differs from run to run, and no question depends on it. */
const CLOCK = /\(It is [^)]*\)|Today is [^.]*\./g;

function keyOf(model: Model, { messages, maxOutputTokens: _, ...rest }: ModelRequest): string {
  const said = messages.map((message) => [message.role, textsOf(message)]);
  return digestOf(JSON.stringify([model.model, rest, said]).replace(CLOCK, ''));
}

/** A repeated request gets the earlier answer, with its usage. `file` keeps the answers for a later run. */
export function answeringOnce(model: Model, file?: string): Model {
  const lines = file && existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const answers = new Map<string, ModelReply>(lines.map((line) => JSON.parse(line)));
  return {
    ...model,
    async call(request, options) {
      const key = keyOf(model, request);
      const reply = answers.get(key) ?? (await model.call(request, options));
      if (file && !answers.has(key)) appendFileSync(file, `${JSON.stringify([key, reply])}\n`);
      answers.set(key, reply);
      return structuredClone(reply);
    },
  };
}
