// Chat in the protocol of the AI SDK's `useChat`, for staff and for customers.
import type { Feature } from '../feature.ts';

export const chat: Feature = {
  name: 'chat',

  async serve(services) {
    const { addChatRoutes } = await import('./routes.ts');
    return { extendApp: (app) => addChatRoutes(app, services) };
  },
};
