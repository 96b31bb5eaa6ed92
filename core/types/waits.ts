// A call that is paused until a time or an event, and so needs nobody.
import { z } from 'zod';

export const wait = z.object({
  callId: z.string(),
  event: z.object({ name: z.string(), key: z.string().optional() }).optional().describe('Unset for a sleep'),
  until: z.string().describe('When it wakes, or gives up'),
});
export type Wait = z.infer<typeof wait>;

export function describeWait({ event, until }: Wait, formatTime: (at: string) => string): string {
  if (!event) return `sleeps until ${formatTime(until)}`;
  const about = event.key === undefined ? '' : ` with the key ${event.key}`;
  return `waits for the event ${event.name}${about} until ${formatTime(until)}`;
}
