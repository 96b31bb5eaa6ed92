import { z } from 'zod';
import { standing } from '../../core/access.ts';
import { BridleError } from '../../core/errors.ts';
import { type ApiServices, type App, STAFF } from '../context.ts';

const ok = { 200: z.object({ ok: z.literal(true) }) };
const open = { access: 'public', rateLimit: false } as const;

export function serviceRoutes(app: App, services: ApiServices): void {
  app.get('/healthz', { config: open, schema: { summary: 'The process is up', response: ok } }, () => ({
    ok: true as const,
  }));

  app.get(
    '/readyz',
    { config: open, schema: { summary: 'PostgreSQL and Temporal answer', response: ok } },
    async () => {
      const down = (name: string) => () => Promise.reject(new BridleError('unavailable', `${name} does not answer`));
      await Promise.all([
        services.store.ping().catch(down('PostgreSQL')),
        services.pingTemporal().catch(down('Temporal')),
      ]);
      return { ok: true as const };
    },
  );

  app.get(
    '/v1/me',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Who this key acts as',
        response: { 200: standing.extend({ tenant: z.string(), id: z.string() }) },
      },
    },
    ({ actor }) => actor,
  );

  app.get('/openapi.json', { config: open, schema: { hide: true } }, () => app.swagger());

  app.get('/', { config: open, schema: { hide: true } }, (_, reply) =>
    reply
      .type('text/html; charset=utf-8')
      .header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
      .send(homePage(services.temporalUi)),
  );
}

function homePage(temporalUi: string | null): string {
  const temporal = temporalUi
    ? `<li><a href="${encodeURI(temporalUi)}">Temporal UI</a>: each session is a workflow`
    : '';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Bridle</title>
<style>body { font: 16px/1.7 system-ui; max-width: 40rem; margin: 4rem auto; padding: 0 1rem }</style>
<h1>Bridle is running</h1>
<ul>${temporal}<li><a href="openapi.json">OpenAPI document</a><li><a href="readyz">Readiness</a></ul>
<p>From the folder that it was started in:</p>
<pre>npx bridle chat        talk to the agent
npx bridle proposals   see what waits for a reviewer
npx bridle sessions    list sessions
npx bridle replay ID   reproduce one from its record</pre>
</html>`;
}
