// The server: A2A's methods for one caller. It keeps nothing, as every task is read from its session's log.
import type { KeyObject } from 'node:crypto';
import { type AgentCard, Role, type SendMessageRequest, type StreamResponse } from '@a2a-js/sdk';
import {
  ContentTypeNotSupportedError,
  ExtensionSupportRequiredError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import { digestOf } from '../../../values/digest.ts';
import { openMessage, type Trust } from '../protocol/messages.ts';
import { WIRE_STATES, wireTask } from '../protocol/tasks.ts';
import { A2A_LIMITS, ExchangeFailure, type Heard } from '../schema.ts';
import { isOver, type TaskView } from '../tasks.ts';

/** One peer's tasks. Another's do not exist. */
export interface TaskInbox {
  /** `repeated` if an earlier message had the same id. The task is then that message's. */
  receive(contextId: string, message: Heard): Promise<{ taskId: string; repeated: boolean }>;
  recordRefusal(contextId: string, failure: ExchangeFailure): Promise<void>;
  get(taskId: string): Promise<TaskView | undefined>;
  /** Yields at once, and at least every few seconds, until `signal` aborts. */
  watch(taskId: string, signal: AbortSignal): AsyncGenerator<TaskView>;
  cancel(taskId: string): Promise<void>;
  list(contextId: string | undefined): Promise<TaskView[]>;
}

interface Call {
  inbox: TaskInbox;
  card: AgentCard;
  /** Where this server is reached. */
  url: string;
  key: KeyObject;
  trust: Trust;
  /** Aborts when nobody waits for an answer any more. */
  gone: AbortSignal;
}

/** Under the five minutes that `fetch` waits for a response's headers. */
const MAX_WAIT_MS = 240_000;
const ID = new RegExp(`^[!-~]{1,${A2A_LIMITS.idChars}}$`);

export function requestHandler({ inbox, card, url, key, trust, gone }: Call): A2ARequestHandler {
  async function found(id: string): Promise<TaskView> {
    const task = await inbox.get(id);
    if (!task) throw new TaskNotFoundError('There is no such task');
    return task;
  }

  async function accept({ message, configuration }: SendMessageRequest): Promise<string> {
    if (!message?.parts.length) throw new RequestMalformedError('message.parts: a message needs at least one');
    if (message.role !== Role.ROLE_USER) throw new RequestMalformedError('message.role: expected ROLE_USER');
    const contextId = message.contextId || `ctx_${digestOf(message.messageId).slice(0, 32)}`;
    for (const [field, id] of Object.entries({ messageId: message.messageId, contextId })) {
      if (!ID.test(id)) throw new RequestMalformedError(`message.${field}: expected 1 to 200 visible ASCII characters`);
    }
    if (message.parts.some(({ content }) => content?.$case === 'raw' || content?.$case === 'url')) {
      throw new ContentTypeNotSupportedError('message.parts: only text and data are taken');
    }
    if (configuration?.taskPushNotificationConfig) throw new PushNotificationNotSupportedError();
    if (message.taskId) {
      await found(message.taskId);
      throw new UnsupportedOperationError('message.taskId: a task takes one message. Send the contextId alone');
    }
    const refuse = async (failure: unknown, metadata = {}): Promise<never> => {
      if (!(failure instanceof ExchangeFailure)) throw failure;
      await inbox.recordRefusal(contextId, failure);
      const Refusal = failure.code === 'signature_required' ? ExtensionSupportRequiredError : RequestMalformedError;
      throw new Refusal({ message: failure.message, metadata: { ...metadata, failure: failure.code } });
    };
    const heard = await openMessage(message, trust, { to: url }).catch(refuse);
    const { taskId, repeated } = await inbox.receive(contextId, heard);
    if (repeated) await refuse(new ExchangeFailure('replayed', `That messageId has begun ${taskId}.`), { taskId });
    return taskId;
  }

  /** The task once `isSettled` holds, or as it stands when the wait ends. */
  async function settled(id: string, isSettled: (task: TaskView) => boolean): Promise<TaskView> {
    const giveUpAt = Date.now() + MAX_WAIT_MS;
    for await (const task of inbox.watch(id, gone)) if (isSettled(task) || Date.now() > giveUpAt) return task;
    return found(id);
  }

  async function* stream(id: string): AsyncGenerator<StreamResponse> {
    let shown: TaskView['state'] | undefined;
    for await (const view of inbox.watch(id, gone)) {
      if (view.state === shown) continue;
      const task = await wireTask(key, view);
      const about = { taskId: id, contextId: task.contextId, metadata: task.metadata };
      if (shown === undefined) yield { payload: { $case: 'task', value: task } };
      else {
        for (const artifact of task.artifacts) {
          yield { payload: { $case: 'artifactUpdate', value: { ...about, artifact, append: false, lastChunk: true } } };
        }
        yield { payload: { $case: 'statusUpdate', value: { ...about, status: task.status } } };
      }
      if (isOver(view)) return;
      shown = view.state;
    }
  }

  const noPush = () => Promise.reject(new PushNotificationNotSupportedError());
  return {
    getAgentCard: async () => card,
    getAuthenticatedExtendedAgentCard: () => Promise.reject(new UnsupportedOperationError('There is no extended card')),
    async sendMessage(request) {
      const id = await accept(request);
      const { returnImmediately = false, historyLength } = request.configuration ?? {};
      const task = await settled(id, (now) => returnImmediately || isOver(now) || now.state === 'awaiting_approval');
      return wireTask(key, task, historyLength);
    },
    async *sendMessageStream(request) {
      yield* stream(await accept(request));
    },
    getTask: async ({ id, historyLength }) => wireTask(key, await found(id), historyLength),
    async *resubscribe({ id }) {
      if (isOver(await found(id))) throw new UnsupportedOperationError('The task is over. GetTask has its result');
      yield* stream(id);
    },
    async cancelTask({ id }) {
      await found(id);
      await inbox.cancel(id);
      // An effect that has started is waited for, unless only a person can settle it.
      const task = await settled(id, (now) => isOver(now) || now.state === 'needs_review');
      if (isOver(task) && task.state !== 'cancelled') throw new TaskNotCancelableError(`The task has ${task.state}`);
      return wireTask(key, task);
    },
    async listTasks({ contextId, status, statusTimestampAfter, pageSize = 50, pageToken, ...show }) {
      const [start, after] = [Number(pageToken), statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0];
      if (!(pageSize >= 1 && pageSize <= 100)) throw new RequestMalformedError('pageSize: expected 1 to 100');
      if (!/^\d{0,4}$/.test(pageToken)) throw new RequestMalformedError('pageToken: is not one that was given');
      if (Number.isNaN(after)) throw new RequestMalformedError('statusTimestampAfter: expected an ISO time');
      const all = (await inbox.list(contextId || undefined))
        .filter(({ state, at }) => (!status || WIRE_STATES[state] === status) && Date.parse(at) >= after)
        .sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
      const end = start + pageSize;
      const page = await Promise.all(all.slice(start, end).map((task) => wireTask(key, task, show.historyLength)));
      const tasks = page.map((task) => (show.includeArtifacts ? task : { ...task, artifacts: [] }));
      return { tasks, pageSize, totalSize: all.length, nextPageToken: end < all.length ? String(end) : '' };
    },
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}
