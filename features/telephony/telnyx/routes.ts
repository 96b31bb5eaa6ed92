// What Telnyx calls on the public listener: its webhooks, and the media stream of each call.
import type { KeyObject } from 'node:crypto';
import { z } from 'zod';
import type { IngressRoutes } from '../../../api/ingress.ts';
import { must } from '../../../core/session/state.ts';
import { ToolRefusal, TransportError } from '../../../core/types/tool.ts';
import { sessionWithRequestKey } from '../../../store/listings.ts';
import { BridleError } from '../../../values/errors.ts';
import { parseJson } from '../../../values/json.ts';
import { lookUp, type PhoneLine } from '../phone-lines.ts';
import { type CallEnding, phoneNumber } from '../schema.ts';
import type { PhoneServices } from '../serving.ts';
import { isFull } from '../serving.ts';
import { heedKeyword, receiveText } from '../sms/inbox.ts';
import { takeTry } from '../store.ts';
import { endCall } from '../voice/call.ts';
import { callKey, takePhoneCall } from '../voice/phone-call.ts';
import { acceptStreams, issueTicket } from '../voice/streams.ts';
import { STREAM_OPTIONS } from './stream.ts';
import { type CallEvent, readWebhook, type TelnyxEvent } from './webhooks.ts';

const MEDIA_PATH = '/telnyx/media';
/** To one number. Anyone can forge a call from it. */
const CALLBACKS_AN_HOUR = 3;

/** Telnyx echoes it in each later webhook of the call, so no process has to remember one. */
const callState = z.object({ number: z.string(), phone: z.string(), calledBack: z.boolean() });
type CallState = z.infer<typeof callState>;

const encoded = (state: CallState) => Buffer.from(JSON.stringify(state)).toString('base64');

function stateOf({ payload }: CallEvent): CallState | undefined {
  const json = parseJson(Buffer.from(payload.client_state ?? '', 'base64').toString());
  return callState.safeParse(json.ok && json.value).data;
}

const callsBack = ({ voice }: PhoneLine) => voice !== undefined && 'callback' in voice;

/** Telnyx refuses a command for a call that has ended. */
function hangUp({ telnyx }: PhoneLine, callId: string): Promise<unknown> {
  return telnyx.command(callId, 'hangup').catch((error) => {
    if (!(error instanceof ToolRefusal)) throw error;
  });
}

async function onRinging(services: PhoneServices, line: PhoneLine, { id, payload }: CallEvent): Promise<unknown> {
  const { call_control_id: callId, from: phone } = payload;
  const { number, voice, telnyx, profile } = line;
  if (!voice || isFull(services))
    return telnyx.command(callId, 'reject', { cause: voice ? 'USER_BUSY' : 'CALL_REJECTED' });
  const client_state = encoded({ number, phone, calledBack: callsBack(line) });
  if ('pin' in voice) return telnyx.command(callId, 'answer', { client_state });

  const { store } = services;
  const scope = store.scope(profile.tenant);
  if (!(await takeTry(scope, ['ringing', callId], 1))) return;
  await telnyx.command(callId, 'reject', { cause: 'CALL_REJECTED' }).catch(() => {});
  const mayDial =
    phoneNumber.safeParse(phone).success &&
    !(await store.switches.isOff(profile.tenant, 'egress')) &&
    (await lookUp(voice.callback, line, { from: phone })) &&
    (await takeTry(scope, ['callback', phone], CALLBACKS_AN_HOUR));
  if (mayDial)
    await telnyx.dial({ connection_id: voice.connectionId, from: number, to: phone, client_state, command_id: id });
}

async function onCallEvent(services: PhoneServices, event: CallEvent, publicUrl: string): Promise<unknown> {
  const { call_control_id: callId, to, direction } = event.payload;
  if (event.event_type === 'call.initiated') {
    const line = services.phoneLines.get(to);
    return line && direction === 'incoming' && onRinging(services, line, event);
  }
  const state = stateOf(event);
  const line = state && services.phoneLines.get(state.number);
  if (!line?.voice) return;
  const { tenant } = line.profile;
  const recordEnd = async (reason: CallEnding) => {
    const id = await sessionWithRequestKey(services.store.scope(tenant), callKey(callId));
    if (id) await endCall(services.store, { tenant, id }, reason);
  };

  if (event.event_type === 'call.hangup') return recordEnd('hung_up');
  if (event.event_type === 'streaming.failed') await recordEnd('lost');
  if (event.event_type !== 'call.answered') return hangUp(line, callId);
  return line.telnyx.command(callId, 'streaming_start', {
    ...STREAM_OPTIONS,
    stream_url: publicUrl.replace(/^http/, 'ws') + MEDIA_PATH,
    stream_auth_token: issueTicket(services, MEDIA_PATH, { ...state, tenant, id: callId }),
    client_state: event.payload.client_state,
  });
}

async function onEvent(services: PhoneServices, event: TelnyxEvent, publicUrl: string): Promise<unknown> {
  if (event.event_type !== 'message.received') return onCallEvent(services, event, publicUrl);
  const { from, to } = event.payload;
  const lines = to.flatMap(({ phone_number }) => services.phoneLines.get(phone_number) ?? []);
  // A number that answers no texts may still send them, through `send_sms`.
  for (const each of lines) if (!each.sms) await heedKeyword(services, each, event.payload, event.occurred_at);
  const line = lines.find((each) => each.sms);
  // A short code or a name cannot be answered.
  if (line && phoneNumber.safeParse(from.phone_number).success)
    return receiveText(services, line, event.payload, event.occurred_at);
  services.logger.warn({ event: event.id }, 'Ignored a text that no configured number can answer');
}

export const telnyxRoutes =
  (services: PhoneServices, publicKey: KeyObject): IngressRoutes =>
  (app, publicUrl) => {
    app.post<{ Body?: Buffer }>('/telnyx/webhooks', async ({ headers, body = Buffer.alloc(0) }, reply) => {
      const event = readWebhook(publicKey, headers, body);
      try {
        if (event) await onEvent(services, event, publicUrl());
      } catch (error) {
        if (error instanceof TransportError) throw new BridleError('unavailable', error.message);
        if (!(error instanceof ToolRefusal)) throw error;
        services.logger.warn({ event: event?.id, type: event?.event_type }, 'Telnyx refused a command for a call');
      }
      return reply.code(200).send();
    });

    acceptStreams<CallState>(app, services, MEDIA_PATH, async ({ id: callId, number, phone, calledBack }, held) => {
      const line = must(services.phoneLines.get(number), `line ${number}`);
      let hangingUp: Promise<unknown> | undefined;
      const end = () => {
        hangingUp ??= hangUp(line, callId);
        return hangingUp;
      };
      // A deploy may have changed how the line verifies its callers, and an inbound call must never pass for a callback.
      if (calledBack !== callsBack(line)) return end();
      await takePhoneCall(services, { line, callId, phone }, held, end).finally(end);
    });
  };
