// The answers that a client has put in its tool parts: results of client tools, and confirmations.
import { answerCall } from '../../api/client-results.ts';
import type { ApiServices, Party } from '../../api/context.ts';
import { confirm } from '../../api/proposals.ts';
import type { Session } from '../../core/session/state.ts';
import { openCallsOf } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import type { CallResult } from '../../resources/requests.ts';
import { LATEST } from '../../store/journal.ts';
import type { ErrorCode } from '../../values/errors.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import type { SentMessage, SentPart } from './protocol.ts';
import { proposalFor, toolCallIdOf, waitsForClient } from './tool-parts.ts';

/** The stream that follows shows what happened instead. */
const TOO_LATE: ErrorCode[] = ['already_resolved', 'already_decided', 'proposal_expired', 'proposal_withdrawn'];

function resultIn({ state, output = null, errorText }: SentPart): CallResult | undefined {
  if (state === 'output-available') return { result: output };
  if (state === 'output-error') return { error: errorText?.trim().slice(0, LIMITS.errorDetailChars) || 'It failed.' };
  return undefined;
}

/**
 * Takes the answers for which a call still waits, so a repeat changes nothing. Gives whether there were any. With
 * `skipsInvalid`, a result that does not fit its tool is passed over.
 */
export async function takeAnswers(
  services: ApiServices,
  actor: Party,
  ref: SessionRef,
  messages: SentMessage[],
  { skipsInvalid = false } = {},
): Promise<boolean> {
  const parts = new Map(messages.flatMap(({ parts }) => parts.map((part) => [part.toolCallId, part])));
  const answersIn = (session: Session) =>
    openCallsOf(session).flatMap((call): (() => Promise<unknown>)[] => {
      const part = parts.get(toolCallIdOf(session, call));
      const result = part && waitsForClient(call) && resultIn(part);
      if (result) return [() => answerCall(services, { actor }, ref, call.id, result)];
      const proposal = proposalFor(session, call);
      if (proposal?.status !== 'awaiting_confirmation' || part?.approval?.approved === undefined) return [];
      const answer = { decision: part.approval.approved ? 'confirm' : 'decline', digest: part.approval.id } as const;
      return [() => confirm(services, { actor }, { id: proposal.id, tool: proposal.tool, sessionId: ref.id }, answer)];
    });

  const answers = await services.store.journal.withSession(ref, LATEST, answersIn);
  const harmless: ErrorCode[] = skipsInvalid ? [...TOO_LATE, 'invalid_request', 'stale_digest'] : TOO_LATE;
  for (const give of answers) {
    await give().catch((error) => {
      if (!(error instanceof BridleError && harmless.includes(error.code))) throw error;
    });
  }
  return answers.length > 0;
}
