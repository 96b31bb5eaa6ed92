import { evaluateRule } from '../cel.ts';
import { digestOf } from '../digest.ts';
import { type EventData, POLICY_ACTOR } from '../events.ts';
import type { JsonObject } from '../json.ts';
import { callOf, nextId, nextLabel, type ProposalState, proposalOf, type Session } from '../state.ts';
import type { ToolSpec } from '../tool.ts';
import type { Justification } from './arguments.ts';
import type { Consequences } from './index.ts';
import { sameValues } from './sequence.ts';

interface Arguments {
  args: JsonObject;
  raw?: JsonObject;
}

export function proposalDigest(session: Session, proposalId: string, tool: string, { args, raw }: Arguments): string {
  return digestOf([session.identity.nonce, proposalId, tool, args, raw ?? null]);
}

export function* propose(
  session: Session,
  callId: string,
  tool: ToolSpec,
  parsed: Arguments,
  justification: Justification,
): Consequences {
  const about = { proposalId: nextId(session, 'proposal'), tool: tool.name };
  const digest = proposalDigest(session, about.proposalId, tool.name, parsed);
  const held = reasonToHold(session, tool, parsed.args);
  yield {
    type: 'openclaw.action_proposed',
    data: { ...about, callId, label: nextLabel(session), ...parsed, ...justification, digest },
  };
  yield held
    ? { type: 'openclaw.action_held', data: { ...about, ...held } }
    : { type: 'openclaw.action_approved', data: { ...about, actor: POLICY_ACTOR, digest } };
}

function reasonToHold(session: Session, tool: ToolSpec, args: JsonObject): ProposalState['held'] {
  if (tool.autoApprove === null) return { reason: 'no_rule', detail: `A person decides every call of ${tool.name}` };
  const { subject, metadata, actor } = session.identity;
  const { holds, error } = evaluateRule(tool.autoApprove, { args, subject, metadata, actor });
  if (error) return { reason: 'rule_error', detail: `${tool.autoApprove} could not be evaluated: ${error}` };
  if (!holds) return { reason: 'rule_not_met', detail: `${tool.autoApprove} does not hold` };
  const earlier = [...session.proposals.values()].find((other) => repeats(tool, args, other));
  return earlier ? { reason: 'repeat', detail: `It repeats ${earlier.id}, which is ${earlier.status}` } : null;
}

/** A repeat aims at the same thing: the same `same` values or, for a tool that names none, the same arguments. */
function repeats(tool: ToolSpec, args: JsonObject, earlier: ProposalState): boolean {
  const keys = tool.requires.flatMap(({ same }) => same);
  return earlier.tool === tool.name && sameValues(keys.length > 0 ? keys : Object.keys(args), args, earlier.args);
}

export function* afterApproval(session: Session, { proposalId }: EventData<'openclaw.action_approved'>): Consequences {
  const { id: callId, tool, label, args, raw } = callOf(session, proposalOf(session, proposalId).callId);
  yield { type: 'agent.tool_called', data: { callId, tool, label, args, raw } };
}

export function* afterResult(session: Session, { callId, tool, ok }: EventData<'agent.tool_returned'>): Consequences {
  const { proposalId } = callOf(session, callId);
  if (proposalId)
    yield { type: ok ? 'openclaw.action_executed' : 'openclaw.action_failed', data: { proposalId, tool } };
}
