// Slack on loopback: the Web API's methods that Bridle calls, with their documented limits, and Socket Mode.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { until } from '../support/waiting.ts';

const TOKENS = { botToken: 'xoxb-test', appToken: 'xapp-test' };
const ACK_MS = 3000;

export const nodesIn = (node): Record<string, never>[] =>
  node && typeof node === 'object' ? [node, ...Object.values(node).flatMap(nodesIn)] : [];

/** All that a reader sees. */
export const textOf = ({ blocks }) =>
  nodesIn(blocks)
    .flatMap(({ text }) => (typeof text === 'string' ? text : []))
    .join('\n');

export const buttonsOf = ({ blocks }) => nodesIn(blocks).filter(({ type }) => type === 'button');

const MOST = {
  header: ({ text }) => text.text.length <= 150,
  button: ({ text, value, confirm }) =>
    text.text.length <= 75 && value.length <= 2000 && (confirm?.text.text.length ?? 0) <= 300,
  plain_text: ({ text }) => text.length > 0 && text.length <= 3000,
  text: ({ text }) => text.length > 0,
  modal: ({ title, private_metadata }) => title.text.length <= 24 && private_metadata.length <= 3000,
};

function problemIn({ blocks = [], view }) {
  if (blocks.length > 50 || !nodesIn([blocks, view]).every((node) => MOST[node.type]?.(node) ?? true))
    return 'invalid_blocks';
  return textOf({ blocks }).length > 11_000 ? 'msg_blocks_too_long' : undefined;
}

export async function fakeSlack() {
  const [messages, notices, views, calls] = [[], [], [], []];
  /** By method, the answers to give in place of the next ones: 429, or an error's code. */
  const refusals: Record<string, (string | 429)[]> = {};
  const acks = new Set<string>();
  const find = ({ channel, ts }) =>
    messages.find((each) => each.channel === channel && each.ts === ts && !each.isDeleted);
  const change = (given, changes) =>
    find(given) ? Object.assign(find(given), changes) && {} : { error: 'message_not_found' };
  const methods = {
    'apps.connections.open': () => ({ url: `ws://${host}/link` }),
    'auth.test': () => ({}),
    'chat.postMessage': (given) => messages[messages.push({ ...given, ts: `1700000000.${messages.length}` }) - 1],
    'chat.update': (given) => change(given, given),
    'chat.delete': (given) => change(given, { isDeleted: true }),
    'chat.postEphemeral': (given) => notices.push(given) && {},
    'views.open': (given) => views.push(given.view) && {},
  };
  const server = createServer(async (request, response) => {
    const method = request.url.replace('/api/', '');
    const given = Object.fromEntries(new URLSearchParams(await text(request)));
    for (const name of ['blocks', 'view']) given[name] &&= JSON.parse(given[name]);
    calls.push({ method, at: Date.now(), given });
    const token = method.startsWith('apps.') ? TOKENS.appToken : TOKENS.botToken;
    const error =
      request.headers.authorization === `Bearer ${token}`
        ? (refusals[method]?.shift() ?? problemIn(given))
        : 'invalid_auth';
    if (error === 429) return response.writeHead(429, { 'retry-after': '1' }).end();
    const answer = error ? { error } : methods[method](given);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: !answer.error, ...answer }));
  });
  const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
    socket.on('message', (data) => acks.add(JSON.parse(`${data}`).envelope_id));
    socket.send(JSON.stringify({ type: 'hello', num_connections: sockets.clients.size }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  onTestFinished(() => void server.close().closeAllConnections());

  let delivered = 0;
  /** To each open connection in turn. Fails unless it is acknowledged in time. */
  async function deliver(payload: object) {
    const open = await until(() => {
      const all = [...sockets.clients].filter(({ readyState, isRetired }) => readyState === 1 && !isRetired);
      return all.length > 0 && all;
    });
    const [envelope_id, sentAt] = [randomUUID(), Date.now()];
    open[delivered++ % open.length].send(JSON.stringify({ type: 'interactive', envelope_id, payload }));
    await until(() => acks.has(envelope_id));
    if (Date.now() - sentAt > ACK_MS) throw new Error('The interaction was acknowledged too late');
    return payload;
  }

  function click(member: string, message, action: 'approve' | 'reject') {
    const { action_id, value } = buttonsOf(message).find(({ action_id }) => action_id === action);
    return deliver({
      ...{ type: 'block_actions', user: { id: member }, trigger_id: randomUUID(), channel: { id: message.channel } },
      actions: [{ type: 'button', action_id, value }],
    });
  }

  return {
    ...{ messages, calls, refusals, sockets, deliver, click },
    options: { ...TOKENS, channel: 'C1', apiUrl: `http://${host}/api/` },

    /** Waits until the message about a proposal or a batch shows `wanted`, and gives a copy of it. */
    shows: (id: string, wanted = '') =>
      until(() =>
        structuredClone(
          messages.find(
            (each) => !each.isDeleted && JSON.stringify(each).includes(id) && textOf(each).includes(wanted),
          ),
        ),
      ),

    /** Waits for the next message that only this member sees. */
    told: async (member: string) => (await until(() => notices[0]?.user === member && notices.shift())).text,
    notices,

    async reject(member: string, message, reason: string | null) {
      await click(member, message, 'reject');
      const { private_metadata, blocks } = await until(() => views.shift());
      const values = { [blocks[0].block_id]: { [blocks[0].element.action_id]: { value: reason } } };
      await deliver({
        type: 'view_submission',
        user: { id: member },
        view: { id: randomUUID(), private_metadata, state: { values } },
      });
    },

    /** As Slack does every few hours. */
    refresh() {
      for (const socket of sockets.clients)
        Object.assign(socket, { isRetired: true }).send(
          JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }),
        );
    },
  };
}
