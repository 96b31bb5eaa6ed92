// A double of Telnyx on loopback: its REST commands, its signed webhooks, and its media stream.
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { type Phone, phoneOn } from './phone.ts';

const number = z.string().regex(/^\+\d+$/);
const command = z.strictObject({ command_id: z.string().optional(), client_state: z.base64().optional() });

/** The documented parameters that Bridle has any use for. Another one is refused. */
const BODIES = {
  messages: z.strictObject({ from: number, to: number, text: z.string().min(1).max(1600) }),
  calls: command.extend({ connection_id: z.string(), from: number, to: number }),
  answer: command,
  hangup: command,
  reject: command.extend({ cause: z.enum(['CALL_REJECTED', 'USER_BUSY']) }),
  streaming_start: command.extend({
    stream_url: z.url({ protocol: /^wss?$/ }),
    stream_auth_token: z.string().max(4000),
    stream_track: z.literal('inbound_track'),
    stream_codec: z.literal('PCMU'),
    stream_bidirectional_mode: z.literal('rtp'),
    stream_bidirectional_codec: z.literal('PCMU'),
    stream_bidirectional_sampling_rate: z.literal(8000),
    stream_bidirectional_target_legs: z.literal('self'),
  }),
};

export interface Leg {
  id: string;
  from: string;
  to: string;
  commands: string[];
  clientState?: string;
  stream?: z.infer<typeof BODIES.streaming_start>;
  isOver: boolean;
  phone: Phone;
}

/** `speed` is how many times faster than life a call's audio runs. */
export async function startTelnyx({ speed = 1 } = {}) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const apiKey = `KEY${randomUUID()}`;
  const legs: Leg[] = [];
  const commandIds = new Set<string>();
  const state = {
    webhookUrl: '',
    texts: [] as z.infer<typeof BODIES.messages>[],
    /** By recipient: how the next requests to send a text end. One that is `lost` is sent, and never answered. */
    mishaps: new Map<string, (number | 'lost')[]>(),
    /** Requests that broke the contract. */
    faults: [] as string[],
  };

  function signed(event_type: string, payload: object, { at = new Date(), signedAt = Date.now() } = {}) {
    const data = { record_type: 'event', id: randomUUID(), event_type, occurred_at: at.toISOString(), payload };
    const body = JSON.stringify({ data, meta: { attempt: 1, delivered_to: state.webhookUrl } });
    const timestamp = String(Math.floor(signedAt / 1000));
    const signature = sign(null, Buffer.from(`${timestamp}|${body}`), privateKey).toString('base64');
    const headers = {
      'content-type': 'application/json',
      'telnyx-timestamp': timestamp,
      'telnyx-signature-ed25519': signature,
    };
    return { body, headers };
  }
  const deliver = (webhook: ReturnType<typeof signed>) => fetch(state.webhookUrl, { method: 'POST', ...webhook });

  /** Each is delivered twice, as Telnyx may. */
  async function announce(leg: Leg, type: string, more: object = {}): Promise<void> {
    const { id: call_control_id, from, to, clientState: client_state = null } = leg;
    const ends = type.startsWith('call.') && { from, to };
    const webhook = signed(type, { call_control_id, call_leg_id: leg.id, client_state, ...ends, ...more });
    // The harness may have shut down.
    for (const _ of [1, 2])
      await deliver(webhook).then(
        (answer) => answer.arrayBuffer(),
        () => {},
      );
  }

  async function end(leg: Leg): Promise<void> {
    if (leg.isOver) return;
    leg.isOver = true;
    leg.phone.stop();
    await announce(leg, 'call.hangup');
  }

  function newLeg(from: string, to: string, direction: string, clientState?: string): Leg {
    const id = `v3:${randomUUID()}`;
    const leg: Leg = {
      id,
      from,
      to,
      clientState,
      commands: [],
      isOver: false,
      phone: phoneOn(id, speed, state.faults),
    };
    legs.push(leg);
    void announce(leg, 'call.initiated', { direction });
    return leg;
  }

  function obey(leg: Leg, action: string, body: z.infer<typeof BODIES.streaming_start>): void {
    leg.commands.push(action);
    leg.clientState = body.client_state ?? leg.clientState;
    if (action === 'answer') void announce(leg, 'call.answered');
    else if (action !== 'streaming_start') void end(leg);
    else {
      leg.stream = body;
      leg.phone.connect(body.stream_url, body.stream_auth_token, () => leg.isOver || announce(leg, 'streaming.failed'));
    }
  }

  function answerTo(path: string, given: unknown): [status: number | 'lost', data?: object] {
    const [, id = '', name = path] = /^calls\/([^/]+)\/actions\/(\w+)$/.exec(path) ?? [];
    const { data: body, error } = (BODIES[name as keyof typeof BODIES] ?? z.never()).safeParse(given);
    if (error) {
      state.faults.push(`${path}: ${error.message}`);
      return [422];
    }
    if ('text' in body) {
      const mishap = state.mishaps.get(body.to)?.shift();
      if (typeof mishap !== 'number') state.texts.push(body);
      return [mishap ?? 200, { record_type: 'message', id: randomUUID() }];
    }
    const isRepeat = body.command_id && commandIds.size === commandIds.add(id + body.command_id).size;
    if (isRepeat) return [200, { result: 'ok' }];
    if (name === 'calls') {
      const { from, to } = BODIES.calls.parse(body);
      const leg = newLeg(from, to, 'outgoing', body.client_state);
      void announce(leg, 'call.answered');
      return [200, { record_type: 'call', call_control_id: leg.id, is_alive: false }];
    }
    const leg = legs.find((each) => each.id === decodeURIComponent(id));
    if (!leg || leg.isOver) return [422];
    obey(leg, name, body as never);
    return [200, { result: 'ok' }];
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const isKnown = request.headers.authorization === `Bearer ${apiKey}`;
    const [status, data] = isKnown ? answerTo(request.url?.replace('/v2/', '') ?? '', body) : [401];
    if (status === 'lost') return response.destroy();
    const answer = status === 200 ? { data } : { errors: [{ code: '10000', title: 'Refused' }] };
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v2`;
  const rawKey = Buffer.from(publicKey.export({ format: 'jwk' }).x ?? '', 'base64url');

  return Object.assign(state, {
    access: { apiKey, baseUrl },
    publicKey: rawKey.toString('base64'),
    legs,
    signed,
    deliver,
    /** The webhook of an inbound text. */
    text: (
      from: string,
      to: string,
      text: string,
      { more = {}, ...times }: { at?: Date; signedAt?: number; more?: object } = {},
    ) =>
      signed(
        'message.received',
        {
          id: randomUUID(),
          direction: 'inbound',
          from: { phone_number: from },
          to: [{ phone_number: to }],
          text,
          media: [],
          ...more,
        },
        times,
      ),
    textsTo: (phone: string) => state.texts.filter(({ to }) => to === phone).map(({ text }) => text),
    ring: (from: string, to: string) => newLeg(from, to, 'incoming'),
    hangUp: end,
    async close(): Promise<void> {
      for (const leg of legs) leg.phone.stop();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  });
}

export type TelnyxDouble = Awaited<ReturnType<typeof startTelnyx>>;
