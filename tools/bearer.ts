import { CredentialRejected, type ToolContext, ToolRefusal } from '../core/types/tool.ts';

/** A user's credential that is fit to send as `Authorization: Bearer`. */
export interface Bearer {
  name: string;
  token: string;
}

/** Throws before anything is sent, so that a call never goes out as somebody else. */
export function bearerOf(name: string, credentials: ToolContext['credentials']): Bearer {
  const token = Object.hasOwn(credentials, name) ? credentials[name] : undefined;
  if (!token) throw new ToolRefusal(`It needs the credential "${name}". Add that to the calling tool's credentials.`);
  // No server could accept it, and an HTTP client's error would quote it.
  if (!/^[!-~]+$/.test(token)) throw new CredentialRejected(name);
  return { name, token };
}
