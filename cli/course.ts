import { type Client, paginate, type SessionView } from '../client/index.ts';
import { lines, type Text } from './text.ts';
import { courseNote } from './views/course.ts';

/** What the reply does not tell of the session's `turn`: who else worked on it, and what was not done again. */
export async function courseOf({ overviews }: Client, { id, turn, erased }: SessionView): Promise<Text> {
  if (!turn || erased) return null;
  const notes: Text[] = [];
  let isInTurn = false;
  for await (const { type, codes } of paginate((cursor) => overviews.timeline(id, { cursor, limit: 1000 }))) {
    if (type === 'agent.turn.started') isInTurn = codes.turnId === turn.turnId;
    const note = isInTurn && courseNote(type, codes);
    if (note) notes.push(note);
  }
  return notes.length > 0 && lines(...notes);
}
