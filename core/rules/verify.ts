import type { EventData } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { correction } from '../prompt.ts';
import { type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { textOf } from '../transcript.ts';
import { claimsIn, labelsIn } from './citations.ts';
import type { Consequences } from './index.ts';

type ModelReply = EventData<'agent.model_responded'>;

/** VERIFY. A reply that fails goes back with a correction; once those run out, it is delivered as unverified. */
export function* verify(session: Session, reply: ModelReply): Consequences {
  const { id: turnId, corrections } = turnOf(session);
  const text = textOf(reply.parts).trim();
  const labels = labelsIn(text);
  const found = [...problemsOf(session, reply, text, labels)];
  const problems = found.map(([, message]) => message);

  if (found.length > 0 && corrections < LIMITS.correctionsPerTurn && reply.stop !== 'refusal') {
    const codes = found.map(([code]) => code);
    return yield { type: 'agent.verification_failed', data: { turnId, codes, correction: correction(problems) } };
  }
  const verified = found.length === 0;
  yield {
    type: 'agent.replied',
    data: {
      turnId,
      verified,
      evidence: labels.filter((label) => session.evidence.has(label)),
      text,
      claims: claimsIn(text),
      problems,
      output: reply.output && 'value' in reply.output ? reply.output.value : undefined,
    },
  };
}

function* problemsOf(
  session: Session,
  { stop, output }: ModelReply,
  text: string,
  labels: string[],
): Generator<[code: string, message: string]> {
  if (stop === 'refusal') return yield ['model_refused', 'The model declined to answer.'];
  if (stop === 'length') return yield ['cut_off', 'It was cut off by the token limit, so it must be shorter.'];
  if (!text) return yield ['empty', 'It was empty.'];
  const unknown = labels.filter((label) => !session.evidence.has(label));
  if (unknown.length > 0) {
    yield ['unknown_evidence', `It cites ${clip(unknown.join(', '), 200)}, but nothing has that label.`];
  }
  if (output && 'problem' in output) yield ['invalid_output', `It does not fit the output schema: ${output.problem}.`];
}
