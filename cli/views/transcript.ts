import type { SessionEvent } from '../../client/index.ts';
import type { EarlierMessage } from '../../core/types/resources.ts';
import { textOf } from '../../core/types/transcript.ts';
import type { Frame } from '../follower.ts';
import { bold, cyan, dim, green, hanging, oneLine, red, type Text, yellow } from '../text.ts';
import { earlierView, noticeView, personView } from './conversation.ts';
import { courseNote, forkView } from './course.ts';
import { awaitedView } from './paused.ts';
import { callView, checksView, turnEndView, unverifiedView } from './reply.ts';
import { codeView, countScriptCalls } from './script-calls.ts';
import { outageView } from './session.ts';

export const PROMPT = bold(cyan('> '));

const RESULT_CHARS = 70;
const DETAIL_CHARS = 300;

const ENDS_A_WAIT = new Set<Frame['type']>([
  'agent.model_responded',
  'agent.context_compacted',
  'agent.judged',
  'agent.model_dead_lettered',
  'agent.turn.completed',
]);

/** Prints a session as it happens. `isOnScreen` says that a message need not be printed, as it was typed here. */
export function createTranscript(write: (text: Text) => void, isOnScreen = (_turnId: string) => false) {
  const labels = new Map<string, string>();
  const scriptCalls = countScriptCalls(write);
  let draft = '';
  let isWaiting = false;

  function extendDraft(text: string): void {
    write(text);
    draft += text;
  }

  function endDraft(): void {
    if (draft && !draft.endsWith('\n')) write('\n');
    draft = '';
  }

  function show(frame: Frame): void {
    if ('erased' in frame || ('seq' in frame && scriptCalls.take(frame))) return;
    // An outage is reported once, not at each retry.
    if (isWaiting && (frame.type === 'agent.model_failed' || frame.type === 'agent.model_waiting')) return;
    if (frame.type === 'agent.model_waiting') isWaiting = true;
    else if (ENDS_A_WAIT.has(frame.type)) isWaiting = false;
    if (frame.type === 'delta') {
      extendDraft(frame.text);
    } else if (frame.type === 'reset') {
      if (draft) write(yellow(' [draft discarded]\n'));
      draft = '';
    } else if (frame.type === 'agent.model_responded') {
      if (draft && frame.data.asText !== undefined) write(dim(' [read as a tool call]'));
      // A reply from before the stream connected has no deltas.
      extendDraft(textOf(frame.data.parts).slice(draft.length));
      endDraft();
    } else if (frame.type === 'agent.message_received') {
      if (!isOnScreen(frame.data.turnId)) write([draft && '\n', PROMPT, hanging(2, frame.data.text), '\n']);
    } else {
      for (const line of earlierIn(frame)) write([earlierView(line), '\n']);
      const fromPeer = peerMessageIn(frame);
      if (fromPeer) write([draft && '\n', PROMPT, hanging(2, fromPeer), '\n']);
      if (frame.type === 'agent.tool_called' || frame.type === 'openclaw.action_requested')
        labels.set(frame.data.callId, frame.data.label);
      const note = noteOn(frame, labels);
      if (note) scriptCalls.report();
      if (note) write([draft && '\n', '  ', note, '\n']);
      if (frame.type === 'agent.turn.completed') write('\n');
    }
  }

  /** `flush` prints what has been counted so far, for when the session comes to rest. */
  return Object.assign(show, { flush: scriptCalls.report });
}

/** A message from another agent that begins a turn. It is known by its shape, so that no feature need be loaded. */
function peerMessageIn({ type, data }: SessionEvent): string | undefined {
  const { turnId, peer, text }: Record<string, unknown> = data;
  return type.endsWith('_received') && turnId && peer ? `${peer}: ${text}` : undefined;
}

/** The conversation that a session goes on from. A fork's is known by its shape too. */
function earlierIn({ type, data }: SessionEvent): EarlierMessage[] {
  if (type === 'agent.history_imported') return data.earlier;
  const { family, conversation }: Record<string, unknown> = data;
  return family && Array.isArray(conversation) ? conversation : [];
}

function noteOn({ type, data }: SessionEvent, labels: Map<string, string>): Text {
  switch (type) {
    case 'agent.session.requested':
      return data.forkOf && forkView(data.forkOf);
    case 'agent.context_primed':
      return data.toolProblems.length > 0 && yellow('! ', oneLine(data.toolProblems.join('; '), DETAIL_CHARS));
    case 'agent.tool_called':
      return [dim('→ '), codeView(data) ?? callView(data.tool, data.args)];
    case 'agent.tool_returned':
      if (!data.ok) return yellow(`✗ ${data.tool}: `, oneLine(data.text, DETAIL_CHARS));
      return dim(
        `← [${labels.get(data.callId)}] `,
        data.source === 'client' && 'the client says: ',
        oneLine(data.text, RESULT_CHARS),
      );
    case 'agent.call_paused':
      return yellow(`? ${data.tool} waits for ${awaitedView(data)}`);
    case 'agent.credentials_supplied':
      return dim(`${oneLine(data.actor)} supplied credentials: ${data.names.join(', ')}`);
    case 'agent.call_added':
      return dim(`the harness adds a look-up with ${data.name}`);
    case 'agent.tool_refused':
      if (data.mended) return dim(`${oneLine(data.name)} waits for that`);
      return yellow('✗ refused ', oneLine(`${data.name}: ${data.detail}`, DETAIL_CHARS));
    case 'agent.tool_failed':
      return yellow(`! ${data.tool} failed (${data.code}): `, oneLine(data.detail, DETAIL_CHARS));
    case 'agent.model_failed':
      return yellow(`! the model call failed (${data.code}): `, oneLine(data.detail, DETAIL_CHARS));
    case 'agent.model_waiting':
      return yellow('! ', outageView(data));
    case 'agent.verification_failed':
      return yellow(`! that draft failed a check (${data.codes.join(', ')}), so the agent is correcting it`);
    case 'agent.retry_endorsed':
      return dim(`${oneLine(data.actor)} asked for a retry, which needs another reviewer too`);
    case 'agent.dead_letter_resolved':
      return dim(`${oneLine(data.actor)} resolved the dead letter: ${data.action}`);
    case 'openclaw.action_proposed':
      return [dim('? proposes '), callView(data.tool, data.args)];
    case 'openclaw.action_approved':
      return green(`✓ ${data.tool} approved by ${oneLine(data.actor)}`);
    case 'openclaw.action_rejected':
      return red(`✗ ${data.tool} rejected by ${oneLine(data.actor)}`, data.reason && `: ${oneLine(data.reason)}`);
    case 'openclaw.action_held':
      return data.background && dim(`${data.tool} waits in the background: `, oneLine(data.detail, DETAIL_CHARS));
    case 'openclaw.action_confirmed':
      return green(`✓ ${data.tool} confirmed by ${oneLine(data.actor)}`);
    case 'openclaw.action_revised':
      return [yellow(`${oneLine(data.actor)} edited it to `), callView(data.tool, data.args)];
    case 'openclaw.action_endorsed':
      return dim(`${data.tool} approved by ${oneLine(data.actor)}, and needs another reviewer too`);
    case 'openclaw.action_escalated':
      return yellow(`${data.tool} has waited too long for a reviewer, and is escalated`);
    case 'openclaw.action_expired':
      return yellow(`✗ ${data.tool} expired before anyone decided`);
    case 'openclaw.action_shadowed':
      return dim(`${data.tool} was recorded in shadow mode, and does not run`);
    case 'agent.outcome_received':
      return dim('The agent is told the outcome of a background call');
    case 'agent.evidence_conflict_detected':
      return data.between === 'results' && yellow('! conflicting evidence on ', conflictView(data));
    case 'agent.evidence_conflict_resolved':
      return dim(`the agent relies on [${data.chosen}]: `, oneLine(data.inferenceNotes, DETAIL_CHARS));
    case 'agent.fallback_sent':
      return noticeView(data);
    case 'agent.taken_over':
      return yellow(`${oneLine(data.actor)} took the session over`);
    case 'agent.person_replied':
      return personView(data);
    case 'agent.handed_back':
      return dim(`${oneLine(data.actor)} handed the session back`, data.note && `: ${oneLine(data.note)}`);
    case 'agent.escalated':
      return yellow('! the agent needs a person: ', oneLine(data.detail, DETAIL_CHARS));
    case 'openclaw.action_withdrawn':
      return dim(`${data.tool} withdrawn`);
    case 'agent.replied':
      // Each reply passes checks, so a chat names them only beside an effect.
      return unverifiedView(data) || (Boolean(data.effects?.length) && checksView(data));
    case 'agent.turn.completed':
      // A hand-over has had its own note.
      return data.outcome !== 'handed_over' && turnEndView({ ...data, state: data.outcome });
    case 'agent.session.resumed':
      return dim(`${oneLine(data.actor)} resumed the session`);
    case 'agent.session.closed':
      if (data.reason === 'replaced') return dim('A fork has replaced the session; a message goes to the fork.');
      return dim(data.reason === 'idle_timeout' ? 'The session timed out; a message opens a linked one.' : 'Closed.');
    default:
      return courseNote(type, data);
  }
}

function conflictView({
  entity,
  attribute,
  readings,
}: SessionEvent<'agent.evidence_conflict_detected'>['data']): string {
  const values = readings.map(({ label, value }) => `${JSON.stringify(value)} [${label}]`);
  return oneLine(`${attribute} of ${entity}: ${values.join(' against ')}`, DETAIL_CHARS);
}
