import type { Evidence, Reply, TurnView } from '../../client/index.ts';
import { describeCut } from '../../core/types/codes.ts';
import { sourceOf } from '../../resources/pieces.ts';
import { tallied } from '../../values/text.ts';
import { bold, dim, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../text.ts';
import { columns } from './layout.ts';

const BRIEF_CHARS = 60;

export const callView = (tool: string, args: unknown): Text => [tool, ' ', dim(oneLine(JSON.stringify(args), 200))];

const SOURCES: Record<Evidence['kind'], string> = {
  input: 'message',
  memory: 'memory',
  tool_result: '',
  calculation: '',
  proposal: 'pending proposal of ',
  supplied_result: 'supplied by a person for ',
};

export function evidenceView(evidence: Evidence[], { whole = false } = {}): Text {
  const rows = evidence.map(({ label, kind, tool, args, source, excerpt }) => [
    `[${label}]`,
    lines(
      [source ? oneLine(sourceOf(source)) : SOURCES[kind], tool && callView(tool, args ?? {})],
      dim(oneLine(excerpt, whole ? undefined : BRIEF_CHARS)),
    ),
  ]);
  return rows.length > 0 && columns(rows);
}

export function unverifiedView({ verified, problems }: Pick<Reply, 'verified' | 'problems'>): Text {
  return !verified && yellow(bold('Unverified reply.'), ' ', oneLine(problems.join(' ')));
}

export function cutShortView({ cutShort }: Pick<Reply, 'cutShort'>): Text {
  return cutShort && yellow(bold('The turn was cut short:'), ` ${describeCut(cutShort)}. Work may be left undone.`);
}

/** What the harness vouches for, whatever the text says. */
export function checksView({ checks = [], effects = [] }: Partial<Pick<Reply, 'checks' | 'effects'>>): Text {
  const ran = effects.map(({ tool, recalled }) => (recalled ? `${tool} (before the fork)` : tool));
  const parts = [
    checks.length > 0 && `Passed: ${checks.join(', ')}.`,
    effects.length > 0 && `Ran: ${oneLine(tallied(ran).join(', '))}.`,
  ].filter(Boolean);
  return parts.length > 0 && dim(parts.join(' '));
}

export function replyView(reply: Reply): Text {
  const evidence = evidenceView(reply.evidence);
  const notes = reply.inferenceNotes.map((note) => [yellow('Conflicting evidence: '), oneLine(note)]);
  return paragraphs(
    unverifiedView(reply),
    reply.text,
    ...notes,
    evidence && lines(dim('Evidence'), indented(evidence)),
  );
}

const FAILURES: Record<NonNullable<TurnView['failure']>, string> = {
  step_limit: 'it reached limits.modelCallsPerTurn',
  repeated_refusals: "the model's calls were refused several times in a row",
  model_skipped: 'a person skipped a model call that had failed',
  guardrail: 'a guardrail blocked it',
  instructions: "the agent's instructions function failed. Its agent.context_primed event says how",
  content_filter: "the provider's content filter refused it. It is left out of later turns",
  call_as_text: 'the model kept writing a tool call as text. Check that its server parses tool calls',
  unmapped_placeholder: 'the model kept writing a placeholder that stands for nothing',
};

/** Why a turn ended without finishing, if it did. */
export function turnEndView({ state, failure, cutShort }: Pick<TurnView, 'state' | 'failure' | 'cutShort'>): Text {
  const cut = cutShortView({ cutShort });
  if (failure) return lines(cut, red(`The turn failed: ${FAILURES[failure]}.`));
  if (cut) return cut;
  if (state === 'handed_over') return yellow('The session was handed over to a person.');
  return state === 'stopped' && yellow('The turn was stopped.');
}
