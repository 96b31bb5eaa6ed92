// One turn from start to end, with its reply typed by a schema.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { Reply, SessionView } from '../core/types/resources.ts';
import type { NewSession } from '../resources/requests.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { waitsLong } from '../values/long-waits.ts';
import type { RequestOptions } from './http.ts';

/** A JSON Schema, or a Standard Schema that can give one, as those of zod 4 and ArkType can. */
export type OutputSchema = (StandardSchemaV1 & StandardJSONSchemaV1) | JsonObject;

export interface RunOptions<Output extends OutputSchema = JsonObject>
  extends Omit<NewSession, 'input' | 'wait' | 'output'> {
  /** What the reply must fit. The model is corrected by its JSON Schema, and refinements and transforms then run here. */
  output?: Output;
}

export interface RunResult<Output extends OutputSchema = JsonObject> extends Omit<SessionView, 'reply'> {
  reply:
    | (Omit<Reply, 'output'> & {
        output?: Output extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Output> : Json;
      })
    | null;
}

interface Sessions {
  create(session: NewSession, request?: RequestOptions): Promise<SessionView>;
  get(id: string): Promise<SessionView>;
}

const POLL_MS = 500;

const standardOf = (output: OutputSchema | undefined) =>
  output && '~standard' in output ? (output as Exclude<OutputSchema, JsonObject>)['~standard'] : undefined;

function jsonSchemaOf(output: OutputSchema | undefined): JsonObject | undefined {
  const standard = standardOf(output);
  if (!standard) return output as JsonObject | undefined;
  if (standard.jsonSchema) return standard.jsonSchema.input({ target: 'draft-2020-12' }) as JsonObject;
  throw new TypeError(`output: this ${standard.vendor} schema gives no JSON Schema. Convert it to one, and pass that`);
}

/** Whether the session will soon go on with nobody's help. */
export const isAtWork = (view: SessionView) =>
  view.status === 'running' || (view.status === 'waiting' && !waitsLong(view));

/** Resolves when the turn is over, needs a person or the client, or begins a long wait; or with the latest state once `givesUp` says so. */
export async function runTurn<Output extends OutputSchema>(
  sessions: Sessions,
  input: string,
  { output, ...session }: RunOptions<Output> = {},
  { givesUp, ...request }: RequestOptions & { givesUp?(): boolean } = {},
): Promise<RunResult<Output>> {
  let view = await sessions.create({ ...session, input, output: jsonSchemaOf(output), wait: true }, request);
  // The API answers early when the session waits, or the turn is long.
  while (view.turn?.state === 'open' && isAtWork(view)) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    request.signal?.throwIfAborted();
    if (givesUp?.()) break;
    view = await sessions.get(view.id);
  }
  const standard = standardOf(output);
  if (!standard || view.reply?.output === undefined) return view as RunResult<Output>;
  const parsed = await standard.validate(view.reply.output);
  if (!parsed.issues) return { ...view, reply: { ...view.reply, output: parsed.value } } as RunResult<Output>;
  const problems = [
    ...view.reply.problems,
    ...parsed.issues.map(({ message }) => `It does not fit the output schema: ${message}`),
  ];
  return { ...view, reply: { ...view.reply, verified: false, problems, output: undefined } };
}
