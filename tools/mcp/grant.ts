import type { FetchLike } from '@modelcontextprotocol/client';

/** One way to an access token. */
export interface Grant {
  token(): Promise<string | undefined>;
  /** Replaces the token that the server has answered with `challenge`, unless that has been done meanwhile. */
  renew(rejected: string | undefined, challenge: Response): Promise<void>;
}

/** There is no token to send, so the server has run nothing. The message is the rest of a sentence about the server. */
export class NoToken extends Error {
  /** The fault may clear without a person's help. */
  readonly passing: boolean;

  constructor(message: string, { passing = false } = {}) {
    super(message);
    this.passing = passing;
  }
}

const TIMEOUT_MS = 15_000;

/** For the authorization server. The transport's own `fetch` would send it the MCP server's `headers`. */
export const fetchInTime: FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
