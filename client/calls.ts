import type { CallTicket, CallView, Disclosure, NewCall } from '../features/telephony/schema.ts';
import type { Transport } from './http.ts';

export type { CallTicket, CallView, Disclosure, NewCall };

export function callMethods({ get, post }: Transport) {
  return {
    disclosures: () => get<{ items: Disclosure[] }>('/v1/calls/disclosures'),
    start: (call: NewCall) => post<CallTicket>('/v1/calls', call),
    get: (sessionId: string) => get<CallView>(`/v1/sessions/${encodeURIComponent(sessionId)}/call`),
  };
}
