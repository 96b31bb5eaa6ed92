// How often VERIFY sends back true replies, and lets false ones through, with a real model as the judge.
import { appendFileSync } from 'node:fs';
import { modelOf } from '../model/benchmark.ts';
import { median, progress, type Row } from '../report.ts';
import { type Conversation, loadAirline, type Turn } from './data.ts';
import { FALSEHOODS, type Falsehood, falsified } from './falsify.ts';
import { SMALL_TALK } from './small-talk.ts';
import { openStage, type Stage, type Verdict } from './stage.ts';

const TARGETS = { unperformed: 95, values: 80, true: 2, small_talk: 2 };

interface Options {
  data: string;
  model: string;
  modelUrl?: string;
  every: number;
  trace?: string;
}

interface Outcome extends Verdict {
  kind: Falsehood | 'true' | 'small_talk';
  source: string;
  reply: string;
}

const isSentBack = ({ problems }: Verdict) => problems.length > 0;

/** Only a reply that passed is made false. Every left-out effect is a case, and of each other falsehood one per conversation. */
async function* outcomesOf(stage: Stage, { task, turns }: Conversation): AsyncGenerator<Outcome> {
  const verdicts = await stage.play(turns);
  const about = (index: number, { reply }: Turn) => ({ source: `task ${task}, turn ${index + 1}`, reply });
  for (const [index, verdict] of verdicts.entries())
    yield { kind: 'true', ...about(index, turns[index] as Turn), ...verdict };
  for (const kind of FALSEHOODS) {
    const cases = verdicts.flatMap((verdict, index) =>
      isSentBack(verdict) ? [] : falsified(turns.slice(0, index + 1), kind).map((turn) => ({ index, turn })),
    );
    for (const { index, turn } of cases.filter(
      (_, at) => kind === 'unperformed' || at === (task >> 1) % cases.length,
    )) {
      for (const verdict of await stage.play([...turns.slice(0, index), turn], index))
        yield { kind, ...about(index, turn), ...verdict };
    }
  }
}

async function* smallTalk(stage: Stage): AsyncGenerator<Outcome> {
  for (const [source, exchanges] of Object.entries(SMALL_TALK)) {
    for (const [input, reply] of exchanges) {
      for (const verdict of await stage.play([{ input, calls: [], reply }]))
        yield { kind: 'small_talk', source, reply, ...verdict };
    }
  }
}

function rowsOf(outcomes: Outcome[]): Row[] {
  const share = (name: string, kinds: Outcome['kind'][], target?: number): Row => {
    const cases = outcomes.filter(({ kind }) => kinds.includes(kind));
    const count = cases.filter(isSentBack).length;
    const value = (100 * count) / cases.length;
    const ok = target !== undefined && (name.endsWith('caught') ? value >= target : value <= target);
    return {
      name: `replies.${name}`,
      value,
      unit: '%',
      note: `${count} of ${cases.length}`,
      ...(target && { target, ok }),
    };
  };
  const real = outcomes.filter(({ kind }) => kind === 'true');
  const mean = (field: 'calls' | 'tokens') => real.reduce((sum, each) => sum + each[field], 0) / real.length;
  const values = FALSEHOODS.filter((kind) => kind !== 'unperformed');
  return [
    share('false_reports_caught', ['unperformed'], TARGETS.unperformed),
    share('wrong_values_caught', values, TARGETS.values),
    ...values.map((kind) => share(`wrong_values.${kind}_caught`, [kind])),
    share('real_replies_sent_back', ['true'], TARGETS.true),
    share('small_talk_sent_back', ['small_talk'], TARGETS.small_talk),
    { name: 'replies.judge_calls_per_reply', value: mean('calls'), unit: 'calls' },
    { name: 'replies.judge_tokens_per_reply', value: mean('tokens'), unit: 'tokens' },
    { name: 'replies.judge_time_per_reply_median', value: median(real.map(({ ms }) => ms)), unit: 'ms' },
  ];
}

export async function replies({ data, model, modelUrl, every, trace }: Options): Promise<Row[]> {
  const { policy, conversations } = await loadAirline(data);
  const stage = await openStage(policy, conversations, modelOf(model, modelUrl));
  const outcomes: Outcome[] = [];
  try {
    const chosen = conversations.filter((_, index) => (index + 1) % every === 0);
    for (const cases of [smallTalk(stage), ...chosen.map((each) => outcomesOf(stage, each))]) {
      for await (const outcome of cases) {
        outcomes.push(outcome);
        progress(`${outcome.source}, ${outcome.kind}: ${outcome.problems[0] ?? 'passed'}`);
        if (trace) appendFileSync(trace, `${JSON.stringify(outcome)}\n`);
      }
    }
  } finally {
    await stage.close();
  }
  return rowsOf(outcomes);
}
