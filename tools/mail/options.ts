import { z } from 'zod';
import { isAddress } from '../../core/rules/egress.ts';
import { fromEnvironment } from '../../values/from-environment.ts';
import { isLoopback } from '../../values/secure-url.ts';
import { adjustments } from '../toolkit.ts';

export const address = z.string().max(254).refine(isAddress, 'expected one bare address, such as name@example.com');

export const headerText = z
  .string()
  .min(1)
  .max(250)
  .refine((text) => !/[\p{Cc}\u2028\u2029]/u.test(text), 'must be one line');

const IMPLICIT_TLS_PORT = 465;

const credential = fromEnvironment(z.string().min(1));

const smtp = z
  .strictObject({
    host: z.string().min(1),
    port: z.int().min(1).max(65_535).default(587),
    tls: z.enum(['implicit', 'starttls', 'none']).optional(),
    /** In PEM form, for a server whose certificate a private authority signed. */
    ca: z.string().optional(),
    auth: z.strictObject({ user: credential, pass: credential }).optional(),
  })
  .refine(({ host, tls }) => tls !== 'none' || isLoopback(host), {
    path: ['tls'],
    error: "'none' is only for a server on loopback",
  })
  .transform(({ tls, ...server }) => ({
    ...server,
    tls: tls ?? (server.port === IMPLICIT_TLS_PORT ? 'implicit' : isLoopback(server.host) ? 'none' : 'starttls'),
  }));

export type Smtp = z.output<typeof smtp>;

export const mailOptions = z.strictObject({
  smtp,
  from: address,
  fromName: headerText.optional(),
  maxRecipients: z.int().min(1).max(100).default(10),
  tool: adjustments.prefault({}),
});
