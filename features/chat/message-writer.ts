// The chunks that take one assistant message from what the client holds to what the branch has.
import type { Entry } from './blocks.ts';
import { preambleKey } from './blocks.ts';
import type { Branch } from './branch.ts';
import { credentialsPart } from './branch.ts';
import type { Chunk, DataPart, SentMessage, SentPart, ToolPart } from './protocol.ts';
import { isToolPart } from './protocol.ts';
import { textWriter } from './text-writer.ts';

/** Where a stream starts. */
export interface Place {
  /** The first exchange that the message is about. */
  replyId: string | undefined;
  /** The client's messages, and the one of them that the SDK adds to. Without that, it starts a new one. */
  held: SentMessage[];
  target?: SentMessage;
}

type HeldCall = Pick<SentPart, 'state' | 'providerExecuted' | 'approval'>;

const callsIn = (messages: SentMessage[]) =>
  new Map<string, HeldCall>(
    messages.flatMap(({ parts }) => parts.flatMap((part) => (part.toolCallId ? [[part.toolCallId, part]] : []))),
  );

const isSame = (held: HeldCall | undefined, part: ToolPart) =>
  held?.state === part.state &&
  Boolean(held.providerExecuted) === part.providerExecuted &&
  (part.state !== 'approval-requested' || held.approval?.id === part.approval.id);

const asks = ({ state, providerExecuted }: HeldCall) =>
  state === 'approval-requested' || (state === 'input-available' && !providerExecuted);

export function messageWriter({ replyId, held, target }: Place, start: Branch) {
  const text = textWriter();
  const calls = callsIn(target ? [target] : []);
  const elsewhere = callsIn(held.filter((message) => message !== target));
  const written = new Set([...calls.keys(), ...elsewhere.keys()].map(preambleKey));
  const data = new Map<string, string>();
  const cursors = held.flatMap(({ metadata }) => metadata?.seq ?? []);
  const seen = cursors.length > 0 ? cursors.reduce((one, other) => Math.max(one, other)) : undefined;
  let cursor = seen ?? 0;
  let hasAskedForCredentials = target?.parts.some(({ type }) => type === 'data-credentials') ?? false;

  /** From an earlier exchange come only new lines, and calls that need the client. */
  function isDue({ key, part, seq }: Entry, isEarlier: boolean): boolean {
    if (isToolPart(part)) {
      if (calls.has(key)) return !isSame(calls.get(key), part);
      // A client that resumes sends no messages, but has restored the earlier ones.
      if (isEarlier && held.length === 0 && part.state === 'approval-requested') return false;
      return asks(part) ? !isSame(elsewhere.get(key), part) : !isEarlier && !elsewhere.has(key);
    }
    if (written.has(key)) return false;
    if (seq === undefined) return !isEarlier;
    if (isEarlier) return seq > (seen ?? start.lines);
    return !target || seq > (seen ?? 0);
  }

  function* writeEntry({ key, part, seq = 0 }: Entry): Generator<Chunk> {
    written.add(key);
    if (isToolPart(part)) {
      yield* toolChunks(part, calls.has(key));
      calls.set(key, part);
    } else if (part.type === 'text') yield* text.write(key, part);
    else yield part;
    if (seq <= cursor) return;
    cursor = seq;
    yield { type: 'message-metadata', messageMetadata: { seq } };
  }

  function* writeData(part: DataPart): Generator<Chunk> {
    const json = JSON.stringify(part.data);
    if (data.get(part.id) !== json) yield part;
    data.set(part.id, json);
  }

  const placeIn = ({ exchanges }: Branch) => (replyId ? exchanges.findIndex((each) => each.replyId === replyId) : 0);

  return {
    text,
    /** An edit from elsewhere has taken the message off the branch. */
    isReplaced: (branch: Branch) => placeIn(branch) < 0,

    *open(): Generator<Chunk> {
      yield { type: 'start', messageId: target ? undefined : replyId };
      if (seen !== undefined) yield { type: 'message-metadata', messageMetadata: { seq: seen } };
    },

    *update(branch: Branch): Generator<Chunk> {
      const first = placeIn(branch);
      for (const [index, { entries }] of branch.exchanges.entries())
        for (const entry of entries) if (isDue(entry, index < first)) yield* writeEntry(entry);
      if (text.draftId() !== branch.draftId && !branch.isChecking) yield* text.withdraw();
      hasAskedForCredentials ||= branch.missing.length > 0;
      if (hasAskedForCredentials) yield* writeData(credentialsPart(branch.missing));
      yield* writeData(branch.state);
    },

    *close({ lines, failure }: Branch): Generator<Chunk> {
      yield* text.withdraw();
      // An answer to a call that the branch does not show would be sent for ever, unless a later step hides it.
      const parts = [...calls.values()];
      const isAnswered = (part: HeldCall) => part.state === 'approval-responded' || !part.providerExecuted;
      if (!parts.some(asks) && parts.some(isAnswered)) yield { type: 'start-step' };
      yield { type: 'message-metadata', messageMetadata: { seq: lines } };
      yield failure ? { type: 'error', errorText: `The turn failed: ${failure}` } : { type: 'finish' };
    },
  };
}

function* toolChunks(part: ToolPart, isHeld: boolean): Generator<Chunk> {
  const { type, toolCallId, title, input, providerExecuted } = part;
  const call = { toolCallId, providerExecuted };
  if (!isHeld || part.state === 'input-available' || part.state === 'approval-requested')
    yield { type: 'tool-input-available', ...call, toolName: type.slice('tool-'.length), title, input };
  if (part.state === 'approval-requested')
    yield { type: 'tool-approval-request', toolCallId, approvalId: part.approval.id };
  if (part.state === 'output-available') yield { type: 'tool-output-available', ...call, output: part.output };
  if (part.state === 'output-error') yield { type: 'tool-output-error', ...call, errorText: part.errorText };
  if (part.state === 'output-denied') yield { type: 'tool-output-denied', toolCallId };
}
