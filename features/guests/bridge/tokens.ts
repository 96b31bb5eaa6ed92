// A guest's token for the Tool Bridge is signed, and names one run, so it needs no revoking.

import { openRunOf } from '../../../core/session/outside.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import type { Store } from '../../../store/index.ts';
import { canonical } from '../../../values/digest.ts';
import { BridleError } from '../../../values/errors.ts';

export interface GuestRun {
  session: SessionRef;
  /** The `seq` of its `agent.guest_started`. */
  run: number;
}

const statementOf = (claim: string) => canonical(['guest', claim]);

export function mintGuestToken({ keyring }: Store, { session, run }: GuestRun): string {
  const claim = Buffer.from(JSON.stringify([session.tenant, session.id, run])).toString('base64url');
  return `brg_${claim}.${keyring.sign(statementOf(claim))}`;
}

/** The run that an `Authorization` header names. Throws unless that run is still open. */
export async function authenticateGuest(store: Store, authorization = ''): Promise<GuestRun> {
  const [, claim, signature] = /^Bearer +brg_([\w-]+)\.(\S+)$/i.exec(authorization) ?? [];
  if (!claim || !(await store.keyring.verify(statementOf(claim), signature)))
    throw new BridleError('unauthenticated', 'This token is not valid');
  const [tenant, id, run]: [string, string, number] = JSON.parse(Buffer.from(claim, 'base64url').toString());
  const session = { tenant, id };
  if ((await store.journal.withSession(session, run, openRunOf)) !== run)
    throw new BridleError('unauthenticated', "This token's turn is over");
  return { session, run };
}
