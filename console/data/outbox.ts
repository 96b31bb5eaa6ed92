// An operator's actions are stored before they are sent, and sent in order, each under its own idempotency key. So
// one survives a reload, and takes effect once however often it is sent.
import { onlineManager } from '@tanstack/react-query';
import { createStore, get, update } from 'idb-keyval';
import type { Client, NewAttachment, NewSession } from '../../client/index.ts';
import type { Control, Rating } from '../../resources/requests.ts';
import type { Account } from './account.ts';
import { checkConnection, isRefusal, isSignedOut } from './connection.ts';
import { observable } from './observable.ts';
import { clientFor, dropKey } from './sign-in.ts';

export type Action =
  | { type: 'start'; session: NewSession }
  | { type: 'message' | 'reply'; sessionId: string; text: string; attachments?: NewAttachment[] }
  | { type: 'rate'; sessionId: string; rating: Rating }
  | { type: Control; sessionId: string };

export interface Queued {
  id: string;
  /** It is sent as this key, whichever the tab acts as by then. */
  keyId: string;
  at: string;
  action: Action;
  /** Why the API refused it. It is kept until the operator has seen that. */
  refusal?: string;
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

async function reload(): Promise<Queued[]> {
  outbox.set((await get<Queued[]>(KEY, store)) ?? []);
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

async function send({ sessions }: Client, { id: idempotencyKey, action }: Queued): Promise<string> {
  const request = { idempotencyKey, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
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
    default:
      return (await sessions[action.type](action.sessionId, request)).id;
  }
}

/** Sends what waits, one tab at a time. It stops at the first action that gets no answer, and tries again later. */
export async function flush(account: Account): Promise<void> {
  const isDue = (queued: Queued) => onlineManager.isOnline() && !queued.refusal && ownedBy(account)(queued);
  await navigator.locks.request('bridle-outbox', async () => {
    clearTimeout(retry);
    for (let next = (await reload()).find(isDue); next; next = outbox.get().find(isDue)) {
      const { id, keyId } = next;
      try {
        const sessionId = await send(clientFor(account.signIn, keyId), next);
        if (reached.has(id)) reached.set(id, sessionId);
        await discard(id);
      } catch (error) {
        if (isSignedOut(error)) return dropKey(account.signIn, keyId);
        if (!isRefusal(error)) {
          retry = setTimeout(flush, RETRY_MS, account);
          return void checkConnection();
        }
        await change((queued) => queued.map((each) => (each.id === id ? { ...each, refusal: error.message } : each)));
      }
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
