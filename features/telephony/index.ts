// Texts and calls through Telnyx, and calls from the console's microphone.
import type { Settings } from '../../config/settings.ts';
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import type { PhoneLine } from './phone-lines.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';
import type { PhoneServices } from './serving.ts';
import { projectTexts } from './sms/queue.ts';

export type {} from './events.ts';
export type {} from './options.ts';
export type { CallTicket, CallView, Disclosure, NewCall } from './schema.ts';

const linesOf = async (settings: Settings) =>
  settings.telnyx || settings.voice
    ? (await import('./lines.ts')).phoneLinesOf(settings)
    : new Map<string, PhoneLine>();

export const telephony: Feature<typeof routes> = {
  name: 'telephony',
  rules,
  options,
  preflight: linesOf,
  // A process without the numbers may still commit a reply in a session that came by text.
  queues: () => [projectTexts],

  async objectToRecipients({ database }, tenant, recipients) {
    for (const phone of recipients.filter((each) => each.startsWith('+'))) {
      if (await (await import('./store.ts')).optOutsIn(database).has(tenant, phone)) return `${phone} has texted STOP.`;
    }
    return undefined;
  },

  routes: () => import('./routes.ts'),

  async serve(api) {
    const { telnyx, voice } = api.settings;
    const services: PhoneServices = {
      ...api,
      phoneLines: await linesOf(api.settings),
      voice: voice && { ...voice, calls: new Set() },
    };
    const microphone = voice && (await import('./voice/microphone.ts'));
    return {
      services,
      extendApp: (app) => microphone?.acceptMicrophones(app, services),
      ingress: telnyx && (await import('./telnyx/routes.ts')).telnyxRoutes(services, telnyx.publicKey),
    };
  },

  async work(services, { defer }) {
    const { settings } = services;
    if (settings.telnyx) defer((await import('./sms/sender.ts')).startSmsSender(services, await linesOf(settings)));
  },
};
