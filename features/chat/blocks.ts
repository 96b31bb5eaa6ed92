// One session as the parts that a viewer may see, turn by turn.
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { Line, Session } from '../../core/session/state.ts';
import { callOf, must } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { evidenceOf } from '../../core/session/views.ts';
import type { Evidence } from '../../core/types/resources.ts';
import { replyOf } from '../../core/types/transcript.ts';
import { customerMessageOf, linesForCustomer } from '../../resources/customer-views.ts';
import type { Part, SourcePart, TextPart } from './protocol.ts';
import type { Viewer } from './tool-parts.ts';
import { proposalFor, toolCallIdOf, toolPartOf } from './tool-parts.ts';

export interface Entry {
  /** The same for as long as the part exists. */
  key: string;
  part: Part;
  /** The place in the conversation of the line that it belongs to. */
  seq?: number;
}

export interface UserMessage {
  turnId: string;
  text: string;
  /** Whether the viewer may edit it. */
  isOwn: boolean;
  isOpen: boolean;
  /** The request keys and turn ids that name it: its own, and those of the messages that it has replaced. */
  names: string[];
  /** The key of the request that forked to make it. */
  forkKey?: string;
}

/** A turn, or a reply from a person. */
export interface Block {
  sessionId: string;
  at: string;
  turnId?: string;
  /** The `seq` by which the turn had replied or ended. Unset if it never started. */
  doneAt?: number;
  message?: UserMessage;
  entries: Entry[];
}

type ShownLine = Exclude<Line, { role: 'earlier' }>;

export const preambleKey = (toolCallId: string) => `before_${toolCallId}`;

export const linesFor = (session: Session, viewer: Viewer): ShownLine[] =>
  viewer === 'customer' ? linesForCustomer(session) : session.conversation.filter((line) => line.role !== 'earlier');

/** `before` is the number of lines in the sessions that this one follows. */
export function blocksOf(session: Session, viewer: Viewer, before: number): Block[] {
  const preambles = viewer === 'staff' ? preamblesOf(session) : new Map<string, string>();
  const sessionId = session.ref.id;
  const keys = new Map<string, string>();
  for (const [key, { event }] of session.requests)
    if (event.type === 'agent.message_received') keys.set(event.data.turnId, key);

  const ofTurns = new Map<string, Block>();
  for (const turn of session.turns.values()) {
    const entries = callEntries(session, turn, viewer, preambles);
    const doneAt = turn.label === null ? undefined : turn.end || turn.reply ? turn.cause : Number.POSITIVE_INFINITY;
    ofTurns.set(turn.id, { sessionId, at: turn.receivedAt, turnId: turn.id, doneAt, entries });
  }

  const blocks = [...ofTurns.values()];
  for (const [index, line] of linesFor(session, viewer).entries()) {
    const seq = before + index + 1;
    if (line.role === 'person') {
      blocks.push({ sessionId, at: line.at, entries: lineEntries(session, line, seq, viewer) });
      continue;
    }
    const block = must(ofTurns.get('turn' in line ? line.turn.id : line.turnId), 'turn');
    if (line.role !== 'user') {
      block.entries.push(...lineEntries(session, line, seq, viewer));
      continue;
    }
    const { id: turnId, input: text, actor, end } = line.turn;
    const isOwn = viewer === 'staff' || actor === SUBJECT_ACTOR;
    block.message = { turnId, text, isOwn, isOpen: !end, names: [turnId, keys.get(turnId) ?? []].flat() };
  }
  return blocks.sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

/** What the model wrote ahead of its calls, by the first call's id in the transcript. */
function preamblesOf({ messages }: Session): Map<string, string> {
  const preambles = new Map<string, string>();
  for (const message of messages) {
    if (message.role !== 'assistant') continue;
    const first = message.parts.find((part) => part.type === 'call');
    if (first) preambles.set(first.id, replyOf(message.parts));
  }
  return preambles;
}

const textPart = (text: string, bridle: TextPart['providerMetadata']['bridle']): TextPart => ({
  type: 'text',
  text,
  state: 'done',
  providerMetadata: { bridle },
});

function callEntries(session: Session, turn: Turn, viewer: Viewer, preambles: Map<string, string>): Entry[] {
  return turn.calls.flatMap(({ id }) => {
    // The turn holds only a stand-in for a call that has moved to the background.
    const call = callOf(session, id);
    // A script may make thousands of calls, so it stands for all but those that need the user.
    if (call.madeBy && !proposalFor(session, call)?.held && !call.pause) return [];
    const key = toolCallIdOf(session, call);
    const said = preambles.get(call.wire.id);
    const part = toolPartOf(session, call, viewer);
    return [
      ...(said ? [{ key: preambleKey(key), part: textPart(said, { role: 'assistant', interim: true }) }] : []),
      ...(part ? [{ key, part }] : []),
    ];
  });
}

function lineEntries(session: Session, line: ShownLine, seq: number, viewer: Viewer): Entry[] {
  const { role } = line;
  const key = `${seq}`;
  if (viewer === 'customer' || !('turn' in line)) {
    const { text, cutShort } = customerMessageOf(line, seq);
    return [{ key, seq, part: textPart(text, { role, cutShort }) }];
  }
  const { text, verified, problems, evidence, cutShort } = must(line.turn.reply, 'reply');
  return [
    { key, seq, part: textPart(text, { role, verified, problems, cutShort }) },
    ...evidenceOf(session, evidence).map((item) => ({ key: `${seq}_${item.label}`, seq, part: sourcePart(item) })),
  ];
}

const sourcePart = ({ label, kind, tool, source, excerpt }: Evidence): SourcePart => ({
  type: 'source-document',
  sourceId: label,
  mediaType: source?.mediaType ?? 'text/plain',
  title: source?.name ?? tool ?? kind,
  providerMetadata: { bridle: { kind, excerpt } },
});
