// The branch of a conversation that is in force, across idle timeouts and the forks that replaced its sessions.
import { successorKey } from '../../api/sessions.ts';
import { draftOf } from '../../core/rules/plan.ts';
import type { Session } from '../../core/session/state.ts';
import { leadsOn } from '../../core/types/codes.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import type { CustomerSession } from '../../resources/customer.ts';
import { customerView } from '../../resources/customer-views.ts';
import { waitsOf } from '../../resources/views.ts';
import type { Store } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import type { Block, Entry, UserMessage } from './blocks.ts';
import { blocksOf, linesFor } from './blocks.ts';
import type { DataPart } from './protocol.ts';
import type { Viewer } from './tool-parts.ts';

/** A message of the user's, and all that follows it up to their next. */
export interface Exchange {
  message?: UserMessage;
  replyId: string;
  entries: Entry[];
}

export interface Branch {
  /** The latest session, and its `seq`. */
  session: SessionRef;
  seq: number;
  exchanges: Exchange[];
  /** How many lines there have been, on any branch. */
  lines: number;
  status: CustomerSession['status'];
  /** Whether a turn, or a call in the background, has yet to end. */
  isOpen: boolean;
  /** The credentials that calls wait for. */
  missing: string[];
  state: DataPart;
  /** These three are for staff only. */
  draftId?: string;
  isChecking?: boolean;
  failure?: string;
}

export const credentialsPart = (names: string[]): DataPart => ({
  type: 'data-credentials',
  id: 'credentials',
  data: { names },
});

/** Gives a function that reads the branch as it now stands. It reads again only what may have changed. */
export function branchReader(store: Store, first: SessionRef, viewer: Viewer) {
  const left = new Map<string, Block[]>();
  let link = { session: first, previous: [] as Block[], before: 0 };
  let last: { branch: Branch; blocks: Block[]; isFollowed: boolean } | undefined;

  function project(state: Session) {
    if (last?.branch.session.id === state.ref.id && last.branch.seq === state.seq) return last;
    const own = blocksOf(state, viewer, link.before);
    const { forkOf, request } = state.identity;
    const source = forkOf && left.get(forkOf.sessionId);
    const blocks = source ? graft(source, forkOf, own, request?.key) : [...link.previous, ...own];
    const lines = link.before + linesFor(state, viewer).length;
    const branch = { session: state.ref, seq: state.seq, lines, ...standingOf(state, viewer) };
    return { branch: { ...branch, exchanges: exchangesOf(blocks) }, blocks, isFollowed: leadsOn(state.closing) };
  }

  return async function read(atLeast = LATEST): Promise<Branch> {
    for (;;) {
      last = await store.journal.withSession(link.session, atLeast, project);
      const { tenant, id } = link.session;
      const next = last.isFollowed && (await sessionWithRequestKey(store.scope(tenant), successorKey(link.session)));
      if (!next) return last.branch;
      left.set(id, last.blocks);
      link = { session: { tenant, id: next }, previous: last.blocks, before: last.branch.lines };
    }
  };
}

/** Puts a fork's blocks in the place of the turn that it takes again, and of all that followed that turn. */
function graft(source: Block[], from: { sessionId: string; seq: number }, own: Block[], forkKey?: string): Block[] {
  const turns = source.filter(({ sessionId, turnId }) => turnId && sessionId === from.sessionId);
  const unstarted = turns.slice(-1).find(({ doneAt }) => doneAt === undefined);
  const replaced = turns.find(({ doneAt = 0 }) => doneAt > from.seq) ?? unstarted;
  if (!replaced) return [...source, ...own];
  const message = own[0]?.message;
  if (message) Object.assign(message, { forkKey, names: [...message.names, ...(replaced.message?.names ?? [])] });
  return [...source.slice(0, source.indexOf(replaced)), ...own];
}

function exchangesOf(blocks: Block[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const { message, entries } of blocks) {
    if (message) exchanges.push({ message, replyId: `reply_${message.turnId}`, entries: [] });
    else if (exchanges.length === 0) exchanges.push({ replyId: 'reply_opening', entries: [] });
    exchanges.at(-1)?.entries.push(...entries);
  }
  return exchanges;
}

function standingOf(session: Session, viewer: Viewer) {
  const { turn, lastTurn, background, ref, agent, proposals } = session;
  const view = customerView(session);
  const stateWith = (more: object): DataPart => ({ type: 'data-session', id: 'session', data: { ...view, ...more } });
  const standing = {
    status: view.status,
    isOpen: !session.closed && (turn !== null || background.length > 0),
    missing: [...new Set(view.inputs.flatMap(({ names = [] }) => names))],
  };
  if (viewer === 'customer') return { ...standing, state: stateWith({}) };
  const approvals = [...proposals.values()]
    .filter(({ status }) => status === 'pending')
    .map(({ id, tool, expiresAt }) => ({ id, tool, expiresAt }));
  const failure = lastTurn?.reply ? undefined : lastTurn?.end?.failure;
  return {
    ...standing,
    state: stateWith({
      sessionId: ref.id,
      agent,
      phase: turn?.phase ?? null,
      approvals,
      waits: waitsOf(session),
      failure,
    }),
    draftId: draftOf(session)?.id,
    isChecking: turn?.phase === 'verify' || turn?.phase === 'judge',
    failure,
  };
}
