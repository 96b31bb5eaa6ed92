import { z } from 'zod';
import { sentRequest } from '../../audit/sent.ts';
import * as resources from '../../resources/sent-request.ts';
import { idParams, STAFF, sessionIn } from '../context.ts';
import { route } from '../route.ts';

export const modelRequestRoutes = [
  route(
    'sessions.modelRequest',
    'GET /v1/sessions/:id/model-requests/:seq',
    {
      access: STAFF,
      summary: 'Read what a provider was sent, by the seq of its agent.model_requested',
      params: idParams.extend({ seq: z.coerce.number<string>().int().min(1).max(1e9) }),
      response: { 200: resources.sentRequest },
    },
    (request, { store }) => sentRequest(store, sessionIn(request), request.params.seq),
  ),
];
