import { z } from 'zod';
import { sentRequest } from '../../audit/sent.ts';
import * as resources from '../../resources/sent-request.ts';
import { type ApiServices, type App, idParams, STAFF, sessionIn } from '../context.ts';

export function modelRequestRoutes(app: App, { store }: ApiServices): void {
  app.get(
    '/v1/sessions/:id/model-requests/:seq',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Read what a provider was sent, by the seq of its agent.model_requested',
        params: idParams.extend({ seq: z.coerce.number<string>().int().min(1).max(1e9) }),
        response: { 200: resources.sentRequest },
      },
    },
    (request) => sentRequest(store, sessionIn(request), request.params.seq),
  );
}
