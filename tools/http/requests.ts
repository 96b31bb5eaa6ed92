import type { IncomingMessage } from 'node:http';
import { type ToolContext, ToolRefusal } from '../../core/types/tool.ts';
import { messageOf } from '../../values/text.ts';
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

/** Follows redirects. Once one has left the first origin, no configured header is sent, whichever host it is for. */
export function get(settings: HttpSettings, first: URL, headers: Outgoing['headers'], context: ToolContext) {
  return withoutSecrets(settings, async () => {
    let url = first;
    let configured = configuredHeaders(settings, first);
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
  return withoutSecrets(settings, async () => {
    const own = { 'idempotency-key': context.idempotencyKey, ...configuredHeaders(settings, url) };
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
  return exchange(url, addresses, outgoing, signal);
}

function configuredHeaders({ hosts }: HttpSettings, url: URL): Outgoing['headers'] {
  const host = hosts.get(url.host);
  if (!host) return {};
  if (url.protocol !== 'https:' && !host.internal && Object.keys(host.secretHeaders).length > 0) {
    throw new ToolRefusal(`${url.host} has secret headers, so it needs an https: URL.`);
  }
  return { ...host.headers, ...host.secretHeaders };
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
async function withoutSecrets({ hosts }: HttpSettings, work: () => Promise<Record<string, unknown>>) {
  const hide = hider([...hosts.values()].flatMap(({ secretHeaders }) => Object.values(secretHeaders)));
  try {
    const fields = Object.entries(await work());
    return Object.fromEntries(fields.map(([name, value]) => [name, typeof value === 'string' ? hide(value) : value]));
  } catch (error) {
    if (error instanceof Error && !(error instanceof DOMException)) error.message = hide(error.message);
    throw error;
  }
}
