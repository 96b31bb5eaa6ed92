import { z } from 'zod';
import { isLoopback } from '../core/rules/egress.ts';
import { inboundWebhook } from '../features/webhooks/inbound/options.ts';
import { isSecureUrl } from '../values/secure-url.ts';
import { configName } from './governance-options.ts';

export const ingressOptions = z
  .strictObject({
    host: z.string().default('127.0.0.1'),
    port: z.int().min(0).max(65_535),
    /** Where the world reaches it. */
    url: z
      .string()
      .refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback')
      .transform((url) => url.replace(/\/$/, ''))
      .optional(),
    a2a: z.boolean().default(false),
    /** Each is served at `POST /webhooks/<name>`. */
    webhooks: z.record(configName, inboundWebhook).default({}),
  })
  .refine(({ host, url }) => url !== undefined || isLoopback(host), {
    path: ['url'],
    error: 'a listener beyond loopback needs the https:// URL of the proxy in front of it',
  })
  .optional();
