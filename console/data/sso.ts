// The trip to an identity provider and back. Only the tab that set out has the secret, so an answer that someone else
// sends as a link signs nobody in.
import { ApiError } from '../../client/index.ts';
import { anonymous, explain, replaceSignIn } from './sign-in.ts';

const BASE = import.meta.env.BASE_URL;
const RETURN_PATH = `${BASE}sso/`;
const ATTEMPT = 'bridle.ssoAttempt';

export interface SignInProblem {
  message: string;
  /** The provider knows this person, and would send them straight back to the same refusal. */
  isWrongAccount?: boolean;
}

export async function leaveForProvider(provider: string, askAgain: boolean): Promise<void> {
  const { url, secret } = await anonymous.signIn.beginSso({ provider, askAgain });
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ secret, page: location.href }));
  location.assign(url);
}

/** If the address is a provider's answer, signs in with it, and puts the page that the tab left from in its place. */
export async function returnFromProvider(): Promise<SignInProblem | undefined> {
  const { pathname, search: query } = location;
  if (!pathname.startsWith(RETURN_PATH)) return undefined;
  const attempt: { secret: string; page: string } | null = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? 'null');
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, '', attempt?.page ?? BASE);
  if (!attempt) return { message: 'That sign-in was not begun in this tab' };
  try {
    const provider = pathname.slice(RETURN_PATH.length);
    await replaceSignIn(await anonymous.signIn.withSso({ provider, secret: attempt.secret, query }));
    return undefined;
  } catch (error) {
    return { message: explain(error), isWrongAccount: error instanceof ApiError && error.code === 'forbidden' };
  }
}
