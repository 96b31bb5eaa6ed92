// One wave of a script: it gets the answers that have come, and runs until it waits for more.
import { checkCall } from '../../activities/arguments.ts';
import { finish, RetryLater, type Step, whenDue } from '../../activities/step.ts';
import type { Draft } from '../../core/events/index.ts';
import { readCall } from '../../core/rules/arguments.ts';
import { callOfStep } from '../../core/rules/plan.ts';
import type { Call } from '../../core/session/call.ts';
import { manifestOf, must, profileOf, type Session, specOf } from '../../core/session/state.ts';
import type { StepOutcome } from '../../core/step.ts';
import type { RefusalCode } from '../../core/types/codes.ts';
import { sha256 } from '../../values/digest.ts';
import { resultValue } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { functionsOf } from './functions.ts';
import { IsolateLost, ScriptCrash, ScriptTimeout } from './isolate/index.ts';
import type { Answer } from './isolate/protocol.ts';
import { DEFAULT_LIMITS } from './options.ts';
import { type Ending, reportOf } from './report.ts';
import { type Advance, advance, forget, type Recorded } from './runs.ts';
import { readSource } from './source.ts';
import { type Script, scriptOf, toolNameOf } from './state.ts';

/** After one of these the script's other calls would fare no better, or would leave its job half done in silence. */
const HALTING = new Set<RefusalCode | undefined>([
  'sequence_violation',
  'budget_exhausted',
  'breaker_open',
  'look_up_first',
]);

function haltOf({ halt, program, refused }: Script, most: number): string | undefined {
  if (halt) return halt;
  const halting = program.answered.slice(program.seen).find(({ refusedAs }) => HALTING.has(refusedAs));
  if (halting) return `It was ended at a call of ${halting.wire.name}. ${halting.result?.text}`;
  return refused >= most ? `It was ended, as ${refused} of its calls were refused.` : undefined;
}

function answerOf({ evidence }: Session, { numbers }: Script, call: Call): Answer {
  const number = must(numbers.get(call), 'number');
  const { text, isError } = must(call.result, 'result');
  if (isError) return { number, ok: false, text: `${toolNameOf(call)}: ${text}` };
  return { number, ok: true, text: JSON.stringify(resultValue(evidence.get(call.label)?.text ?? text)) };
}

/** What is settled never changes, so that part of the session can still be read once this has returned. */
function jobOf(step: Step, session: Session) {
  const call = must(callOfStep(session, step.id), step.id);
  const script = scriptOf(session, call.id);
  const { answered } = script.program;
  const manifest = manifestOf(session);
  const open = script.numbers.size - answered.length;
  return {
    call,
    profile: profileOf(session, call),
    reader: { rulebook: session.rulebook, identity: session.identity, manifest },
    key: `${session.identity.nonce}/${session.ref.id}/${call.id}`,
    waves: { all: script.waves, count: script.waves.length },
    answers: (from: number, to: number) => answered.slice(from, to).map((each) => answerOf(session, script, each)),
    seen: answered.length,
    open,
    room: Math.min(LIMITS.scriptCallsAtOnce, manifest.budgets.callsPerReply, LIMITS.batchRows - open),
    spentMs: script.spentMs,
    halt: haltOf(script, manifest.budgets.toolCalls),
  };
}
type Job = ReturnType<typeof jobOf>;

const sources = new WeakMap<Call, ReturnType<typeof readSource>>();

function sourceOf(call: Call) {
  if (!sources.has(call)) sources.set(call, readSource(String(call.args.code)));
  return must(sources.get(call), 'source');
}

/** A string says why the script cannot go on. */
async function runWave(step: Step, job: Job, now: string): Promise<Advance | string> {
  const { call, key, reader, seen, room, spentMs } = job;
  const source = sourceOf(call);
  if (!source.ok) return source.problem;
  const { scripts } = step.agents(job.profile);
  const { disabled } = await step.store.switches.on(step.session.tenant, specOf(call));
  if (disabled) return 'An admin has switched scripts off.';
  const { time, memoryMb } = scripts ?? DEFAULT_LIMITS;
  const outOfTime = `It computed for more than ${time / 1000} seconds.`;
  if (spentMs > time) return outOfTime;
  const functions = functionsOf(reader.manifest);
  const seed = (sha256(key).match(/.{8}/g) ?? []).slice(0, 4).map((hex) => Number.parseInt(hex, 16));
  const setup = {
    source: source.value.wrapped,
    names: [...functions.keys()],
    fields: source.value.fields,
    seed,
    memoryMb,
  };
  const recorded: Recorded = { ...job, setup, functions };
  try {
    return await advance(recorded, { seen, now, count: room }, { total: time, left: time - spentMs });
  } catch (error) {
    if (error instanceof IsolateLost) throw new RetryLater('isolate_lost', 1);
    if (error instanceof ScriptCrash) return error instanceof ScriptTimeout ? outOfTime : error.message;
    throw error;
  }
}

export function runScript(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => jobOf(step, session),
    async (job) => {
      const { call, seen, open, room, reader } = job;
      const now = new Date().toISOString();
      const wave = job.halt ?? (await runWave(step, job, now));
      const advanced = (
        data: Pick<Draft<'agent.script_advanced'>['data'], 'calls' | 'hasMore' | 'durationMs' | 'detail'>,
      ) => finish(step, () => ({ type: 'agent.script_advanced', data: { callId: call.id, seen, now, ...data } }));
      const end = async (ending: Ending) => {
        const source = sourceOf(call);
        const facts = await reportOf(step, call.id, source.ok ? source.value : undefined, ending);
        forget(job.key);
        return finish(step, () => facts);
      };

      if (typeof wave === 'string') {
        if (open === 0) return end({ halt: wave, logs: '', durationMs: 0 });
        return advanced({ calls: [], hasMore: false, durationMs: 0, detail: wave });
      }
      const durationMs = Math.round(wave.durationMs);
      if (open + wave.calls.length === 0) return end({ logs: '', ...wave.end, durationMs });
      const { tools } = await step.agents(job.profile).catalog();
      const calls = await Promise.all(
        wave.calls.map(async (part) => ({ ...part, check: await checkCall(tools, readCall(reader, part)) })),
      );
      return advanced({ calls, hasMore: wave.hasMore && room > 0, durationMs });
    },
  );
}
