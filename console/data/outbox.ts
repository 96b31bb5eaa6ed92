// An operator's actions are stored before they are sent, and sent in order, each under its own idempotency key. So
// one survives a reload, and takes effect once however often it is sent.
import { onlineManager } from '@tanstack/react-query';
import { createStore, get, update } from 'idb-keyval';
import { ApiError, type Client, createClient, type NewAttachment, type NewSession } from '../../client/index.ts';
import type { Control, Rating } from '../../resources/requests.ts';
import type { Account } from './account.ts';
import { checkConnection, isRefusal, isSignedOut } from './connection.ts';
import { observable } from './observable.ts';
import { dropKey } from './sign-in.ts';

export type Action =
  | { type: 'start'; session: NewSession }
  | { type: 'message' | 'reply'; sessionId: string; text: string; attachments?: NewAttachment[] }
  | { type: 'rate'; sessionId: string; rating: Rating }
  | { type: 'stop'; sessionId: string; turnId: string }
  | { type: Exclude<Control, 'stop'>; sessionId: string };

export interface Queued {
  id: string;
  /** It is sent as this key, whichever the tab acts as by then. */
  keyId: string;
  at: string;
  action: Action;
  /** Why the API refused it. It is kept until the operator has seen that. */
  refusal?: string;
  /** The API has said to come back later: why, and when, in epoch milliseconds. */
  putOff?: { because: string; until: number };
}

const KEY = 'actions';
const RETRY_MS = 3000;
const ANSWER_WITHIN_MS = 30_000;

const store = createStore('bridle-outbox', 'outbox');
const otherTabs = new BroadcastChannel('bridle-outbox');
const outbox = observable<Queued[]>([]);
/** For each action that this tab has just sent, the session that it reached. */
const reached = new Map<string, string | undefined>();
let retry: ReturnType<typeof setTimeout> | undefined;
let sending: { id: string; discarded: AbortController } | undefined;

async function reload(): Promise<Queued[]> {
  outbox.set((await get<Queued[]>(KEY, store)) ?? []);
  if (!outbox.get().some(({ id }) => id === sending?.id)) sending?.discarded.abort();
  return outbox.get();
}
otherTabs.onmessage = reload;

async function change(edit: (queued: Queued[]) => Queued[]): Promise<void> {
  await update<Queued[]>(KEY, (queued = []) => edit(queued), store);
  otherTabs.postMessage(null);
  await reload();
}

const ownedBy =
  ({ signIn }: Account) =>
  (queued: Queued) =>
    signIn.actors.some(({ keyId }) => keyId === queued.keyId);

export const useOutbox = (account: Account) => outbox.useValue().filter(ownedBy(account));

export const discard = (...ids: string[]) => change((queued) => queued.filter(({ id }) => !ids.includes(id)));

const amend = (id: string, to: Partial<Queued>) =>
  change((queued) => queued.map((each) => (each.id === id ? { ...each, ...to } : each)));

/** It never repeats a request by itself, as that would hold up the other actions, and outlast a discard. */
const impatientClient = ({ signIn: { csrfToken } }: Account, keyId: string) =>
  createClient({ url: location.origin, signIn: { csrfToken, keyId }, retryForMs: 0 });

async function send(
  { sessions }: Client,
  { id: idempotencyKey, action }: Queued,
  discarded: AbortSignal,
): Promise<string> {
  const request = { idempotencyKey, signal: AbortSignal.any([discarded, AbortSignal.timeout(ANSWER_WITHIN_MS)]) };
  switch (action.type) {
    case 'start':
      return (await sessions.create(action.session, request)).id;
    case 'message': {
      const message = { input: action.text.trim() ? action.text : undefined, attachments: action.attachments };
      return (await sessions.send(action.sessionId, message, request)).sessionId;
    }
    case 'reply':
      return (await sessions.reply(action.sessionId, { text: action.text }, request)).sessionId;
    case 'rate':
      return sessions.rate(action.sessionId, action.rating, request).then(() => action.sessionId);
    case 'stop':
      return (await sessions.stop(action.sessionId, { turnId: action.turnId, ...request })).id;
    default:
      return (await sessions[action.type](action.sessionId, request)).id;
  }
}

/** An action that is put off holds back only those of its own line, whose order matters. */
function lineOf({ id, action }: Queued): string {
  if (action.type === 'start' || action.type === 'stop') return id;
  return `${action.sessionId} ${'text' in action ? 'text' : action.type === 'rate' ? 'rating' : 'control'}`;
}

/** The first action of each line. */
function heads(account: Account, queued: Queued[]): Queued[] {
  const waiting = queued.filter((each) => !each.refusal && ownedBy(account)(each));
  const lines = waiting.map(lineOf);
  return waiting.filter((each, index) => lines.indexOf(lineOf(each)) === index);
}

/** False if nothing more can be sent for now. */
async function deliver(account: Account, queued: Queued): Promise<boolean> {
  const { id, keyId, action } = queued;
  const discarded = new AbortController();
  sending = { id, discarded };
  try {
    const sessionId = await send(impatientClient(account, keyId), queued, discarded.signal);
    if (reached.has(id)) reached.set(id, sessionId);
    if ('sessionId' in action) void account.cache.invalidateQueries({ queryKey: ['session', action.sessionId] });
    await discard(id);
  } catch (error) {
    if (discarded.signal.aborted) return true;
    if (isSignedOut(error)) {
      dropKey(account.signIn, keyId, error);
      return false;
    }
    if (isRefusal(error)) await amend(id, { refusal: error.message });
    else {
      void checkConnection();
      if (!(error instanceof ApiError)) {
        retry = setTimeout(flush, RETRY_MS, account);
        return false;
      }
      await amend(id, { putOff: { because: error.message, until: Date.now() + (error.retryAfterMs ?? RETRY_MS) } });
    }
  }
  return true;
}

/** Sends what is due, oldest first and one tab at a time. It stops at an action that gets no answer, and tries again later. */
export async function flush(account: Account): Promise<void> {
  await navigator.locks.request('bridle-outbox', async () => {
    clearTimeout(retry);
    for (;;) {
      const waiting = heads(account, await reload());
      if (waiting.length === 0 || !onlineManager.isOnline()) return;
      const waits = waiting.map(({ putOff }) => (putOff?.until ?? 0) - Date.now());
      const next = waiting[waits.findIndex((ms) => ms <= 0)];
      if (!next) retry = setTimeout(flush, Math.min(...waits), account);
      if (!next || !(await deliver(account, next))) return;
    }
  });
}

/** Gives the session that the action reached, if it could be sent at once. */
export async function submit(account: Account, action: Action): Promise<string | undefined> {
  const id = crypto.randomUUID();
  reached.set(id, undefined);
  await change((queued) => [...queued, { id, keyId: account.actor.keyId, at: new Date().toISOString(), action }]);
  await flush(account);
  const sessionId = reached.get(id);
  reached.delete(id);
  return sessionId;
}
