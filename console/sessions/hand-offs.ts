// Which agent acted, in a session that has had more than one.
import type { Mark } from '../../client/index.ts';

/**
 * The agent of each event, by `seq`, or nothing if there was no hand-off. The next agent starts with its own PRIME,
 * and a call stays with the agent that made it.
 */
export function agentsOf(marks: Mark[]): Map<number, string> {
  const agents = new Map<number, string>();
  const ofCalls = new Map<string, string>();
  let agent = marks.find((mark) => mark.type === 'agent.handed_off')?.codes.from;
  if (!agent) return agents;
  let next = agent;
  for (const { seq, type, codes } of marks) {
    if (type === 'agent.handed_off') next = codes.to ?? next;
    if (type === 'agent.context_primed' || type === 'agent.turn.started') agent = next;
    const callId = 'callId' in codes ? codes.callId : undefined;
    const acting = (callId && ofCalls.get(callId)) || agent;
    if (callId) ofCalls.set(callId, acting);
    agents.set(seq, acting);
  }
  return agents;
}

/** By turn, the agents that had it, in order. The last is the one that replied. */
export function agentsOfTurns(marks: Mark[]): Map<string | undefined, string[]> {
  const agents = agentsOf(marks);
  const turns = new Map<string | undefined, string[]>();
  let ofTurn: string[] = [];
  for (const { seq, type, codes } of marks) {
    const agent = agents.get(seq);
    if (type === 'agent.turn.started' && agent) {
      ofTurn = [agent];
      turns.set(codes.turnId, ofTurn);
    } else if (type === 'agent.handed_off' && codes.to) ofTurn.push(codes.to);
  }
  return turns;
}
