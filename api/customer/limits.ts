// What one customer may ask of the server, whichever route they use.

import type { FastifyRequest, RouteShorthandOptions } from 'fastify';
import { LIMITS } from '../../values/limits.ts';
import type { ApiServices, App } from '../context.ts';
import { limitOpenStreams } from './streams.ts';

/** Counted by session, so a new token does not bring a new allowance. */
const allowance = (max: number) => ({
  max,
  timeWindow: 60_000,
  keyGenerator: ({ customer }: FastifyRequest) => customer.id,
});

interface Counters {
  countStream: ReturnType<typeof limitOpenStreams>;
  limitMessages: ReturnType<App['rateLimit']>;
}

export type CustomerServices = ApiServices & Counters;

const countersOf = new WeakMap<App, Counters>();

/** All the routes of one app draw on the same counters, a feature's too. */
export function customerServices(app: App, api: ApiServices): CustomerServices {
  const counters = countersOf.get(app) ?? {
    countStream: limitOpenStreams(),
    limitMessages: app.rateLimit(allowance(api.customers.messagesPerMinute)),
  };
  countersOf.set(app, counters);
  return { ...api, ...counters };
}

export const perMinute = () => ({
  config: { rateLimit: allowance(LIMITS.customerRequestsPerMinute) },
  bodyLimit: LIMITS.customerRequestBytes,
});

export const takesMessages = ({ limitMessages }: CustomerServices): RouteShorthandOptions => ({
  config: { rateLimit: false },
  onRequest: limitMessages,
  bodyLimit: LIMITS.customerRequestBytes,
});
