import { z } from 'zod';
import { place, privateValue } from '../../privacy/schema.ts';
import {
  argumentCheck,
  by,
  call,
  childReport,
  contested,
  event,
  forTurn,
  id,
  keyed,
  lineage,
  text,
  traced,
  turn,
} from './fields.ts';

export const AGENT_EVENTS = {
  /** A call from a client or, if `run` is set, from an external loop. `check` was made under `manifestId`. */
  'agent.call_received': event(
    { callId: id, ...by, manifestId: id, run: z.int().optional(), ...traced },
    { name: text, arguments: text, check: argumentCheck, ...keyed },
  ),
  /** A waiting call joins the turn's round, and goes to the gate. */
  'agent.call_taken': event({ ...turn, callId: id }),
  'agent.calls_dropped': event({ callIds: z.array(id) }),
  /** Once the round has ended, the agent `to` goes on with the turn and the session. */
  'agent.handed_off': event({ callId: id, from: z.string(), to: z.string() }),
  /** Without `agent`, the child is a copy of the caller, and its task is the call's argument. */
  'agent.child_requested': event(
    { ...lineage.shape, ...call, childId: id, agent: z.string().optional() },
    { task: text.optional(), outputSchema: forTurn.outputSchema },
  ),
  'agent.child_started': event({ callId: id, childId: id }),
  'agent.child_stopped': event({ callId: id, childId: id }),
  'agent.child_returned': event({ ...childReport, childId: id }, { contested, inReply: z.array(place).optional() }),
  /** The private values in a child's task, which its parent's tools had marked. */
  'agent.marks_inherited': event({}, { marks: z.array(privateValue), inTask: z.array(place).optional() }),
  'agent.parent_answered': event({}),
};
