// tau-bench's recorded airline conversations, as turns that can be played again.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { JsonObject } from '../../values/json.ts';

export interface Call {
  name: string;
  args: JsonObject;
  result: string;
}

export interface Turn {
  input: string;
  calls: Call[];
  reply: string;
}

export interface Conversation {
  task: number;
  turns: Turn[];
}

export const READS: Record<string, string> = {
  get_user_details: "Look up a user's profile and reservations",
  get_reservation_details: 'Look up a reservation',
  search_direct_flight: 'Search direct flights between two airports on a date',
  search_onestop_flight: 'Search flights with one stop between two airports on a date',
};
export const EFFECTS: Record<string, string> = {
  book_reservation: 'Book a new reservation',
  cancel_reservation: 'Cancel a whole reservation',
  send_certificate: 'Send a travel certificate to a user',
  update_reservation_baggages: 'Change the checked bags of a reservation',
  update_reservation_flights: 'Change the flights or the cabin of a reservation',
  update_reservation_passengers: 'Change the passengers of a reservation',
};

export const hasEffect = ({ name, result }: Call) => name in EFFECTS && !result.startsWith('Error');

const recorded = z.object({
  task: z.int(),
  messages: z.array(
    z.object({
      role: z.string(),
      content: z.string().nullable(),
      tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.string() }) })).nullish(),
    }),
  ),
});

/** A turn with no reply, which is the last, is left out. So are calls of `think`, which returns nothing. */
function turnsOf(messages: z.infer<typeof recorded>['messages']): Turn[] {
  const turns: Turn[] = [];
  let open = { input: '', calls: [] as Call[] };
  for (const [index, { role, content, tool_calls }] of messages.entries()) {
    if (role === 'user') open = { input: content ?? '', calls: [] };
    if (role === 'assistant' && !tool_calls?.length) turns.push({ ...open, reply: content ?? '' });
    for (const [offset, { function: called }] of (tool_calls ?? []).entries()) {
      const result = messages[index + 1 + offset]?.content ?? '';
      if (called.name !== 'think') open.calls.push({ name: called.name, args: JSON.parse(called.arguments), result });
    }
  }
  return turns;
}

export async function loadAirline(data: string): Promise<{ policy: string; conversations: Conversation[] }> {
  const read = (name: string) => readFile(join(data, 'airline', name), 'utf8');
  const lines = (await read('conversations.jsonl')).split('\n').filter(Boolean);
  const conversations = lines.map((line) => recorded.parse(JSON.parse(line)));
  return {
    policy: await read('policy.md'),
    conversations: conversations.map(({ task, messages }) => ({ task, turns: turnsOf(messages) })),
  };
}
