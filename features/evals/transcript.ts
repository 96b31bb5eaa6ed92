// A session as its judge reads it. The judge gets plain text, in which masking finds a private value only by its words.
import type { SessionEvent } from '../../core/events/index.ts';
import { callOf, type Session } from '../../core/session/state.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import type { Finding } from '../../privacy/finding.ts';
import { clipBetween } from '../../privacy/lasting-text.ts';
import { looksLikeJson, markedIn } from '../../privacy/marks.ts';
import { isDistinctive, keyOf } from '../../privacy/matcher.ts';
import type { PrivateValue } from '../../privacy/schema.ts';
import { unescapeJson } from '../../privacy/segments.ts';
import type { JsonObject } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';

type Marked = Finding & { value?: string };

/** Undoes JSON's escapes. With `isMasked`, a marked value that masking would pass over, such as 47 or true, is left out. */
function spelledOut(text: string, marked: Marked[], isMasked: boolean): string {
  const plain = looksLikeJson(text) ? unescapeJson : String;
  let spelled = '';
  let from = 0;
  for (const { start, end, kind, value } of marked) {
    const isHidden = isMasked && (value === undefined || !isDistinctive(keyOf(value)));
    spelled += plain(text.slice(from, start)) + (isHidden ? `(private ${kind})` : (value ?? text.slice(start, end)));
    from = end;
  }
  return spelled + plain(text.slice(from));
}

/** `marked` has the values in arguments, which the session does not know of if the call never ran. */
export function transcriptOf(session: Session, events: SessionEvent[], isMasked: boolean) {
  const { masks } = session;
  const marked: PrivateValue[] = [];
  // Indented, so that no text can pass for another line.
  const line = (who: string, text = '') => `${who}: ${text.replaceAll('\n', '\n  ')}`;
  const argumentsOf = ({ callId, args }: { callId: string; args: JsonObject }) => {
    const text = JSON.stringify(args);
    const found = markedIn(text, callOf(session, callId).spec?.private ?? []);
    marked.push(...found.map(({ kind, value }) => ({ kind, value })));
    return spelledOut(text, found, isMasked);
  };
  const resultOf = ({ callId, text }: { callId: string; text: string }) => {
    const { tool, args, label } = callOf(session, callId);
    if (isMasked && tool === 'read_result' && masks.marked.has(String(args.label))) return '(more of a private result)';
    const spelled = spelledOut(text, masks.marked.get(label) ?? [], isMasked);
    return clipBetween(spelled, LIMITS.toolPageChars, masks.dictionary.matcher);
  };
  const lines = events.flatMap(({ type, data }) => {
    if (type === 'agent.message_received') return line('Person', data.text);
    if (type === 'agent.replied') return line('Agent', withoutCitations(data.text));
    if (type === 'agent.tool_called') return line(`Call of ${data.tool}`, argumentsOf(data));
    if (type === 'agent.tool_returned') return line(`${data.ok ? 'Result' : 'Error'} of ${data.tool}`, resultOf(data));
    if (type === 'openclaw.action_proposed') return line(`Proposal of ${data.tool}`, argumentsOf(data));
    if (type === 'openclaw.action_rejected') return line(`Rejection of ${data.tool}`, data.reason);
    return type === 'agent.escalated' ? line('Handed to a person', data.detail) : [];
  });
  return { text: lines.join('\n'), marked };
}
