// The judge of `scriptedModel`, for a mock provider: it tells the harness's questions from their wording, and answers in text.
import { type PosedQuestion, questionKind } from '../core/types/questions.ts';
import { JUDGE_WORDING } from '../core/wording/judge.ts';
import { scriptedVerdict } from '../testing/scripted-judge.ts';

const escaped = (text: string) => text.replace(/[.*+?^$()|[\]\\]/g, '\\$&');

/** What fills each slot of the template, if the text starts with it. */
function slotsOf(template: string, text: string): Record<string, string> | undefined {
  const pattern = escaped(template).replace(
    /\{(\w+)\}/g,
    (_, slot) => `(?<${slot}>${slot === 'text' ? '".*"' : '[^]*'})`,
  );
  const match = new RegExp(`^${pattern}`).exec(text);
  return match ? { ...match.groups } : undefined;
}

/** Undefined if the request is not for the judge. `message` is its last. */
export function questionIn(system: string, message: string): PosedQuestion | undefined {
  for (const kind of questionKind.options) {
    const told = slotsOf(JUDGE_WORDING[`judge.${kind}.system`], system);
    const asked = told && slotsOf(JUDGE_WORDING[`judge.${kind}`], message);
    if (!asked) continue;
    const effects = [...(told.effects ?? '').matchAll(/^- (\S+):/gm)].flatMap(([, name]) => name ?? []);
    const text: string = JSON.parse(asked.text ?? '""');
    return { kind, text, reply: text, about: asked.about, effects, records: [asked.records ?? ''] };
  }
  return undefined;
}

export function verdictText(question: PosedQuestion): string {
  // The reply is not sent with this question, so the records are searched for the action's first letters.
  const isShown = () => question.records.join().includes(question.about?.slice(0, 4) ?? '');
  const verdict = question.kind === 'shown' ? isShown() : scriptedVerdict(question);
  if (typeof verdict === 'boolean') return verdict ? 'yes' : 'no';
  if (Array.isArray(verdict)) return verdict.join(', ') || 'none';
  return typeof verdict === 'string' ? verdict : JSON.stringify(verdict);
}

/** The answer to a Chat Completions request, if it is for the judge. */
export function verdictFor(messages: { content?: unknown }[]): string | undefined {
  const question = questionIn(String(messages[0]?.content), String(messages.at(-1)?.content));
  return question && verdictText(question);
}
