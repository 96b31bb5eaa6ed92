import { bulkPage, bulkResume, bulkRetry } from '../../resources/bulk.ts';
import { resumeSessions, retryDeadLetters } from '../bulk.ts';
import { route } from '../route.ts';

export const bulkRoutes = [
  route(
    'deadLetters.retryAll',
    'POST /v1/dead-letters/retry',
    {
      access: ['reviewer'],
      summary: 'Retry the open dead letters that match, but for those whose outcome is unknown',
      body: bulkRetry,
      response: { 200: bulkPage },
    },
    ({ actor, body }, services) => retryDeadLetters(services, actor, body),
  ),

  route(
    'sessions.resumeAll',
    'POST /v1/sessions/resume',
    {
      access: ['operator'],
      summary: 'Resume the suspended sessions that match',
      body: bulkResume,
      response: { 200: bulkPage },
    },
    ({ actor, body }, services) => resumeSessions(services, actor, body),
  ),
];
