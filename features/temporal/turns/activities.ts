import { ApplicationFailure, Context } from '@temporalio/activity';
import { failure } from '../../../activities/index.ts';
import type { ApiServices } from '../../../api/context.ts';
import { errorFields, type Logger } from '../../../core/logger.ts';
import { must } from '../../../core/session/state.ts';
import { describeCut } from '../../../core/types/codes.ts';
import { turnView } from '../../../resources/views.ts';
import { LATEST } from '../../../store/journal.ts';
import { BridleError } from '../../../values/errors.ts';
import { FAILURE_TYPE, type FailureDetail, type TurnActivities } from '../contract.ts';
import { abandonTurn, findTurn, type Queue, startTurn } from './calls.ts';
import { addWaiter, removeWaiter } from './waiters.ts';

const HEARTBEAT_MS = 2000;
/** From this status on, the same request may succeed later. */
const TOO_MANY_REQUESTS = 429;

const isRefusal = (error: unknown): error is BridleError =>
  error instanceof BridleError && error.status < TOO_MANY_REQUESTS;

export function turnActivities(services: ApiServices, queue: Queue): TurnActivities {
  const { store, logger } = services;
  return {
    startTurn: (request) => attempt(logger, () => startTurn(services, queue, request)),

    readTurn: (key) =>
      attempt(logger, async () => {
        const turn = await findTurn(store, queue, key);
        if (!turn) throw new BridleError('not_found', 'No turn has this key');
        const { session, turnId } = turn;
        const waiter = { ...turn, workflowId: must(Context.current().info.workflowExecution, 'workflow').workflowId };
        // The row comes first, so a turn that ends after the read below finds it.
        await addWaiter(store.database, waiter);
        const { state, failure, reply } = await store.journal.withSession(session, LATEST, (each) =>
          turnView(each, must(each.turns.get(turnId), turnId)),
        );
        if (state === 'queued' || state === 'open') return null;
        await removeWaiter(store.database, waiter);
        if (state === 'replied') return { ...must(reply, 'reply'), sessionId: session.id };
        const code = failure ?? state;
        const detail = { code, sessionId: session.id, turnId };
        if (!reply?.cutShort) throw finalFailure(`The turn ended without a reply: ${code}`, detail);
        throw finalFailure(`The turn was cut short: ${describeCut(reply.cutShort)}`, { ...detail, reply });
      }),

    abandonTurn: (key) =>
      attempt(logger, async () => {
        try {
          const turn = await findTurn(store, queue, key);
          if (turn) await abandonTurn(store, queue, turn);
        } catch (error) {
          // A session that is erased or unknown has nothing to stop, and the caller must still end as cancelled.
          if (!isRefusal(error)) throw error;
        }
      }),
  };
}

function finalFailure(message: string, detail: FailureDetail): ApplicationFailure {
  return Object.assign(ApplicationFailure.nonRetryable(message, FAILURE_TYPE, detail), { stack: '' });
}

/** A refusal is the caller's to read. Any other error is reduced to a code, and retried. */
export async function attempt<Result>(logger: Logger, work: () => Promise<Result>): Promise<Result> {
  const context = Context.current();
  const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work();
  } catch (error) {
    if (error instanceof ApplicationFailure) throw error;
    if (isRefusal(error)) throw finalFailure(error.message, { code: error.code });
    if (error instanceof BridleError) throw failure(error.code);
    logger.error({ activity: context.info.activityType, ...errorFields(error) }, "Could not serve a workflow's call");
    throw failure('internal');
  } finally {
    clearInterval(heartbeat);
  }
}
