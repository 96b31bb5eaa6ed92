// What each route should allow, written without looking at the route. routes.test.ts fails until a route is here.
import type { Client, NewSession } from '../../client/index.ts';
import { pdf } from '../inputs/files.ts';
import { hasFeature } from '../support/features.ts';
import { until } from '../support/waiting.ts';

/** Is in the name of the tenant that owns the data, and in all of that data. */
export const CANARY = 'canary';

export interface Call {
  /** Fill the path's parameters. Another tenant's call must then get 404. */
  params?: Record<string, string>;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** Valid, and without the canary. */
  body?: unknown;
  /** The owner's customer token, for a customer's route. */
  token?: string;
  /** The body names something of the owner's, so another tenant's call must get this status. */
  refused?: number;
  /** Stands in for the canary, where the data has no text that could hold it. */
  marker?: string;
}

export interface Expected {
  /** Besides the admin. */
  who: string[] | 'customer' | 'anyone';
  /** Makes what the calls need, as the owner. It must be at rest afterwards, and no other route may depend on it. */
  given?(
    owner: Record<'operator' | 'reviewer' | 'admin', Client>,
    at: { url: string; keys: object },
  ): Promise<Call | Call[]>;
  /** What a route for anyone answers to an empty request, if that is not a success. */
  status?: number;
  /** The owner's answer has no canary to show. */
  opaque?: true;
}

const ANY = ['operator', 'reviewer', 'auditor'];
const ADMIN = [];
const WEB_PAGE = { type: 'uri', uri: 'https://example.com' };
const CALL = { jurisdiction: 'us', recordingConsent: true };
const subject = { id: CANARY };

let named = 0;
/** A `given` can be called again, and then makes new things. */
const fresh = (name: string) => `${name}-${++named}`;

const start = ({ operator }, input?: string, more: NewSession = {}) =>
  operator.sessions.create({ input, subject, wait: true, ...more });
const session =
  (input?: string, rest: Call = {}) =>
  async (owner) => ({ params: { id: (await start(owner, input)).id }, ...rest });
const filtered = (input: string) => async (owner) => [{}, { query: { sessionId: (await start(owner, input)).id } }];
const withBody = (body: unknown) => async () => ({ body });

const proposal = (input: string, body?: object) => async (owner) => {
  const sessionId = (await start(owner, input)).id;
  const [{ id, digest }] = (await owner.operator.proposals.list({ sessionId })).items;
  return { params: { id }, body: body && ('decision' in body ? { ...body, digest } : body) };
};

async function batch(owner) {
  const { id: sessionId } = await start(owner, `script ${fresh(CANARY)}`);
  return owner.operator.batches.get((await owner.operator.batches.list({ sessionId })).items[0].id);
}

const deadLetter = (body?: object) => async (owner) => ({
  params: { id: (await start(owner, `look down-${CANARY}`)).openDeadLetters[0] },
  body,
});

async function replayed(owner) {
  const { id, sessionId } = await owner.admin.sessions.replay((await start(owner)).id);
  return { params: { id }, marker: sessionId };
}

const MCP_CALL = {
  query: { subject: 'someone' },
  headers: { accept: 'application/json, text/event-stream' },
  body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_affordances' } },
};

const EVAL = { scenarios: [{ name: 'greeting', input: 'Hello', expect: { state: 'replied' } }] };

async function evaluated({ admin }) {
  const { id } = await admin.evals.start({ ...EVAL, label: CANARY });
  await until(async () => (await admin.evals.get(id)).verdict !== 'running');
  return { params: { id } };
}

async function finishedJob({ operator }) {
  const { id } = await operator.jobs.create({ name: fresh(CANARY), input: '{{text}}', rows: [{ text: CANARY }] });
  await until(async () => (await operator.jobs.get(id)).finishedAt);
  return { params: { id } };
}

const subjectWithSession = (subjectId: string) => async (owner) => {
  await start(owner, undefined, { subject: { id: subjectId } });
  return { body: { subjectId } };
};

const a2aCall = (method: string, params: object) => ({
  headers: { 'a2a-version': '1.0' },
  body: { jsonrpc: '2.0', id: 1, method, params },
});

/** Gives the id of a conversation in which the operator's key has had one task done. */
let conversation: Promise<string> | undefined;
function conversed({ operator }, { url, keys }) {
  const message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: CANARY }] };
  const { headers, body } = a2aCall('SendMessage', { message });
  conversation ??= fetch(`${url}/a2a`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', authorization: `Bearer ${keys.operator}` },
    body: JSON.stringify(body),
  }).then(async () => (await operator.conversations.list()).items[0].id);
  return conversation;
}

const chatRequest = (text: string) => ({
  id: fresh('chat'),
  messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text }] }],
});

/** A chat's id is the caller's own, so for another tenant it names an empty chat. */
const chatted =
  (refused: number) =>
  async (_, { url, keys }) => {
    const body = chatRequest(CANARY);
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${keys.operator}` };
    await (await fetch(`${url}/v1/chat`, { method: 'POST', headers, body: JSON.stringify(body) })).text();
    return { params: { id: body.id }, refused };
  };

const customerChat = (input: string, refused: number) => async (owner) => ({
  ...(await customer(input)(owner)),
  params: { id: 'any' },
  refused,
});

const takenOver = (body: object) => async (owner) => {
  const { id } = await start(owner);
  await owner.operator.sessions.takeOver(id);
  return { params: { id }, body };
};

const customer = (input?: string, body?: object) => async (owner) => {
  const { id } = await start(owner, input, { audience: 'customer' });
  return { token: (await owner.operator.sessions.customerToken(id)).token, body, sessionId: id };
};

/** A bundle for a role of its own, taken that many steps along its path. */
const skill =
  (prefix: string, steps: number, body?: object) =>
  async ({ operator, reviewer }) => {
    const name = fresh(prefix);
    await operator.skills.propose({ bundle: { name, description: CANARY, appliesTo: { roles: [name] } } });
    if (steps > 0) {
      const { evaluation } = await operator.skills.evaluate(name, 1, { wait: true });
      const approval = { decision: 'approve', evaluation: evaluation.id, acknowledge: ['no_scenarios'] };
      if (steps > 1) await reviewer.skills.decide(name, 1, approval);
      if (steps > 2) await reviewer.skills.promote(name, 1);
    }
    return { params: { name, version: '1' }, body };
  };

const key = async ({ admin }) => ({ params: { id: (await admin.keys.create({ actor: CANARY, role: 'auditor' })).id } });

/** The owner's endpoint refuses the announcement of a person's reply for good. */
async function failedDelivery(owner) {
  const { id: sessionId } = await start(owner);
  await owner.operator.sessions.takeOver(sessionId);
  await owner.operator.sessions.reply(sessionId, { text: CANARY });
  const failed = () => owner.admin.webhookDeliveries.list({ status: 'failed' });
  const { id } = await until(async () => (await failed()).items.find((item) => item.sessionId === sessionId));
  return { id, marker: sessionId };
}

const schedule = (body?: object) => async () => ({ params: { name: `${CANARY}-yearly` }, body, marker: '0 0 29 2' });

const memory =
  (space: string, body?: object) =>
  async ({ operator }) => {
    const { ids } = await operator.memories.write({ space, items: [{ text: fresh(CANARY), subjectId: space }] });
    return { params: { id: ids[0] }, body };
  };

const citing = (source: object) => [{ text: 'So it is.', sources: [source] }];

const document =
  (key: string) =>
  async ({ operator }) => {
    await operator.documents.write({ key, title: `The okapi is a ${CANARY}`, claims: citing(WEB_PAGE) });
    return { params: { key } };
  };

const careerTracking = { progression: [{ role: CANARY, since: '2026-01-01' }] };

const report =
  (body?: object) =>
  async ({ admin }) => {
    const id = body ? 'moved' : 'managed';
    await admin.keys.create({ actor: id, role: 'operator' });
    await admin.actors.setCareer(id, { managerId: 'operator', careerTracking });
    return { params: { id }, body };
  };

export const EXPECTED: Record<string, Expected> = {
  'GET /': { who: 'anyone' },
  'GET /console': { who: 'anyone' },
  'GET /console/*': { who: 'anyone' },
  'GET /healthz': { who: 'anyone' },
  'GET /metrics': { who: 'anyone', status: 401 },
  'GET /readyz': { who: 'anyone' },
  'GET /openapi.json': { who: 'anyone' },
  'OPTIONS /v1/customer/*': { who: 'anyone' },
  'GET /v1/me': { who: ANY },

  'POST /v1/sessions': {
    who: ['operator'],
    async given(owner) {
      const { id } = await owner.operator.sessions.create({}, { idempotencyKey: 'same' });
      return [
        { headers: { 'idempotency-key': 'same' }, body: {} },
        { body: { parentSessionId: id }, refused: 404 },
      ];
    },
  },
  'GET /v1/sessions': { who: ANY, given: (owner) => start(owner).then(() => [{}, { query: { subjectId: CANARY } }]) },
  'GET /v1/sessions/:id': { who: ANY, given: session() },
  'POST /v1/sessions/:id/messages': {
    who: ['operator'],
    given: session(undefined, { body: { input: 'hi' } }),
    opaque: true,
  },
  'POST /v1/sessions/:id/credentials': {
    who: ['operator'],
    given: session(undefined, { body: { credentials: { repo: 'token' } } }),
  },
  'POST /v1/sessions/:id/calls/:callId/result': {
    who: ['operator'],
    async given(owner) {
      const { id, pendingInputs } = await start(owner, 'locate');
      return { params: { id, callId: pendingInputs[0].callId }, body: { result: 'here' } };
    },
  },
  ...(hasFeature('waits') && {
    'POST /v1/events': { who: ['operator'], given: withBody({ name: 'paid' }), opaque: true },
    'POST /v1/sessions/:id/raised-events': {
      who: ['operator'],
      given: session(CANARY, { body: { name: 'paid' } }),
      opaque: true,
    },
  }),
  ...(hasFeature('forks') && {
    'POST /v1/sessions/:id/forks': { who: ['operator'], given: session(CANARY, { body: {} }) },
  }),
  'GET /v1/sessions/:id/messages': { who: ANY, given: session(CANARY) },
  'POST /v1/artifacts': { who: ['operator'], given: withBody({ a: 'file' }), opaque: true },
  'GET /v1/sessions/:id/artifacts/:hash': {
    who: ANY,
    async given(owner) {
      const upload = await owner.operator.artifacts.upload(new File([CANARY], 'note.txt'));
      return { params: { id: (await start(owner, 'hello', { attachments: [upload] })).id, hash: upload.hash } };
    },
  },
  'GET /v1/sessions/:id/artifacts/:hash/pages/:page': {
    who: ANY,
    opaque: true,
    async given(owner) {
      const upload = await owner.operator.artifacts.upload(new File([pdf('A page')], 'note.pdf'));
      return {
        params: { id: (await start(owner, 'hello', { attachments: [upload] })).id, hash: upload.hash, page: '1' },
      };
    },
  },
  'POST /v1/sessions/:id/stop': { who: ['operator'], given: session(), opaque: true },
  'POST /v1/sessions/:id/suspend': { who: ['operator'], given: session(), opaque: true },
  'POST /v1/sessions/:id/resume': { who: ['operator'], given: session(), opaque: true },
  'POST /v1/sessions/:id/close': { who: ['operator'], given: session(), opaque: true },
  'GET /v1/sessions/:id/events': {
    who: ANY,
    given: (owner) => session()(owner).then((call) => [call, { ...call, headers: { accept: 'text/event-stream' } }]),
  },
  'POST /v1/sessions/:id/replays': { who: ['auditor'], given: session(), opaque: true },
  'GET /v1/replays': {
    who: ANY,
    given: (owner) => replayed(owner).then(({ marker }) => [{ marker }, { marker, query: { sessionId: marker } }]),
  },
  'GET /v1/replays/:id': {
    who: ANY,
    given: (owner) => replayed(owner).then(({ params }) => ({ params })),
    opaque: true,
  },
  'GET /v1/replays/:id/events': { who: ANY, given: (owner) => replayed(owner).then(({ params }) => ({ params })) },

  'POST /v1/evals': {
    who: ADMIN,
    given: async (owner) => ({ body: { sessions: [(await start(owner, CANARY)).id] }, refused: 404 }),
    opaque: true,
  },
  'GET /v1/evals': { who: ANY, given: (owner) => evaluated(owner).then(() => ({})) },
  'GET /v1/evals/:id': { who: ANY, given: evaluated },
  'GET /v1/sessions/:id/scenario': { who: ANY, given: session(CANARY) },
  'GET /v1/grades': { who: ANY, opaque: true },
  'GET /v1/gradeboard': { who: ANY, given: (owner) => evaluated(owner).then(() => ({})), opaque: true },

  'GET /v1/sessions/:id/model-requests/:seq': {
    who: ANY,
    async given(owner) {
      const { id } = await start(owner, CANARY);
      const { items } = await owner.operator.sessions.events(id);
      return { params: { id, seq: String(items.find(({ type }) => type === 'agent.model_requested').seq) } };
    },
  },
  'GET /v1/sessions/:id/budget': { who: ANY, given: session(), opaque: true },
  'POST /v1/sessions/:id/budget': {
    who: ADMIN,
    given: session(undefined, { body: { caps: { usd: 60 } } }),
    opaque: true,
  },
  'GET /v1/budgets': { who: ANY, opaque: true },
  'POST /v1/budgets': { who: ADMIN, given: withBody({ caps: { usd: 2000 } }), opaque: true },
  'GET /v1/sessions/:id/export': { who: ['auditor'], given: session() },
  'POST /v1/sessions/:id/redactions': {
    who: ADMIN,
    async given(owner) {
      const { id } = await owner.operator.sessions.close((await start(owner)).id);
      return { params: { id }, body: { seqs: [1] } };
    },
    opaque: true,
  },
  'POST /v1/subjects/export': { who: ADMIN, given: subjectWithSession('exported') },
  'POST /v1/subjects/erasure': { who: ADMIN, given: subjectWithSession('forgotten'), opaque: true },
  'GET /v1/audit/signing-keys': { who: ANY, opaque: true },
  'POST /v1/audit/upkeep': { who: ADMIN, given: withBody({}), opaque: true },

  'GET /v1/sessions/search': {
    who: ANY,
    given: (owner) => start(owner, CANARY).then(() => [{}, { query: { query: CANARY } }]),
  },
  'GET /v1/sessions/:id/timeline': { who: ANY, given: session(CANARY) },
  'GET /v1/sessions/:id/evidence/:label': {
    who: ANY,
    given: async (owner) => ({ params: { id: (await start(owner, CANARY)).id, label: 'e1' } }),
  },
  'GET /v1/queue': { who: ANY, given: filtered('refund Q') },
  'GET /v1/queue/:id': { who: ANY, given: proposal('refund R') },
  'GET /v1/installation': { who: ANY, opaque: true },
  'GET /v1/changes': { who: ANY, opaque: true },
  'GET /v1/task-trend': { who: ANY, opaque: true },
  'GET /v1/sso/providers': { who: 'anyone' },
  'POST /v1/sso/attempts': { who: 'anyone', status: 400 },
  'POST /v1/sso/sign-in': { who: 'anyone', status: 400 },
  'POST /v1/sign-in': { who: ANY },
  'POST /v1/sign-out': { who: ANY, opaque: true },
  'POST /v1/sign-in-links': { who: ANY, given: withBody({}), opaque: true },
  'POST /v1/sign-in-links/redemption': {
    who: 'anyone',
    status: 400,
    given: async ({ admin }) => ({ body: { code: (await admin.signIn.link()).url.split('code=')[1] } }),
  },

  'GET /v1/escalations': { who: ANY, given: filtered(`help ${CANARY}`) },
  'POST /v1/sessions/:id/take-over': { who: ['operator', 'reviewer'], given: session(`help ${CANARY}`) },
  'POST /v1/sessions/:id/replies': { who: ['operator', 'reviewer'], given: takenOver({ text: 'hi' }), opaque: true },
  'POST /v1/sessions/:id/feedback': {
    who: ['operator', 'reviewer'],
    given: session(CANARY, { body: { rating: 'up' } }),
    opaque: true,
  },
  'POST /v1/sessions/:id/hand-back': { who: ['operator', 'reviewer'], given: takenOver({}), opaque: true },

  'GET /v1/proposals': { who: ANY, given: filtered('refund A') },
  'GET /v1/proposals/:id': { who: [...ANY, 'integration'], given: proposal('refund B') },
  'POST /v1/proposals/:id/decision': {
    who: ['reviewer', 'integration'],
    given: proposal('refund C', { decision: 'approve' }),
  },
  'POST /v1/proposals/:id/confirmation': { who: ['operator'], given: proposal('cancel D', { decision: 'confirm' }) },
  'POST /v1/proposals/:id/undo': {
    who: ['reviewer'],
    given: (owner) => proposal(`refund ${fresh('small')}`, {})(owner),
  },

  'GET /v1/dead-letters': { who: ANY, given: filtered(`look down-${CANARY}`) },
  'GET /v1/dead-letters/:id': { who: ANY, given: deadLetter() },
  'POST /v1/dead-letters/:id/resolution': { who: ['reviewer'], given: deadLetter({ action: 'skip' }) },
  // The owner's calls must leave alone what other routes were given, so their filters name one thing.
  'POST /v1/dead-letters/retry': {
    who: ['reviewer'],
    given: async (owner) => ({ body: { sessionId: (await start(owner, `look down-${CANARY}`)).id } }),
    opaque: true,
  },
  'POST /v1/sessions/resume': {
    who: ['operator'],
    async given(owner) {
      const subjectId = fresh('paused');
      await owner.operator.sessions.suspend((await start(owner, 'hello', { subject: { id: subjectId } })).id);
      return { body: { subjectId } };
    },
    opaque: true,
  },

  'GET /v1/switches': {
    who: ANY,
    given: ({ admin }) => admin.switches.set({ target: 'egress', off: true, reason: CANARY }).then(() => ({})),
  },
  'POST /v1/switches': { who: ADMIN, given: withBody({ target: 'tool:weigh', off: true }), opaque: true },
  'GET /v1/policies': { who: ANY },

  'POST /v1/memories': {
    who: ['operator'],
    async given({ operator }) {
      await operator.memories.write({ space: 'notes', items: [{ ref: 'same', text: CANARY }] });
      return { body: { space: 'notes', items: [{ ref: 'same', text: 'replaced' }] } };
    },
    opaque: true,
  },
  'POST /v1/memories/recall': {
    who: ANY,
    async given({ operator }) {
      await operator.memories.write({ items: [{ text: `The zebra is a ${CANARY}` }] });
      return [{ body: { query: 'zebra' } }, { body: { space: 'audit', query: 'refund' } }];
    },
  },
  'POST /v1/memories/search': {
    who: ANY,
    async given({ operator }) {
      await operator.memories.write({ space: 'searched', items: [{ text: `The ibex is a ${CANARY}` }] });
      return { body: { query: 'ibex' } };
    },
  },
  'GET /v1/memories': {
    who: ANY,
    given: (owner) => memory('listed')(owner).then(() => [{}, { query: { space: 'listed' } }]),
  },
  'GET /v1/memories/:id': { who: ANY, given: memory('read') },
  'POST /v1/memories/:id/correction': { who: ['operator'], given: memory('corrected', { text: 'new' }), opaque: true },
  'POST /v1/memories/:id/retraction': { who: ['operator', 'reviewer'], given: memory('retracted', {}) },
  'POST /v1/memories/feedback': {
    who: ['operator'],
    async given(owner) {
      const { params } = await memory('credited')(owner);
      return { body: { key: 'k', used: [params.id], helpful: true }, refused: 404 };
    },
    opaque: true,
  },
  'POST /v1/memories/erasure': {
    who: ADMIN,
    given: (owner) => memory('erased')(owner).then(() => ({ body: { subjectId: 'erased' } })),
    opaque: true,
  },
  'POST /v1/memories/consolidation': { who: ADMIN, given: withBody({}), opaque: true },

  'POST /v1/documents': {
    who: ['operator'],
    async given(owner) {
      const [{ id: sessionId }] = await Promise.all([start(owner, 'hi'), document('edited')(owner)]);
      const write = (key: string, source: object) => ({ key, title: 'A title', claims: citing(source) });
      return [
        { body: { ...write('edited', WEB_PAGE), expectedVersion: 1 }, refused: 409 },
        { body: write('cites-document', { type: 'document', key: 'edited', version: 1 }), refused: 400 },
        { body: write('cites-session', { type: 'session', sessionId, label: 'e1' }), refused: 400 },
      ];
    },
    opaque: true,
  },
  'GET /v1/documents': {
    who: ANY,
    given: (owner) => document('listed')(owner).then(() => [{}, { query: { query: 'okapi' } }]),
  },
  'GET /v1/documents/:key': { who: ANY, given: document('read') },
  'GET /v1/documents/:key/provenance': { who: ANY, given: document('traced') },

  ...(hasFeature('skills') && {
    'GET /v1/skills': { who: ANY, given: (owner) => skill('listed', 0)(owner).then(() => ({})) },
    'POST /v1/skills': {
      who: ['operator', 'reviewer'],
      given: withBody({ bundle: { name: 'new', description: 'New' } }),
      opaque: true,
    },
    'GET /v1/skills/:name': { who: ANY, given: skill('read', 0) },
    'GET /v1/skills/:name/versions/:version': { who: ANY, given: skill('shown', 0) },
    'POST /v1/skills/:name/versions/:version/evaluate': {
      who: ['operator', 'reviewer'],
      given: skill('tried', 0, { wait: true }),
    },
    'POST /v1/skills/:name/versions/:version/decision': {
      who: ['reviewer'],
      given: skill('decided', 1, { decision: 'reject' }),
    },
    'POST /v1/skills/:name/versions/:version/promote': { who: ['reviewer'], given: skill('promoted', 2) },
    'POST /v1/skills/:name/versions/:version/demote': {
      who: ['reviewer'],
      given: skill('demoted', 3, { reason: 'worse' }),
    },
  }),

  ...(hasFeature('schedules') && {
    'GET /v1/schedules': { who: ANY },
    'GET /v1/schedules/:name': { who: ANY, given: schedule() },
    'GET /v1/schedules/:name/runs': { who: ANY, given: schedule(), opaque: true },
    'POST /v1/schedules/:name/pause': { who: ['operator'], given: schedule({}) },
    'POST /v1/schedules/:name/resume': { who: ['operator'], given: schedule() },
    'POST /v1/schedules/:name/run': { who: ['operator'], given: schedule(), opaque: true },
  }),

  ...(hasFeature('webhooks') && {
    'GET /v1/webhook-deliveries': { who: ADMIN, given: failedDelivery },
    'POST /v1/webhook-deliveries/:id/resend': {
      who: ADMIN,
      given: (owner) => failedDelivery(owner).then(({ id }) => ({ params: { id } })),
      opaque: true,
    },
  }),

  'POST /v1/keys': { who: ADMIN, given: withBody({ actor: 'newcomer', role: 'auditor' }), opaque: true },
  'GET /v1/keys': { who: ADMIN, given: (owner) => key(owner).then(() => ({})) },
  'POST /v1/keys/:id/revoke': { who: ADMIN, given: key },

  'GET /v1/me/memory': {
    who: ANY,
    given: ({ admin }) => admin.actors.setCareer('operator', { careerTracking }).then(() => ({})),
  },
  'POST /v1/me/preferences': { who: ANY, given: withBody({ preferences: { language: 'de' } }), opaque: true },
  'POST /v1/me/memory/search': { who: ANY, given: withBody({ query: 'order' }), opaque: true },
  'GET /v1/actors/:id': { who: ANY, given: report() },
  'POST /v1/actors/:id/career': { who: ADMIN, given: report({ managerId: 'reviewer' }) },

  ...(hasFeature('a2a') && {
    'GET /.well-known/agent-card.json': { who: 'anyone' },
    'POST /a2a': {
      who: ['operator', 'peer', 'partner'],
      given: (owner, at) => conversed(owner, at).then(() => a2aCall('ListTasks', {})),
    },
    'GET /v1/conversations': { who: ANY, given: async (owner, at) => ({ marker: await conversed(owner, at) }) },
    'GET /v1/conversations/:id': {
      who: ANY,
      given: async (owner, at) => ({ params: { id: await conversed(owner, at) } }),
    },
  }),

  ...(hasFeature('jobs') && {
    'POST /v1/jobs': {
      who: ['operator'],
      given: async () => ({ body: { name: fresh('job'), input: 'Hello', rows: [{}] } }),
      opaque: true,
    },
    'GET /v1/jobs': { who: ANY, given: (owner) => finishedJob(owner).then(() => ({})) },
    'GET /v1/jobs/:id': { who: ANY, given: finishedJob },
    'GET /v1/jobs/:id/results': { who: ANY, given: finishedJob, opaque: true },
    'POST /v1/jobs/:id/resume': { who: ['operator'], given: finishedJob },
    'POST /v1/jobs/:id/cancel': { who: ['operator'], given: finishedJob },
  }),
  ...(hasFeature('what-if') && {
    'GET /v1/auto-approval': {
      who: ['reviewer', 'auditor'],
      given: (owner) => proposal(`refund ${fresh('tried')}`)(owner).then(() => ({ marker: 'refund' })),
    },
    'POST /v1/auto-approval/what-if': {
      who: ['reviewer', 'auditor'],
      given: (owner) =>
        proposal(`refund ${fresh('tried')}`)(owner).then(() => ({
          body: { tool: 'refund', rule: 'true' },
          refused: 404,
          marker: 'letThrough',
        })),
    },
  }),
  ...(hasFeature('scripts') && {
    'GET /v1/batches': { who: ANY, given: async (owner) => ({ marker: (await batch(owner)).id }) },
    'GET /v1/batches/:id': {
      who: [...ANY, 'integration'],
      given: async (owner) => ({ params: { id: (await batch(owner)).id } }),
    },
    'POST /v1/batches/:id/decision': {
      who: ['reviewer', 'integration'],
      async given(owner) {
        const { id, rows } = await batch(owner);
        return { params: { id }, body: { strike: rows.map(({ id, digest }) => ({ id, digest })) } };
      },
    },
    'GET /v1/sessions/:id/scripts': { who: ANY, given: session(`script ${CANARY}`) },
  }),

  ...(hasFeature('telephony') && {
    'GET /v1/calls/disclosures': { who: ANY, opaque: true },
    'POST /v1/calls': { who: ['operator'], given: withBody(CALL), opaque: true },
    'GET /v1/sessions/:id/call': {
      who: ANY,
      given: async ({ operator }) => ({ params: { id: (await operator.calls.start(CALL)).sessionId } }),
      opaque: true,
    },
  }),

  'POST /v1/sessions/:id/customer-tokens': {
    who: ['operator'],
    given: async (owner) => ({ params: { id: (await customer()(owner)).sessionId } }),
    opaque: true,
  },
  ...(hasFeature('mcp-endpoint') &&
    Object.fromEntries(
      ['/mcp', '/mcp/operator', '/mcp/customer', '/mcp/federal'].flatMap((path) => [
        [`POST ${path}`, { who: ['operator'], given: async () => MCP_CALL, opaque: true }],
        [`GET ${path}`, { who: 'anyone', status: 405 }],
        [`DELETE ${path}`, { who: 'anyone', status: 405 }],
      ]),
    )),
  'GET /v1/customer/session': { who: 'customer', given: customer(`cancel ${CANARY}-1`) },
  'GET /v1/customer/messages': { who: 'customer', given: customer(CANARY) },
  'POST /v1/customer/messages': { who: 'customer', given: customer(undefined, { text: 'hi' }), opaque: true },
  'POST /v1/customer/artifacts': { who: 'customer', given: customer(undefined, { a: 'file' }), opaque: true },
  ...(hasFeature('chat') && {
    'POST /v1/chat': { who: ['operator'], given: async () => ({ body: chatRequest('hi') }), opaque: true },
    'GET /v1/chat/:id/messages': { who: ['operator'], given: chatted(200) },
    'GET /v1/chat/:id/stream': { who: ['operator'], given: chatted(204), opaque: true },
    'POST /v1/customer/chat': { who: 'customer', given: customer(`cancel ${CANARY}-3`, { messages: [] }) },
    'GET /v1/customer/chat/:id/messages': { who: 'customer', given: customerChat(CANARY, 200) },
    'GET /v1/customer/chat/:id/stream': { who: 'customer', given: customerChat(`cancel ${CANARY}-4`, 204) },
  }),
  'GET /v1/customer/stream': { who: 'customer', given: customer(CANARY) },
  'POST /v1/customer/feedback': { who: 'customer', given: customer(CANARY, { rating: 'up' }), opaque: true },
  'POST /v1/customer/stop': { who: 'customer', given: customer(), opaque: true },
  'POST /v1/customer/calls/:id/result': {
    who: 'customer',
    async given(owner) {
      const { token, sessionId } = await customer('locate')(owner);
      const [{ callId }] = (await owner.operator.sessions.get(sessionId)).pendingInputs;
      return { token, params: { id: callId }, body: { result: 'here' } };
    },
    opaque: true,
  },
  'POST /v1/customer/confirmations/:id': {
    who: 'customer',
    async given(owner) {
      const { token, sessionId } = await customer(`cancel ${CANARY}-2`)(owner);
      const [{ id, digest }] = (await owner.operator.proposals.list({ sessionId })).items;
      return { token, params: { id }, body: { decision: 'confirm', digest } };
    },
    opaque: true,
  },
};
