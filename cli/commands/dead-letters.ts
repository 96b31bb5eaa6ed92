import type { DeadLetter, Resolution } from '../../client/index.ts';
import type { Json } from '../../values/json.ts';
import type { Remote } from '../program.ts';
import { type ReviewListOptions, reviewQuery } from '../review-query.ts';
import { paragraphs } from '../text.ts';
import { listView } from '../views/list.ts';
import { deadLetterView, howToResolve } from '../views/review.ts';

export async function list({ output, connection }: Remote, options: ReviewListOptions<DeadLetter>): Promise<void> {
  const query = reviewQuery(options);
  const page = await connection.as('reviewer').deadLetters.list(query);
  const view = (letters: DeadLetter[]) =>
    paragraphs(
      ...letters.flatMap((letter) => [deadLetterView(letter), letter.status === 'open' && howToResolve(letter)]),
    );
  output.result(page, listView(page, `${query.status ?? ''} dead letters`.trim(), view));
}

export function resolve(action: 'retry' | 'skip') {
  return (remote: Remote, id: string, { reason }: { reason?: string }) => send(remote, id, { action, reason });
}

export function supply(remote: Remote, id: string, result: Json, { reason }: { reason?: string }): Promise<void> {
  return send(remote, id, { action: 'supply', result, reason });
}

async function send({ output, connection }: Remote, id: string, resolution: Resolution): Promise<void> {
  const letter = await connection.as('reviewer').deadLetters.resolve(id, resolution);
  const next = letter.status === 'open' && 'The retry needs another reviewer too.';
  output.result(letter, paragraphs(deadLetterView(letter), next));
}
