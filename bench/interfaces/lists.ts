// Every list, filter and search. A filter that nothing meets is the worst case, as no page fills early.
import { ulid } from 'ulid';
import { must } from '../../core/session/state.ts';
import type { Stage } from './stage.ts';
import { medianTime, type Size, type Times } from './timing.ts';

export async function timeLists(stage: Stage, { repeats }: Size): Promise<Times> {
  const [admin, operator, reviewer] = [stage.as('admin'), stage.as('operator'), stage.as('reviewer')];
  const { sessions, proposals, deadLetters, memories, overviews } = admin;
  const subjectId = 'customer-1';
  const old = ulid(Date.now() - 25 * 86_400_000);
  const sessionId = must((await sessions.list({ subjectId, status: 'closed' })).items[0], 'session').id;
  const proposal = must((await proposals.list({ status: 'pending' })).items[0], 'proposal');
  const { total } = await overviews.queue();
  const deep = String(Math.max(total - 100, 0));
  const memoryCursor = (await memories.list({ space: 'suppliers', limit: 1 })).next ?? undefined;

  const reads: Record<string, () => Promise<unknown>> = {
    sessions: () => sessions.list(),
    'sessions, 1,000 a page': () => sessions.list({ limit: 1000 }),
    'sessions, deep page': () => sessions.list({ cursor: old }),
    'sessions by status': () => sessions.list({ status: 'awaiting_approval' }),
    'sessions by status, none': () => sessions.list({ status: 'suspended' }),
    'sessions by agent, none': () => sessions.list({ agent: 'rare' }),
    'sessions by subject': () => sessions.list({ subjectId }),
    search: () => overviews.searchSessions(),
    'search by audience, none': () => overviews.searchSessions({ audience: 'federal' }),
    'search for text': () => overviews.searchSessions({ query: 'refund' }),
    'search for text, none': () => overviews.searchSessions({ query: 'quince' }),
    'search for text by agent, none': () => overviews.searchSessions({ query: 'refund', agent: 'rare' }),
    session: () => sessions.get(sessionId),
    events: () => sessions.events(sessionId),
    messages: () => sessions.messages(sessionId),
    timeline: () => overviews.timeline(sessionId),
    'task trend': () => overviews.taskTrend(),
    'task trend by agent, none': () => overviews.taskTrend({ agent: 'rare' }),
    proposals: () => proposals.list(),
    'proposals, deep page': () => proposals.list({ cursor: deep }),
    'proposals by status': () => proposals.list({ status: 'pending' }),
    'proposals by status, none': () => proposals.list({ status: 'expired' }),
    'proposals by session': () => proposals.list({ sessionId: proposal.sessionId }),
    'proposals for me': () => reviewer.proposals.list({ status: 'pending', for: 'me' }),
    'proposals for me, none': () => operator.proposals.list({ status: 'pending', for: 'me' }),
    'proposal with similar ones': () => proposals.get(proposal.id),
    'dead letters': () => deadLetters.list(),
    'dead letters by status, none': () => deadLetters.list({ status: 'resolved' }),
    'escalations, none': () => admin.escalations.list(),
    queue: () => overviews.queue(),
    'queue, deep page': () => overviews.queue({ cursor: deep }),
    'queue, done': () => overviews.queue({ state: 'done' }),
    'queue by kind, none': () => overviews.queue({ kind: 'escalation' }),
    'queue for me': () => reviewer.overviews.queue({ for: 'me' }),
    memories: () => memories.list(),
    'memories, deep page': () => memories.list({ cursor: memoryCursor }),
    'memories by space': () => memories.list({ space: 'suppliers' }),
    'memories by subject': () => memories.list({ subjectId }),
    'memories by actor': () => memories.list({ actorId: 'operator' }),
    'memories by kind, none': () => memories.list({ kind: 'procedure' }),
    'memories by status, none': () => memories.list({ status: 'retracted' }),
    'memory recall': () => memories.recall({ space: 'suppliers', query: 'Who delivers figs to depot 12?' }),
    'memory search': () => memories.search({ query: 'Who delivers figs to depot 12?' }),
    'working memory': () => operator.actors.own(),
    'session documents': () => admin.documents.list({ kind: 'session' }),
    replays: () => admin.replays.list(),
    'replays by verdict, none': () => admin.replays.list({ verdict: 'diverged' }),
    gradeboard: () => admin.gradeboard.get(),
    spend: () => admin.budgets.get({ subjectId }),
    'spend of a session': () => admin.budgets.ofSession(sessionId),
    'export of a subject': () => admin.subjects.export({ subjectId }),
  };
  const times: Times = {};
  for (const [name, read] of Object.entries(reads)) {
    await read();
    times[name] = await medianTime(repeats, read);
  }
  return times;
}
