// Taking a user's credentials for a session.

import { infoOf } from '../activities/context.ts';
import type { Draft } from '../core/events/index.ts';
import { FROM_API } from '../core/events/index.ts';
import { openCallsOf } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { Credentials } from '../resources/requests.ts';
import { LATEST } from '../store/journal.ts';
import { BridleError } from '../values/errors.ts';
import type { ApiServices, Party } from './context.ts';
/** Stores the credentials, and gives the fact that tells the session of them, if there are any. */
export async function storeCredentials(
  services: ApiServices,
  session: SessionRef,
  actor: string,
  given: Credentials = {},
): Promise<Draft[]> {
  const names = Object.keys(given);
  if (names.length === 0) return [];
  const entries = Object.entries(given).map(([name, each]) => [
    name,
    typeof each === 'string' ? { value: each } : each,
  ]);
  await services.credentials.write(session, Object.fromEntries(entries));
  return [{ type: 'agent.credentials_supplied', data: { actor, names } }];
}

/** Gives a session and its children these credentials, and resumes the calls that wait for them. */
export async function supplyCredentials(
  services: ApiServices,
  actor: Party,
  to: SessionRef,
  given: Credentials,
): Promise<SessionRef> {
  const { journal } = services.store;
  const root = await journal.withSession(to, LATEST, (session) => {
    if (session.closing) throw new BridleError('session_closed', `Session ${to.id} is closed`);
    return infoOf(session).root;
  });
  const facts = await storeCredentials(services, root, actor.id, given);

  async function tell(ref: SessionRef): Promise<void> {
    const children = await journal.withSession(ref, LATEST, async (session, append) => {
      if (!session.closing) await append(FROM_API, facts);
      return openCallsOf(session).flatMap(({ child }) => child?.id ?? []);
    });
    // A child whose log has yet to be opened will find the credentials by itself.
    for (const id of children) await tell({ ...ref, id }).catch(unless('not_found'));
  }
  if (facts.length > 0) await tell(root);
  return root;
}

const unless = (code: BridleError['code']) => (error: unknown) => {
  if (!(error instanceof BridleError && error.code === code)) throw error;
};
