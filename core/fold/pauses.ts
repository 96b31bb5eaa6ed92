// Calls that wait for something from the user.

import { isDelegated } from '../session/children.ts';
import type { Folds } from '../session/rulebook.ts';
import { callOf, openCallsOf } from '../session/state.ts';
export const pauseFolds = {
  'agent.call_paused'(session, { data: { callId, tool: _, ...pause }, seq }) {
    const call = callOf(session, callId);
    call.pause = pause;
    if (!isDelegated(call)) call.cause = seq;
  },

  'agent.credentials_supplied'(session, { data, seq }) {
    session.credentialsAt = seq;
    for (const call of openCallsOf(session)) {
      call.rejected = call.rejected?.filter((name) => !data.names.includes(name));
      // Its step asks again for any that are still missing.
      if (call.pause?.names?.some((name) => data.names.includes(name))) call.pause = undefined;
    }
  },
} satisfies Partial<Folds>;
