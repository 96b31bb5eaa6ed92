import { z } from 'zod';
import { isLoopback, isSecureUrl } from '../values/secure-url.ts';
import type { ConfigExtension } from './extension.ts';
import { optionsAt } from './extension.ts';

export const ingressOptions = (extensions: readonly ConfigExtension[]) =>
  z
    .strictObject({
      ...optionsAt(extensions, 'ingress'),
      host: z.string().default('127.0.0.1'),
      port: z.int().min(0).max(65_535),
      /** The listener's public URL. */
      url: z
        .string()
        .refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback')
        .transform((url) => url.replace(/\/$/, ''))
        .optional(),
    })
    .refine(({ host, url }) => url !== undefined || isLoopback(host), {
      path: ['url'],
      error: 'a listener beyond loopback needs the https:// URL of the proxy in front of it',
    })
    .optional();
