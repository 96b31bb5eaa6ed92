import { a2aFolds } from '../../features/a2a/fold.ts';
import { chatFolds } from '../../features/guests/chat/fold.ts';
import { inputFolds } from '../../features/inputs/fold.ts';
import { telephonyFolds } from '../../features/telephony/fold.ts';
import { type EventType, FROM_API, FROM_RULE, type SessionEvent } from '../events/index.ts';
import type { Manifest } from '../session/manifest.ts';
import type { Session } from '../session/state.ts';
import { attemptFolds } from './attempts.ts';
import { callFolds } from './calls.ts';
import { childFolds } from './children.ts';
import { contextFolds, noteAppended } from './context.ts';
import { evidenceFolds } from './evidence.ts';
import { handoverFolds } from './handover.ts';
import { judgeFolds } from './judge.ts';
import { lifecycleFolds } from './lifecycle.ts';
import { outageFolds } from './outage.ts';
import { outsideFolds } from './outside.ts';
import { proposalFolds } from './proposals.ts';
import { turnFolds } from './turns.ts';

/** Gives a manifest that an event names. Callers load it beforehand, as the fold does no I/O. */
export type Manifests = (id: string) => Manifest;

export type Folds = {
  [Type in EventType]: (session: Session, event: SessionEvent<Type>, manifests: Manifests) => void;
};

const FOLDS: Folds = {
  ...lifecycleFolds,
  ...turnFolds,
  ...callFolds,
  ...proposalFolds,
  ...evidenceFolds,
  ...handoverFolds,
  ...contextFolds,
  ...judgeFolds,
  ...attemptFolds,
  ...outageFolds,
  ...chatFolds,
  ...outsideFolds,
  ...inputFolds,
  ...a2aFolds,
  ...childFolds,
  ...telephonyFolds,
};

/** Applies the next event in place, at a cost that does not grow with the session. It records; it never judges. */
export function fold(session: Session, event: SessionEvent, manifests: Manifests): void {
  session.seq = event.seq;
  session.hash = event.hash;
  session.updatedAt = event.at;
  if (event.source === FROM_API) {
    const request = 'request' in event.data && event.data.request;
    if (request) session.requests.set(request.key, { digest: request.digest, event });
  } else if (event.source !== FROM_RULE) {
    session.steps.set(event.source, { type: event.type, hash: event.hash });
  }
  (FOLDS[event.type] as (...args: Parameters<typeof fold>) => void)(session, event, manifests);
  noteAppended(session);
}
