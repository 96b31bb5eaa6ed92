import type { Services } from '../activities/step.ts';
import type { App } from '../api/context.ts';

/** Listens only once a guest is about to run. Close it after the workers. */
export function createGuestListener(services: Omit<Services, 'guestUrl'>) {
  let listening: Promise<{ app: App; url: string }> | undefined;

  async function listen() {
    const { buildGuestApp } = await import('../api/guest-app.ts');
    const app = buildGuestApp({ ...services, guestUrl });
    return { app, url: await app.listen({ host: '127.0.0.1', port: 0 }) };
  }

  async function guestUrl(): Promise<string> {
    listening ??= listen();
    return (await listening).url;
  }

  return { guestUrl, closeGuestListener: async () => (await listening)?.app.close() };
}
