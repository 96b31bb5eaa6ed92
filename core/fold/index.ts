import { BridleError } from '../../values/errors.ts';
import type { KernelEvents } from '../events/index.ts';
import { FROM_API, FROM_RULE, type SessionEvent } from '../events/index.ts';
import type { Folds, Manifests } from '../session/rulebook.ts';
import type { Session } from '../session/state.ts';
import { attemptFolds, outageFolds } from './attempts.ts';
import { callFolds } from './calls.ts';
import { childFolds } from './children.ts';
import { contextFolds, noteAppended } from './context.ts';
import { evidenceFolds } from './evidence.ts';
import { handoverFolds } from './handover.ts';
import { judgeFolds } from './judge.ts';
import { lifecycleFolds } from './lifecycle.ts';
import { outsideFolds } from './outside.ts';
import { pauseFolds } from './pauses.ts';
import { primeFolds } from './prime.ts';
import { procedureFolds } from './procedures.ts';
import { proposalFolds } from './proposals.ts';
import { turnFolds } from './turns.ts';

export const KERNEL_FOLDS: Pick<Folds, keyof KernelEvents> = {
  ...lifecycleFolds,
  ...turnFolds,
  ...primeFolds,
  ...procedureFolds,
  ...pauseFolds,
  ...callFolds,
  ...proposalFolds,
  ...evidenceFolds,
  ...handoverFolds,
  ...contextFolds,
  ...judgeFolds,
  ...attemptFolds,
  ...outageFolds,
  ...outsideFolds,
  ...childFolds,
};

export const unknownEvent = ({ ref }: Session, type: string) =>
  new BridleError('setup_failed', `Session ${ref.id} has an event that this Bridle does not know: ${type}`);

/** Applies the next event in place, at a cost that does not grow with the session. Decisions are left to the rules. */
export function fold(session: Session, event: SessionEvent, manifests: Manifests): void {
  const folds = session.rulebook.folds.get(event.type) as (typeof fold)[] | undefined;
  if (!folds) throw unknownEvent(session, event.type);
  session.rulesId = event.rules ?? session.rulesId;
  session.seq = event.seq;
  session.hash = event.hash;
  session.updatedAt = event.at;
  if (event.source === FROM_API) {
    const request = 'request' in event.data && event.data.request;
    if (request) session.requests.set(request.key, { digest: request.digest, event });
  } else if (event.source !== FROM_RULE) {
    session.steps.set(event.source, { type: event.type, hash: event.hash });
  }
  for (const each of folds) each(session, event, manifests);
  noteAppended(session);
}
