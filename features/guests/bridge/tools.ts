// The Tool Bridge: the tools of one run of a guest.

import type { Services } from '../../../activities/step.ts';
import { awaitIn, listingOf, submitCall } from '../../../api/mcp/calls.ts';
import { answerToCopy } from '../../../api/mcp/repeats.ts';
import type { Surface } from '../../../api/mcp/transport.ts';
import { answerTo } from '../../../core/session/outside.ts';
import { callOf, manifestOf, profileOf } from '../../../core/session/state.ts';
import { BridleError } from '../../../values/errors.ts';
import type { GuestRun } from './tokens.ts';

export async function bridgeFor(
  { store, agents }: Services,
  { session: ref, run }: GuestRun,
  gone: AbortSignal,
): Promise<Surface> {
  const { manifest, profile, actor } = await store.journal.withSession(ref, run, (session) => ({
    manifest: manifestOf(session),
    profile: profileOf(session),
    actor: session.turn?.actor ?? session.identity.actor,
  }));
  return {
    tools: () => listingOf(manifest),
    async call(name, args, idempotencyKey) {
      const { tools } = await agents(profile).catalog();
      const { callId, isCopy } = await submitCall(
        store,
        ref,
        { manifest, tools },
        { actor, run, name, args, idempotencyKey },
      );
      const answer = await awaitIn(store, ref, gone, (session) => answerTo(callOf(session, callId)));
      if (!answer) throw new BridleError('unavailable', 'The connection closed before the call had ended');
      return isCopy ? store.journal.withSession(ref, 0, (session) => answerToCopy(session, callId, answer)) : answer;
    },
  };
}
