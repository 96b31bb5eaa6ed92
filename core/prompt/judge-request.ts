// What the judge is sent. It is no part of the transcript: each text in it is a passage of its own, and is masked as one.

import { withoutCitations } from '../../grounding/citations.ts';
import type { Finding } from '../../privacy/finding.ts';
import { looksLikeJson, markedIn } from '../../privacy/marks.ts';
import { isDistinctive, keyOf } from '../../privacy/matcher.ts';
import type { Passage } from '../../privacy/segments.ts';
import { LIMITS } from '../../values/limits.ts';
import { codePointBoundary } from '../../values/text.ts';
import type { ManifestTool } from '../session/manifest.ts';
import { manifestOf, must, type Session, toolOf, turnOf } from '../session/state.ts';
import type { ModelRequest } from '../types/model.ts';
import type { PosedQuestion, Question } from '../types/questions.ts';
import { type Message, replyOf } from '../types/transcript.ts';
import { say, templateOf } from '../wording/index.ts';
import type { Rewrite } from './masked-transcript.ts';
import { instructionsOf } from './text.ts';
import { toolsAtHand } from './undeclared.ts';

/** Only the start of a request is read: that shows its kind, and the rest may be a long paste. */
const REQUEST_CHARS = 1000;
/** A tool's name and the first line of its description. */
const summaryOf = ({ name, description }: ManifestTool) => `- ${name}: ${description.split('\n', 1)[0]}`;

export const effectsIn = (session: Session) => manifestOf(session).tools.filter(({ tier }) => tier !== 'read');

/** A report of any other effect is an `other_change` to the judge. */
const effectsAtHand = (session: Session) => toolsAtHand(session).filter(({ tier }) => tier !== 'read');

export const dueQuestion = (session: Session) => must(turnOf(session).judging, 'question').question;

function textOf(session: Session, { kind, text }: Question): string {
  const { input, draft } = turnOf(session);
  return text ?? (kind === 'request' ? input : withoutCitations(replyOf(must(draft, 'reply').parts)));
}

export function posedQuestion(session: Session): PosedQuestion {
  const question = dueQuestion(session);
  const records = (question.labels ?? []).map((label) => session.evidence.get(label)?.text ?? '');
  const reply = replyOf(turnOf(session).draft?.parts ?? []);
  return {
    ...question,
    text: textOf(session, question),
    reply,
    effects: effectsAtHand(session).map(({ name }) => name),
    records,
  };
}

/** The start of a text. A value that the cut runs through is still found. */
function startOf(source: string, chars: number, marked: Finding[] = []): Passage {
  const end = Math.min(source.length, codePointBoundary(source, chars));
  return { text: source.slice(0, end), escaped: looksLikeJson(source), page: { source, start: 0, end, at: 0, marked } };
}

/** `rewrite` is given each passage, always in the same order. */
export function judgeRequest(session: Session, rewrite: Rewrite): ModelRequest {
  const question = dueQuestion(session);
  const { kind, about = '', fields = {}, isPartial } = question;
  // Values too ordinary for a search to find again, which the agent may have written as placeholders.
  const answers = [...session.masks.dictionary.entries.values()].filter(({ value }) => !isDistinctive(keyOf(value)));
  const plain = (text: string) => rewrite({ text, escaped: false });
  const restored = (text: string) => rewrite({ text, escaped: looksLikeJson(text), answers });
  const text = textOf(session, question);
  const slots: Record<string, () => string> = {
    text: () => JSON.stringify(kind === 'request' ? rewrite(startOf(text, REQUEST_CHARS)) : restored(text)),
    about: () => restored(about),
    fields: () =>
      plain(
        `{${Object.entries(fields)
          .map(([key, type]) => `${JSON.stringify(key)}: <${type}>`)
          .join(', ')}}`,
      ),
    effects: () => plain(effectsAtHand(session).map(summaryOf).join('\n')),
    tools: () => plain(toolsAtHand(session).map(summaryOf).join('\n')),
    instructions: () => JSON.stringify(plain(instructionsOf(session))),
    records: () => recordsOf(session, question, rewrite, answers),
    fault: () => say(session, isPartial ? 'judge.contradicts' : 'judge.goesBeyond'),
  };
  const fill = (template: string, given = slots) => template.replace(/\{(\w+)\}/g, (_, slot) => given[slot]?.() ?? '');
  const template = templateOf(session, `judge.${kind}`);
  const examples = templateOf(session, `judge.${kind}.examples`)
    .split('\n')
    .filter(Boolean)
    .flatMap((line): Message[] => {
      const [example, answer = '', subject = ''] = line.split('\t');
      return [
        { role: 'user', text: fill(template, { text: () => JSON.stringify(example), about: () => subject }) },
        { role: 'assistant', origin: 'harness', parts: [{ type: 'text', text: answer }] },
      ];
    });
  return {
    system: fill(templateOf(session, `judge.${kind}.system`)),
    tools: [],
    messages: [...examples, { role: 'user', text: fill(template) }],
  };
}

/** The evidence, and then what the turn's other calls came to, such as an error or a wait for a reviewer. */
function recordsOf(session: Session, { kind, labels = [] }: Question, rewrite: Rewrite, answers: Passage['answers']) {
  const lines = labels.map((label) => {
    const { kind, tool, args = {}, text, source } = must(session.evidence.get(label), label);
    const shown = () => rewrite(startOf(text, LIMITS.toolPageChars, session.masks.marked.get(label)));
    if (!tool)
      return say(session, kind === 'input' && !source ? 'judge.said' : 'judge.recorded', {
        text: JSON.stringify(shown()),
      });
    const given = JSON.stringify(args);
    const marked = markedIn(given, toolOf(session, tool)?.private ?? []);
    const called = `${tool}(${rewrite({ ...startOf(given, LIMITS.toolPageChars, marked), answers })})`;
    return say(session, 'judge.returned', { tool: called, text: shown() });
  });
  if (kind !== 'unfounded') return lines.join('\n');
  const { calls, moment } = turnOf(session);
  const others = calls.filter(({ label, result }) => result && !result.page && !session.evidence.get(label)?.args);
  for (const { wire, result } of others) {
    const text = rewrite({ ...startOf(result?.text ?? '', LIMITS.errorDetailChars), answers });
    lines.push(say(session, 'judge.returned', { tool: wire.name, text }));
  }
  if (moment) lines.push(say(session, 'judge.recorded', { text: moment }));
  return lines.join('\n');
}

export function judgePassages(session: Session): Passage[] {
  const passages: Passage[] = [];
  judgeRequest(session, (passage) => String(passages.push(passage)));
  return passages;
}
