import type { Call } from '../../core/session/call.ts';
import type { Session } from '../../core/session/state.ts';
import type { JsonObject } from '../../values/json.ts';
import { clip } from '../../values/text.ts';

/** The status of a call that passed the gate. */
export function statusOfCall(
  { proposals }: Session,
  { proposalId = '', status, result }: Call,
): 'rejected' | 'waiting' | 'failed' | 'succeeded' {
  const proposal = proposals.get(proposalId);
  if (proposal && ['rejected', 'expired', 'withdrawn', 'shadowed'].includes(proposal.status)) return 'rejected';
  if (status !== 'settled') return 'waiting';
  return result?.isError ? 'failed' : 'succeeded';
}

export const describeCall = ({ tool, args }: { tool: string; args?: JsonObject }) =>
  args ? `${tool} ${clip(JSON.stringify(args), 300)}` : tool;
