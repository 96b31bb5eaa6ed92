import { CITING, DISTRUST, LOOKING, PROPOSING } from '../../privacy/own-words.ts';
import { canonical } from '../../values/digest.ts';
import { LIMITS } from '../../values/limits.ts';
import { codePointBoundary } from '../../values/text.ts';
import type { Call } from '../session/call.ts';
import type { AgentDescription } from '../session/manifest.ts';
import type { Overlay } from '../session/rulebook.ts';
import { overlayOf } from '../session/rulebook.ts';
import type { Conflict, Session } from '../session/state.ts';
import { manifestOf } from '../session/state.ts';
import type { Subject } from '../types/identity.ts';
import type { PrimedActor, PrimedMemory } from '../types/memory.ts';
import type { Moment } from '../types/moment.ts';
import { isPrivileged } from '../types/tool.ts';
import { say, type Worded } from '../wording/index.ts';

/** The note gives no example of a placeholder, because the model might use it. */
export const MASKING_NOTE =
  'Names and other private values appear as placeholders. Use each whole, as you would its value.';

/** The system prompt. It has only those of the harness's instructions that apply to this agent. */
export function systemPrompt(
  { instructions, tools, outputSchema, audience }: AgentDescription,
  overlay: Overlay | undefined,
): string {
  const own = [
    tools.some(({ tier, stage }) => tier === 'read' && stage !== null) && LOOKING,
    tools.some(({ tier }) => isPrivileged(tier)) && PROPOSING,
    tools.length > 0 && DISTRUST,
    audience.evidence === 'strict' && CITING,
  ];
  return [
    instructions,
    overlay?.prompt,
    own.filter(Boolean).join(' '),
    outputSchema && `Your final reply must be only JSON that fits this JSON Schema: ${JSON.stringify(outputSchema)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const SUBJECT_CHARS = 200;

/** The subject's `name` or `locale`, if that is a text of a sensible length. */
export function textOfSubject(subject: Subject | null, field: 'name' | 'locale'): string | undefined {
  const text = subject?.[field];
  return typeof text === 'string' && text.trim() && text.length <= SUBJECT_CHARS ? text : undefined;
}

/** The line above a turn's input. It is not in the system prompt, which caches need to stay the same. */
export function momentLine(words: Worded, { local, timeZone }: Moment, subject: Subject | null): string {
  const [name, locale] = [textOfSubject(subject, 'name'), textOfSubject(subject, 'locale')];
  const about = [
    name && say(words, 'subjectName', { name: JSON.stringify(name) }),
    locale && say(words, 'subjectLocale', { locale: JSON.stringify(locale) }),
  ];
  return say(words, 'moment', { time: local, zone: timeZone, subject: about.filter(Boolean).join('') });
}

export function labelled(label: string, text: string): string {
  return `[${label}] ${text}`;
}

export function pageAt(text: string, offset: number): [start: number, end: number] {
  const start = codePointBoundary(text, offset);
  return [start, Math.min(text.length, codePointBoundary(text, start + LIMITS.toolPageChars))];
}

/** The part of a result that starts at `offset`, with directions to the rest if there is more. */
export function resultPage(words: Worded, label: string, text: string, offset: number): string {
  const [start, end] = pageAt(text, offset);
  const page = labelled(label, text.slice(start, end));
  if (end >= text.length) return page;
  const next = JSON.stringify({ label, offset: end });
  return `${page}\n${say(words, 'morePages', { start, end, length: text.length, next })}`;
}

const SOURCES = {
  api: 'fromApi',
  tool: 'fromTool',
  subject: 'fromSubject',
  actor: 'fromActor',
  harness: 'fromHarness',
} as const;

export function originOfMemory(words: Worded, { kind, from, name, said }: Omit<PrimedMemory, 'id' | 'label' | 'text'>) {
  const named = from === 'tool' || name?.startsWith('topic ');
  const origin = say(words, 'memoryOrigin', { kind, source: named ? String(name) : say(words, SOURCES[from]) });
  if (!said) return origin;
  const { local: time, daysAgo: days } = said;
  if (days > 1) return say(words, 'saidDaysAgo', { origin, days, time });
  return say(words, days === 0 ? 'saidToday' : 'saidYesterday', { origin, time });
}

/** Each is quoted, with its source, so that none reads as an instruction. A run of schemas names its source once. */
export function primedMemories(words: Worded, memories: PrimedMemory[]): string {
  const origins = memories.map((memory) => originOfMemory(words, memory));
  const lines = memories.map(({ label, kind, text }, index) => {
    const origin = kind === 'schema' && origins[index] === origins[index - 1] ? '' : `(${origins[index]}) `;
    return say(words, kind === 'schema' ? 'schemaLine' : 'memoryLine', { label, origin, text: JSON.stringify(text) });
  });
  const speakers = memories.flatMap(({ from, said }) => (said ? from : []));
  const rule = new Set(speakers).size < speakers.length ? ` ${say(words, 'laterHolds')}` : '';
  return [say(words, 'memories') + rule, ...lines].join('\n');
}

/** What the model is told of the actor. It has no label, so nothing can cite it. */
export const aboutActor = (words: Worded, actor: PrimedActor) => say(words, 'actor', { actor: canonical(actor) });

export function correction(problems: string[]): string {
  return `Not sent. ${problems.join(' ')}`;
}

export function outcomeMessage(words: Worded, { tool, args, proposalId }: Call, result: string): string {
  return say(words, proposalId ? 'proposalEnded' : 'callEnded', { tool, args: JSON.stringify(args), result });
}

/** The tool with which a client waits for a call that has left its turn. */
export const WAIT_TOOL = 'wait_for_outcome';

/** Tells the caller how it will learn the outcome of a background call. `id` names what the call waits for. */
export function outcomeNotice(words: Worded, { from }: Call, id: string): string {
  if (from === 'client') return say(words, 'mustAsk', { tool: WAIT_TOOL, args: JSON.stringify({ id }) });
  return say(words, 'willBeTold');
}

export function describeConflict(words: Worded, { id, entity, attribute, readings }: Conflict): string {
  const [first = '', second = ''] = readings.map(({ label, value }) =>
    say(words, 'reading', { label, value: JSON.stringify(value) }),
  );
  return say(words, 'conflict', { id, entity, attribute, first, second });
}

/** All that the team has told the agent, without the harness's own sentences. */
export function instructionsOf(session: Session): string {
  const manifest = manifestOf(session);
  return [manifest.instructions, overlayOf(session.rulebook, manifest)?.prompt].filter(Boolean).join('\n\n');
}
