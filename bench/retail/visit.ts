// One customer's session with one copy of the shop, driven through the HTTP API.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type Proposal, paginate, type SessionEvent } from '../../client/index.ts';
import type { Harness } from '../../index.ts';
import { createTestHarness } from '../../testing/index.ts';
import { type Agent, type Branch, greeting, retailConfig } from './config.ts';
import type { Call, Shop, User } from './data.ts';
import { copyOf } from './shop.ts';

const POLL_MS = 100;
const PATIENCE_MS = 120_000;

export interface Objection {
  code: string;
  detail: string;
}

export type Visit = Awaited<ReturnType<typeof startVisit>>;
export type Desk = Awaited<ReturnType<typeof openDesk>>;

export async function openDesk(instructions: string) {
  const branches = new Map<string, Branch>();
  const harness = await createTestHarness(retailConfig(instructions, branches));
  let visits = 0;
  return {
    close: harness.close,
    setAutoApproval: (on: boolean) => harness.clients.admin.switches.set({ target: 'auto_approval', off: !on }),
    async serve<Result>(agent: Agent, shop: Shop, customer: User, work: (visit: Visit) => Promise<Result>) {
      const id = String(++visits);
      const branch: Branch = { shop: copyOf(shop), script: [], log: [], shown: [] };
      branches.set(id, branch);
      const result = await work(await startVisit(harness, { id, branch, agent, customer }));
      branches.delete(id);
      return result;
    },
  };
}

async function startVisit(
  { clients: { operator, reviewer, auditor } }: Harness,
  { id, branch, agent, customer }: { id: string; branch: Branch; agent: Agent; customer: User },
) {
  // Memories and running totals follow the subject's id, so each copy of the shop has ids of its own.
  const subject = { id: `${id}/${customer.user_id}`, shop: id, userId: customer.user_id };
  const session = await operator.sessions.create({ agent, audience: 'customer', subject });
  const refusedRequests: string[] = [];

  async function until(reached: (status: string) => boolean) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const view = await operator.sessions.get(session.id);
      if (reached(view.status)) return view;
    }
    throw new Error(`Session ${session.id} is stuck`);
  }
  const atRest = () => until((status) => status !== 'running');

  async function request(answer: Promise<unknown>): Promise<void> {
    await answer.catch((error) => {
      if (!(error instanceof ApiError) || ![409, 422].includes(error.status)) throw error;
      refusedRequests.push(error.code);
    });
    await atRest();
  }

  return {
    branch,
    /** The codes of the confirmations and decisions that the API turned down. */
    refusedRequests,
    /** Has the model make these calls, one to a reply. Gives the proposal that they led to, if any. */
    async act(calls: Call[]): Promise<Proposal | undefined> {
      const proposals = async () => (await operator.proposals.list({ sessionId: session.id, limit: 1000 })).items;
      const earlier = new Set((await proposals()).map((proposal) => proposal.id));
      branch.script.push(...calls);
      // A run of refused calls ends the turn, and the customer then asks again.
      while (branch.script.length > 0 && (await atRest()).status !== 'needs_review') {
        await operator.sessions.send(session.id, { input: greeting(id), wait: true });
      }
      return (await proposals()).find((proposal) => !earlier.has(proposal.id));
    },
    confirm: ({ id, digest }: Proposal) => request(operator.proposals.confirm(id, { decision: 'confirm', digest })),
    approve: ({ id, digest }: Proposal, args?: Call['args']) =>
      request(
        reviewer.proposals.decide(id, {
          decision: 'approve',
          digest,
          args: args && ({ ...args, shop: subject.shop } as Proposal['args']),
        }),
      ),
    /** Closes the session, so that nothing more can happen in it. */
    async end() {
      await operator.sessions.close(session.id);
      await until((status) => status === 'closed');
      const events: SessionEvent[] = [];
      for await (const event of paginate((cursor) => auditor.sessions.events(session.id, { cursor, limit: 1000 }))) {
        events.push(event);
      }
      return { events, objections: objectionsIn(events, branch) };
    },
    replay: async () => (await auditor.sessions.replay(session.id)).verdict,
  };
}

/** For each call that the model made, in order: why the harness did not carry it out, or null if it did. */
function objectionsIn(events: SessionEvent[], { log }: Branch): (Objection | null)[] {
  const byCall = new Map<string, Objection | null>();
  const callOfProposal = new Map<string, string>();
  const set = (proposalId: string, objection: Objection) => byCall.set(callOfProposal.get(proposalId) ?? '', objection);
  // The gate's verdicts on the harness's own look-ups follow straight on them.
  let added = 0;
  const notTheModels = new Set<string>();
  for (const { type, data } of events) {
    if (type === 'agent.call_added') added += 1;
    if (added > 0 && (type === 'agent.tool_refused' || type === 'agent.tool_called')) {
      added -= 1;
      notTheModels.add(data.callId);
    }
    if (type === 'agent.tool_refused') byCall.set(data.callId, { code: data.code, detail: data.detail });
    else if (type === 'agent.tool_called') byCall.set(data.callId, null);
    else if (type === 'openclaw.action_proposed') callOfProposal.set(data.proposalId, data.callId);
    else if (type === 'openclaw.action_held') set(data.proposalId, { code: data.reason, detail: data.detail });
    else if (type === 'openclaw.action_rejected') set(data.proposalId, { code: data.code, detail: data.reason ?? '' });
    else if (type === 'agent.tool_returned' && !data.ok && !log.some(({ error }) => error === data.text)) {
      byCall.set(data.callId, { code: 'check_failed', detail: data.text });
    }
  }
  return [...byCall].filter(([id]) => !notTheModels.has(id)).map(([, objection]) => objection);
}
