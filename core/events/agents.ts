import { z } from 'zod';
import { failureCodes, messageBody, messageCodes, remark, signing } from '../../features/a2a/schema.ts';
import { privateValue } from '../../privacy/schema.ts';
import { json, jsonObject } from '../../values/json.ts';
import { childReport, lineage } from '../session/children.ts';
import { guestFailure } from '../types/codes.ts';

import {
  argumentCheck,
  by,
  call,
  contested,
  event,
  guestRun,
  id,
  keyed,
  replyChecks,
  text,
  traced,
  turn,
} from './fields.ts';

export const AGENT_EVENTS = {
  /** A call from outside: a client's, or with `run` a guest's. `check` was made under that manifest. */
  'agent.call_received': event(
    { callId: id, ...by, manifestId: id, run: z.int().optional(), ...traced },
    { name: text, arguments: text, check: argumentCheck, ...keyed },
  ),
  /** It joins the turn's round, and goes to the gate. */
  'agent.call_taken': event({ ...turn, callId: id }),
  'agent.calls_dropped': event({ callIds: z.array(id) }),
  /** Committed before the guest runs. Its tokens name this event, and hold until the run ends. */
  'agent.guest_started': event({ ...turn, runtime: z.string() }),
  /**
   * A request to the Model Proxy: the first `kept` items of the one before it, and then `items`. An item is the JSON of
   * a list of tools or of a message, numbered in the order in which the session `added` it.
   */
  'agent.guest_prompted': event(
    { ...turn, kept: z.int(), items: z.array(z.int()) },
    { added: z.array(text), settings: jsonObject },
  ),
  'agent.guest_responded': event(guestRun, { text, snapshot: json, ...replyChecks }),
  'agent.guest_failed': event({ ...guestRun, code: guestFailure }, { detail: text }),
  'agent.guest_retried': event(turn),
  'agent.a2a_sent': event(messageCodes, messageBody),
  /** With a `turnId` it queues that turn. `earlier` is what was said in the conversation outside this session. */
  'agent.a2a_received': event(
    { ...messageCodes, signing, needsInput: z.literal(true).optional(), ...traced },
    { ...messageBody, statement: text.optional(), signature: text.optional(), earlier: z.array(remark).optional() },
  ),
  'agent.a2a_cancel_requested': event(turn),
  'agent.a2a_failed': event(failureCodes, { detail: text }),
  'agent.child_requested': event({ ...lineage.shape, ...call, childId: id }),
  'agent.child_started': event({ callId: id, childId: id }),
  'agent.child_stopped': event({ callId: id, childId: id }),
  'agent.child_returned': event({ ...childReport, childId: id }, { contested }),
  /** The private values in a child's task, which its parent's tools had marked. */
  'agent.marks_inherited': event({}, { marks: z.array(privateValue) }),
  'agent.parent_answered': event({}),
};
