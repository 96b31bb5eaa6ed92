import type { BatchSummary, Decision, Proposal, SessionView } from '../../client/index.ts';
import type { Confirmation } from '../../resources/requests.ts';
import { CliError } from '../failure.ts';
import { type Frame, follow } from '../follower.ts';
import type { Remote } from '../program.ts';
import { cyan, dim, type Text } from '../text.ts';
import { howToDecide } from '../views/review.ts';
import { createTranscript } from '../views/transcript.ts';
import { waitsOf, waitsView } from '../waits.ts';

export type Conversation = ReturnType<typeof openConversation>;

/** One chat, which may span several linked sessions. `typed` says that its messages are already on the screen. */
export function openConversation({ output, connection }: Remote, sessionId: string, typed: boolean) {
  const client = connection.as('operator');
  // With a single key, the person who chats is the proposal's requester, and so may not decide it.
  const canDecide = connection.source === 'dev.json';
  const sent = new Set<string>();
  const transcript = createTranscript(output.narrate, (turnId) => typed && sent.has(turnId));
  const show = output.json ? (frame: Frame) => output.result(frame, null) : transcript;
  let follower = follow(client, sessionId, show);
  let shownWaits = '';
  let pending: Proposal[] = [];
  let batches: BatchSummary[] = [];
  let turnIsOpen = false;
  let stopping = false;

  function decideHere(proposal: Proposal): Text {
    const which = pending.length > 1 ? ` ${proposal.id}` : '';
    if (proposal.status === 'awaiting_confirmation') {
      return [cyan(`/confirm${which}`), ' or ', cyan(`/decline${which}`), dim(', as the customer.')];
    }
    if (!canDecide) return howToDecide(proposal);
    return [cyan(`/approve${which}`), ' or ', cyan(`/reject${which} [reason]`), dim(', or wait for a reviewer.')];
  }

  async function showWaits(session: SessionView): Promise<void> {
    transcript.flush();
    const waits = await waitsOf(client, session);
    const proposals = waits.proposals.map(({ digest, status }) => digest + status);
    const inputs = [...session.pendingInputs, ...session.waits].map(({ callId, until }) => callId + until);
    const identity = [
      proposals,
      waits.batches.map(({ id, size }) => id + size),
      inputs,
      session.openDeadLetters,
      session.escalationId,
      session.status === 'suspended',
    ].join();
    if (identity === shownWaits) return;
    shownWaits = identity;
    pending = waits.proposals;
    batches = waits.batches;
    const view = waitsView(session, waits, decideHere);
    if (view) output.narrate(['\n', view, '\n\n']);
  }

  /** Only a proposal that has been shown can be answered, with the digest that it had then. */
  function pick(status: Proposal['status'], words: string[]): { proposal: Proposal; rest: string[] } {
    const waiting = pending.filter((proposal) => proposal.status === status);
    if (waiting.length === 0 && status === 'pending' && batches[0])
      throw new CliError('usage', `A batch is decided from its table: bridle batches show ${batches[0].id}`);
    if (waiting.length === 0) {
      throw new CliError(
        'usage',
        `No proposal is waiting for ${status === 'pending' ? 'a reviewer' : 'the customer'}.`,
      );
    }
    const named = /^proposal_/.test(words[0] ?? '');
    const [proposal, another] = waiting.filter(({ id }) => !named || id === words[0]);
    if (!proposal || another) {
      throw new CliError('usage', `Name a waiting proposal: ${waiting.map(({ id }) => id).join(', ')}.`);
    }
    return { proposal, rest: words.slice(named ? 1 : 0) };
  }

  return {
    sessionId: () => follower.sessionId,
    /** Whether there is a turn that has not been asked to stop yet. */
    canStop: () => turnIsOpen && !stopping,
    stirred: () => follower.stirred(),
    showNext: () => follower.showNext(),
    close: () => follower.stop(),

    async catchUp(): Promise<SessionView> {
      turnIsOpen = true;
      const session = await follower.catchUp();
      turnIsOpen = session.turn?.state === 'open';
      stopping &&= turnIsOpen;
      await showWaits(session);
      return session;
    },

    async stopTurn(): Promise<void> {
      stopping = true;
      await client.sessions.stop(follower.sessionId);
    },

    async say(input: string): Promise<void> {
      const turn = await client.sessions.send(follower.sessionId, { input });
      sent.add(turn.turnId);
      if (turn.state === 'queued') output.progress('Queued until the session can go on.');
      if (turn.sessionId === follower.sessionId) return;
      output.progress(`Going on in linked session ${turn.sessionId}`);
      follower.stop();
      follower = follow(client, turn.sessionId, show);
    },

    async decide(decision: Decision['decision'], words: string[]): Promise<void> {
      const { proposal, rest } = pick('pending', words);
      if (!canDecide) throw new CliError('forbidden', "Deciding needs a reviewer's key; use `bridle proposals`.");
      const reason = rest.join(' ') || undefined;
      await connection.as('reviewer').proposals.decide(proposal.id, { decision, digest: proposal.digest, reason });
    },

    async confirm(decision: Confirmation['decision'], words: string[]): Promise<void> {
      const { id, digest } = pick('awaiting_confirmation', words).proposal;
      await client.proposals.confirm(id, { decision, digest });
    },
  };
}
