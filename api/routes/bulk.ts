import { bulkPage, bulkResume, bulkRetry } from '../../resources/bulk.ts';
import { resumeSessions, retryDeadLetters } from '../bulk.ts';
import type { ApiServices, App } from '../context.ts';

export function bulkRoutes(app: App, services: ApiServices): void {
  app.post(
    '/v1/dead-letters/retry',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Retry the open dead letters that match, but for those whose outcome is unknown',
        body: bulkRetry,
        response: { 200: bulkPage },
      },
    },
    ({ actor, body }) => retryDeadLetters(services, actor, body),
  );

  app.post(
    '/v1/sessions/resume',
    {
      config: { access: ['operator'] },
      schema: { summary: 'Resume the suspended sessions that match', body: bulkResume, response: { 200: bulkPage } },
    },
    ({ actor, body }) => resumeSessions(services, actor, body),
  );
}
