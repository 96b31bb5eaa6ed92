import { isLoopback } from '../core/rules/egress.ts';

/** Whether nobody on the way can read or alter what goes to and comes from this URL, and it holds no credentials. */
export function isSecureUrl(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}
