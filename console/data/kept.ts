// What a page must find as it left it, such as a draft. It stays in this tab's memory, apart for each key of each sign-in.
import { useAccount } from './account.ts';
import { observable } from './observable.ts';

type Kept<Value> = ReturnType<typeof observable<Value>>;

const kept = new Map<string, unknown>();

/** Each name must stand for one type. */
export function useKept<Value>(name: string, first: Value): Kept<Value> {
  const { signIn, actor } = useAccount();
  const key = `${signIn.csrfToken} ${actor.keyId} ${name}`;
  if (!kept.has(key)) kept.set(key, observable(first));
  return kept.get(key) as Kept<Value>;
}
