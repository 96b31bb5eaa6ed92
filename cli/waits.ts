import type { Client, DeadLetter, Proposal, SessionView } from '../client/index.ts';
import { paragraphs, type Text } from './text.ts';
import { suggestions } from './views/layout.ts';
import { deadLetterView, howToDecide, howToResolve, proposalView } from './views/review.ts';

/** What a session needs from a person before it can go on. */
export interface Waits {
  proposals: Proposal[];
  deadLetters: DeadLetter[];
}

export async function waitsOf(client: Client, session: SessionView): Promise<Waits> {
  const [proposals, deadLetters] = await Promise.all([
    Promise.all(session.pendingProposals.map((id) => client.proposals.get(id))),
    Promise.all(session.openDeadLetters.map((id) => client.deadLetters.get(id))),
  ]);
  return { proposals, deadLetters };
}

/** Each wait with the commands that end it. It is empty if there are none. */
export function waitsView(session: SessionView, { proposals, deadLetters }: Waits, decide = howToDecide): Text {
  const parts = [
    ...proposals.flatMap((proposal) => [proposalView(proposal), decide(proposal)]),
    ...deadLetters.flatMap((letter) => [deadLetterView(letter), howToResolve(letter)]),
  ];
  if (session.status === 'suspended') {
    parts.push(suggestions('The session is suspended:', { [`sessions resume ${session.id}`]: 'let it go on' }));
  }
  return parts.length > 0 && paragraphs(...parts);
}
