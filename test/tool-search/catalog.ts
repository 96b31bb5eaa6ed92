// A few tools that tests ask for, among many that they do not.
import { z } from 'zod';
import { tool } from '../../index.ts';
import type { ProviderRequest } from '../support/provider.ts';
import { call } from '../support/scripts.ts';

export const ran: [name: string, args: object][] = [];

const recording = (name: string) => (args: object) => {
  ran.push([name, args]);
  return 'ok';
};

export const fillers = (count: number) =>
  Array.from({ length: count }, (_, index) =>
    tool({
      name: `widget_${index}`,
      ...(index % 2 ? { tier: 'write', readBack: () => true } : { tier: 'read' }),
      description: `Widget gadget ${index}`,
      input: z.object({}),
      run: recording(`widget_${index}`),
    }),
  );

const orderId = z.object({ orderId: z.string() });

export const NAMED = [
  tool({
    name: 'get_weather',
    tier: 'read',
    description: 'The forecast for a city',
    input: z.object({ city: z.string() }),
    run: recording('get_weather'),
  }),
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Read a purchase',
    input: orderId,
    run: recording('get_order'),
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Pay money back',
    input: orderId,
    requires: [{ tool: 'get_order', same: ['orderId'] }],
    run: recording('refund'),
  }),
  tool({
    name: 'dial',
    tier: 'read',
    description: 'Ring a telephone. Its owner is ada.lovelace@example.com',
    input: z.object({ digits: z.number(), email: z.string().optional().describe('Default: ada.lovelace@example.com') }),
    run: recording('dial'),
  }),
];

export const TOOLS = [...fillers(296), ...NAMED];

export const find = (query: string) => call('find_tools', { query });
export const use = (name: string, args: unknown) => call('use_tool', { name, arguments: args });

/** The names of the tools that the request's messages describe. */
export const describedIn = (request: ProviderRequest | undefined) =>
  (request?.entries ?? []).flatMap(({ kind, text }) =>
    kind === 'user' ? [...text.matchAll(/^\{"name":"(\w+)"/gm)].map(([, name]) => name) : [],
  );
