import { z } from 'zod';
import { jsonObject } from '../../values/json.ts';
import { caps } from '../types/budget.ts';
import { closeReason, erasureReason, escalationReason, pin, suspendReason } from '../types/codes.ts';
import { sessionDigest, sourcedClaim } from '../types/documents.ts';
import { entryChannel, forkPoint, sessionAudience, subject, variant } from '../types/identity.ts';
import { earlierMessage } from '../types/resources.ts';
import { by, contested, event, id, keyed, lineage, text } from './fields.ts';

export const SESSION_EVENTS = {
  'agent.session.requested': event(
    {
      ...by,
      agent: z.string(),
      audience: sessionAudience,
      workRole: z.string(),
      routeId: z.string(),
      entryChannel,
      dataPlanes: z.array(z.string()),
      parentSessionId: id.nullable(),
      previousSessionId: id.nullable(),
      child: lineage.optional(),
      forkOf: forkPoint.optional(),
      idleTimeoutMs: z.int(),
      harnessVersion: z.string().optional(),
      pin: pin.optional(),
      budget: caps.optional(),
      /** The budget that it shares with other sessions. */
      pool: id.optional(),
      /** The tenant has chosen to store card numbers and secrets. */
      unredacted: z.literal(true).optional(),
      /** The session takes a client's calls, and no messages. */
      drivenBy: z.literal('client').optional(),
    },
    {
      subject: subject.nullable(),
      /** The expertise of the key or token that opened a staff session. PRIME uses it, and it grants no rights. */
      expertise: z.array(text).optional(),
      timeZone: text.optional(),
      metadata: jsonObject,
      variant: variant.optional(),
      correlationId: z.string().nullable(),
      /** Mixed into proposal digests, so that arguments cannot be guessed from a digest or its signature. */
      nonce: z.string(),
      /** No other session of the tenant has it. */
      uniqueKey: z.string().optional(),
      contested,
      ...keyed,
    },
  ),
  'agent.session.started': event({}),
  /** A conversation from elsewhere, which the first turn goes on from. */
  'agent.history_imported': event({}, { earlier: z.array(earlierMessage) }, { isRequest: true }),
  /** The values are in the store of credentials, and in no event. */
  'agent.credentials_supplied': event({ ...by, names: z.array(z.string()) }),
  'agent.session.checkpoint': event({}),
  'agent.session.suspended': event({ ...by, reason: suspendReason.optional() }, keyed),
  'agent.session.resumed': event(by, keyed),
  'agent.session.stop_requested': event(by, keyed),
  'agent.session.close_requested': event({ actor: id.nullable(), reason: closeReason }, keyed),
  /** Comes just before the close, whose signature then covers it. */
  'doc.projection_generated': event({ key: z.string() }, { claims: z.array(sourcedClaim), session: sessionDigest }),
  'agent.session.closed': event({ reason: closeReason }),
  /** A tombstone for the bodies of the events in `seqs` or, if that is null, of all earlier events. */
  'agent.session.erased': event({ ...by, reason: erasureReason, seqs: z.array(z.int()).nullable() }),
  'agent.escalated': event({ escalationId: id, reason: escalationReason }, { detail: text }),
  'agent.taken_over': event({ escalationId: id, ...by }, keyed),
  'agent.person_replied': event({ escalationId: id, ...by }, { text, ...keyed }),
  'agent.handed_back': event({ escalationId: id, ...by }, { note: text.optional(), ...keyed }),
};
