// The user's credentials for one call: finding them, and keeping them out of all that is recorded.

import type { Tool } from '../core/types/tool.ts';
import { TransportError } from '../core/types/tool.ts';
import { hider } from '../tools/secrets.ts';
import { withinTime } from '../values/time.ts';
import type { SessionInfo } from './context.ts';
import { HOOK_TIMEOUT_MS } from './context.ts';
import type { Services } from './step.ts';

/** A resolver is asked once more after a rejection. After a second, only the user can help. */
const MAX_REJECTIONS = 2;

export interface Lent {
  values: Record<string, string>;
  /** Those that neither the session nor a resolver has. */
  missing: string[];
  /** A copy in which no string holds one of the values. */
  hide<Value>(value: Value): Value;
  /** Removes a supplied credential that the other system has refused. */
  forget(name: string): Promise<void>;
}

export const NOTHING_LENT: Lent = { values: {}, missing: [], hide: (value) => value, forget: async () => {} };

function hidingAll(secrets: string[]): Lent['hide'] {
  const asJson = (secret: string) => JSON.stringify(secret).slice(1, -1);
  const hide = hider(secrets.flatMap((secret) => [secret, asJson(secret), encodeURIComponent(secret)]));
  return (value) =>
    value === undefined
      ? value
      : JSON.parse(JSON.stringify(value), (_, each) => (typeof each === 'string' ? hide(each) : each));
}

/** A supplied credential comes before a resolver's. Rejects if a resolver fails. */
export async function credentialsFor(
  services: Services,
  { profile, root, known }: SessionInfo,
  { credentials: names = [] }: Tool,
  rejected: string[] = [],
): Promise<Lent> {
  if (names.length === 0) return NOTHING_LENT;
  const supplied = new Map((await services.credentials.read(root, names)).map((each) => [each.name, each]));
  const { resolvers } = services.agents(profile);
  const { tenant, sessionId, actor, subject, metadata } = known;

  async function resolve(name: string) {
    const rejections = rejected.filter((each) => each === name).length;
    if (rejections >= MAX_REJECTIONS) return undefined;
    const asked = { tenant, sessionId, actor, subject, metadata, rejected: rejections > 0 };
    const value = await withinTime(HOOK_TIMEOUT_MS, (signal) => resolvers.get(name)?.({ ...asked, signal })).catch(
      (error) => {
        // Its message may quote a token that nothing here knows to hide.
        throw new TransportError(`The resolver of the credential "${name}" failed with ${error?.code ?? error?.name}`, {
          sent: false,
        });
      },
    );
    if (!value || typeof value === 'string') return value;
    throw new Error(`The resolver of the credential "${name}" must give a string`);
  }

  const found = await Promise.all(names.map(async (name) => supplied.get(name)?.value ?? (await resolve(name))));
  const values = Object.fromEntries(names.flatMap((name, at) => (found[at] ? [[name, found[at]]] : [])));
  return {
    values,
    missing: names.filter((_, at) => !found[at]),
    hide: hidingAll(Object.values(values)),
    forget: async (name) => supplied.get(name)?.forget(),
  };
}
