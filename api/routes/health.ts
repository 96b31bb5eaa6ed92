import { z } from 'zod';
import type { ApiServices, App } from '../context.ts';

const config = { access: 'public', rateLimit: false } as const;
const response = { 200: z.object({ ok: z.literal(true) }) };
const ok = { ok: true } as const;

export function healthRoutes(app: App, { checkReady }: Pick<ApiServices, 'checkReady'>): void {
  app.get('/healthz', { config, schema: { summary: 'The process is up', response } }, () => ok);

  const summary =
    'The servers that the process needs answer and have room, the schema fits, and it is not shutting down';
  app.get('/readyz', { config, schema: { summary, response } }, () => checkReady().then(() => ok));
}
