// Calls from outside: a client's, or an external loop's.

import { placeholdersIn } from '../prompt/masked-transcript.ts';
import type { Call } from '../session/call.ts';
import type { Folds } from '../session/rulebook.ts';
import { must, turnOf } from '../session/state.ts';
import { say } from '../wording/index.ts';

export const outsideFolds = {
  'agent.call_received'(session, { data, seq }, manifests) {
    const { callId: id, name, actor, check, traceparent } = data;
    const from = data.run === undefined ? 'client' : 'loop';
    const unread = { status: 'new', turnId: '', tool: '', label: '', args: {}, failures: 0 } as const;
    const call: Call = { ...unread, id, from, wire: { id, name }, cause: seq };
    if (placeholdersIn(session, session.turn?.driver.loop?.lastWritten(session)).length > 0) call.restored = true;
    session.calls.set(id, call);
    const manifest = manifests(data.manifestId);
    session.inbox.push({ call, actor, arguments: data.arguments, check, manifest, traceparent });
  },

  'agent.call_taken'(session) {
    const turn = turnOf(session);
    const { call, actor, manifest } = must(session.inbox.shift(), 'waiting call');
    // A client's turn has no PRIME to adopt the configuration.
    if (!turn.driver.loop) session.manifest = manifest;
    if (turn.round.every(({ status }) => status === 'settled')) turn.round = [];
    session.directors.add(actor);
    call.turnId = turn.id;
    turn.round.push(call);
    turn.calls.push(call);
  },

  'agent.calls_dropped'(session) {
    for (const { call } of session.inbox.splice(0)) {
      call.status = 'settled';
      call.result = { text: say(session, 'dropped'), isError: true };
    }
  },
} satisfies Partial<Folds>;
