import { ApiError, createClient } from '../../client/index.ts';
import type { SignInLink } from '../../resources/sign-in.ts';
import { CliError } from '../failure.ts';
import type { Remote } from '../program.ts';

/** Makes a sign-in link for these keys, leaving out revoked ones. There is no link if all are revoked. */
export async function signInLink(url: string, keys: string[]): Promise<SignInLink | undefined> {
  const unlessRevoked = (apiKey: string) =>
    createClient({ url, apiKey })
      .me()
      .then(
        () => [apiKey],
        (error) => (error instanceof ApiError && error.status === 401 ? [] : Promise.reject(error)),
      );
  const [apiKey, ...otherKeys] = (await Promise.all(keys.map(unlessRevoked))).flat();
  return apiKey === undefined ? undefined : createClient({ url, apiKey }).signIn.link({ otherKeys });
}

/** Only the link is on stdout, so that a script can open it. */
export async function printLink({ output, connection }: Remote): Promise<void> {
  const link = await signInLink(connection.url, connection.keys);
  if (!link) throw new CliError('unauthenticated', `${connection.url} accepts no key from the ${connection.source}.`);
  output.progress('This link signs one browser in, within an hour.');
  output.result(link, link.url);
}
