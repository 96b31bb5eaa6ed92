import type { Folds } from '../session/rulebook.ts';

export const lifecycleFolds = {
  'agent.session.requested'() {},
  'agent.session.started'() {},
  'agent.session.checkpoint'() {},
  'agent.session.suspended'(session, { data }) {
    session.suspended = true;
    session.suspendReason = data.reason;
  },
  'agent.session.resumed'(session, { at, seq }) {
    session.suspended = false;
    session.activeAt = { at, seq };
  },
  'agent.session.stop_requested'(session) {
    if (session.turn) session.turn.stopping = true;
  },
  'agent.session.close_requested'(session, { data }) {
    session.closing = data.reason;
    session.suspended = false;
    if (session.turn) session.turn.stopping = true;
  },
  'doc.projection_generated'() {},
  'agent.session.erased'() {},
  'agent.session.closed'(session) {
    session.closed = true;
    if (session.escalation) session.escalation.status = 'closed';
  },
} satisfies Partial<Folds>;
