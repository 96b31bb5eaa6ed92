// A call as a tool part, for staff or for a customer.
import type { Call } from '../../core/session/call.ts';
import type { Session } from '../../core/session/state.ts';
import { unboundArgs } from '../../core/session/state.ts';
import { wasPutToSubject } from '../../resources/customer-views.ts';
import type { Json } from '../../values/json.ts';
import { nestsDeeperThan } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { quoteLongNumbers } from '../../values/numbers.ts';
import type { ToolPart, ToolState } from './protocol.ts';

export type Viewer = 'staff' | 'customer';

/** The client sends each part back with its next request, so a part must stay within what a body may hold. */
const OUTPUT_CHARS = 16_000;
const OUTPUT_DEPTH = LIMITS.jsonDepth - 8;

/** A call's own id can recur in a fork. */
export const toolCallIdOf = ({ ref }: Session, { id }: Call) => `${ref.id}_${id}`;

export const waitsForClient = ({ spec, pause }: Call) => spec?.inClient === true && pause?.awaits === 'result';

export const proposalFor = ({ proposals }: Session, { proposalId = '' }: Call) => proposals.get(proposalId);

export function toolPartOf(session: Session, call: Call, viewer: Viewer): ToolPart | undefined {
  if (!(viewer === 'staff' ? isForStaff : isForCustomer)(session, call)) return undefined;
  const proposal = proposalFor(session, call);
  return {
    type: `tool-${call.tool || call.wire.name}`,
    toolCallId: toolCallIdOf(session, call),
    title: proposal && wasPutToSubject(proposal) ? call.spec?.description : undefined,
    input: viewer === 'staff' ? call.args : unboundArgs(call),
    providerExecuted: !waitsForClient(call),
    ...stateOf(session, call, viewer),
  };
}

/** A client tool does not show on its way through the gate, or a page would offer its form too early. */
function isForStaff(session: Session, call: Call): boolean {
  if (call.status === 'new' || call.deferred) return false;
  return !call.spec?.inClient || Boolean(call.pause || call.result || proposalFor(session, call)?.held);
}

/** Only what they were asked to confirm, and what their client was allowed to run. */
function isForCustomer(session: Session, call: Call): boolean {
  const proposal = proposalFor(session, call);
  if (waitsForClient(call) || (proposal && wasPutToSubject(proposal))) return true;
  if (!call.spec?.inClient || !call.result || call.result.refused || call.neverRan) return false;
  return !proposal || proposal.status === 'executed' || proposal.status === 'failed';
}

function stateOf(session: Session, call: Call, viewer: Viewer): ToolState {
  const proposal = proposalFor(session, call);
  // The digest names the proposal and its arguments, so an answer counts only for what was shown.
  if (proposal?.status === 'awaiting_confirmation')
    return { state: 'approval-requested', approval: { id: proposal.digest } };
  if (proposal?.decision?.code === 'subject')
    return { state: 'output-denied', approval: { id: proposal.digest, approved: false } };
  const { result } = call;
  if (!result) return { state: 'input-available' };
  if (result.isError)
    return { state: 'output-error', errorText: viewer === 'staff' ? result.text : 'This was not completed.' };
  if (viewer === 'customer' && !call.spec?.inClient) return { state: 'output-available', output: null };
  return { state: 'output-available', output: outputOf(session.evidence.get(call.label)?.text ?? result.text) };
}

function outputOf(text: string): Json {
  if (text.length > OUTPUT_CHARS) return `${text.slice(0, OUTPUT_CHARS)}…`;
  if (text.includes('"__proto__"')) return text;
  try {
    const value: Json = JSON.parse(quoteLongNumbers(text));
    return nestsDeeperThan(OUTPUT_DEPTH, value) ? text : value;
  } catch {
    return text;
  }
}
