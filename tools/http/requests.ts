import type { IncomingMessage } from 'node:http';
import { CredentialRejected, type ToolContext, ToolRefusal } from '../../core/types/tool.ts';
import { messageOf } from '../../values/text.ts';
import { bearerOf } from '../bearer.ts';
import { hider } from '../secrets.ts';
import { checkedAddresses } from './addresses.ts';
import { exchange, type Outgoing, readText } from './exchange.ts';
import type { HttpSettings } from './options.ts';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** These statuses ask for the same request at another address, so the server has not acted on it. */
const SEND_ELSEWHERE = [301, 307, 308];
/** With these statuses a server says that it has acted, and where to see the result. */
const SEE_RESULT = [302, 303];

/** Follows redirects. Once one has left the first origin, no configured header or credential is sent to any host. */
export function get(settings: HttpSettings, first: URL, headers: Outgoing['headers'], context: ToolContext) {
  return withoutSecrets(settings, context, async () => {
    let url = first;
    let configured = configuredHeaders(settings, first, context);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
      const response = await send(settings, url, { method: 'GET', headers: { ...headers, ...configured } }, context);
      const { location } = response.headers;
      if (!location || !REDIRECTS.includes(statusOf(response))) {
        if (statusOf(response) >= 300) throw await refusal(settings, response);
        return { ...headOf(url, response), body: await readText(response, settings.maxBytes) };
      }
      response.destroy();
      const next = URL.parse(location, url.href);
      if (!next) throw new Error(`${url.host} redirects to something that is not a URL.`);
      if (url.protocol === 'https:' && next.protocol !== 'https:')
        throw new Error(`${url.host} redirects away from HTTPS.`);
      if (next.origin !== first.origin) configured = {};
      url = next;
    }
    throw new Error(`There were more than ${MAX_REDIRECTS} redirects.`);
  });
}

/** Sends once, and follows no redirect. A success stays one even if its body cannot be read. */
export function request(settings: HttpSettings, url: URL, outgoing: Outgoing, context: ToolContext) {
  return withoutSecrets(settings, context, async () => {
    const own = { 'idempotency-key': context.idempotencyKey, ...configuredHeaders(settings, url, context) };
    const response = await send(settings, url, { ...outgoing, headers: { ...outgoing.headers, ...own } }, context);
    if (statusOf(response) >= 300 && !SEE_RESULT.includes(statusOf(response))) throw await refusal(settings, response);
    const content = await readText(response, settings.maxBytes).then(
      (body) => ({ body }),
      (error) => ({ bodyOmitted: messageOf(error) }),
    );
    return { ...headOf(url, response), location: response.headers.location, ...content };
  });
}

async function send(settings: HttpSettings, url: URL, outgoing: Outgoing, { mayReach, signal }: ToolContext) {
  if (!mayReach(url.href)) throw new ToolRefusal(`"${url.protocol}//${url.host}" is not on the allowlist.`);
  const addresses = await checkedAddresses(settings, url);
  signal.throwIfAborted();
  const response = await exchange(url, addresses, outgoing, signal);
  // A 401 says nothing about a credential that was not sent.
  if (!(statusOf(response) === 401 && settings.credential && outgoing.headers.authorization)) return response;
  response.destroy();
  throw new CredentialRejected(settings.credential);
}

function configuredHeaders({ hosts, credential }: HttpSettings, url: URL, context: ToolContext): Outgoing['headers'] {
  const host = hosts.get(url.host);
  if (!host) return {};
  const asUser = credential && { authorization: `Bearer ${bearerOf(credential, context.credentials).token}` };
  const secretHeaders = { ...host.secretHeaders, ...asUser };
  if (url.protocol !== 'https:' && !host.internal && Object.keys(secretHeaders).length > 0) {
    throw new ToolRefusal(`${url.host} has secret headers, so it needs an https: URL.`);
  }
  return { ...host.headers, ...secretHeaders };
}

function statusOf({ statusCode = 0 }: IncomingMessage): number {
  return statusCode;
}

function headOf(url: URL, response: IncomingMessage) {
  return { url: url.href, status: statusOf(response), contentType: response.headers['content-type'] };
}

/** The error for a response that is no success. Its `status` tells the harness whether it is a transport fault. */
async function refusal({ maxBytes }: HttpSettings, response: IncomingMessage): Promise<Error> {
  const status = statusOf(response);
  const { location } = response.headers;
  const moved = status < 400 && location ? `It redirects to ${location}, which was not followed.` : '';
  const body = await readText(response, maxBytes).catch(() => '');
  const message = [`HTTP ${status}.`, moved, body].filter(Boolean).join(' ');
  return SEND_ELSEWHERE.includes(status) ? new ToolRefusal(message) : Object.assign(new Error(message), { status });
}

/** A server may quote a secret header, in a result or in an error. */
async function withoutSecrets(
  { hosts, credential }: HttpSettings,
  { credentials }: ToolContext,
  work: () => Promise<Record<string, unknown>>,
) {
  const configured = [...hosts.values()].flatMap(({ secretHeaders }) => Object.values(secretHeaders));
  const hide = hider([...configured, ...(credential ? Object.values(credentials) : [])]);
  try {
    const fields = Object.entries(await work());
    return Object.fromEntries(fields.map(([name, value]) => [name, typeof value === 'string' ? hide(value) : value]));
  } catch (error) {
    if (error instanceof Error && !(error instanceof DOMException)) error.message = hide(error.message);
    throw error;
  }
}
