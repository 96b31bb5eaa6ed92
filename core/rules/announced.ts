// A model is held to a call that it spoke of in place of making it. The wording tests are English.
import type { Claim } from '../events.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { claimsUndoneWork, HEDGE } from './substance.ts';

const WILL = /\bI(?:['’]ll| will)(?: now| proceed to| go ahead and)? ([a-z]+)/;
/** "Anything else?" does not make the call wait for an answer. */
const WAITS = /(?<!\belse\b[^.?]{0,60})[?？]|\bconfirm\b/i;
/** Whatever could put it off: "on Friday", "in three days". */
const LATER = /\b(?:on|at|in|by|before|during|next|this \w+|tomorrow|tonight|later|soon|shortly|then)\b/i;
const UNABLE = /cannot|unable|n’t\b/;

const RESERVATION = /\b(?:not|don['’]t|nothing|yet|if|unless|whether|before|later|would(?! like))\b/i;

/** Whether the request holds back, or sets a condition. The harness then presses for no effect. */
export const hasReservation = (request: string): boolean => RESERVATION.test(request);

/** Whether an action was plainly asked for. */
export function asksForAction(session: Session): boolean {
  const { calls, input, intent } = turnOf(session);
  return (intent === 'action' || calls.some(({ deferred }) => deferred)) && !hasReservation(input);
}

/**
 * The tool that a reply names, promises to use or reports as used, with no condition and no question. One with an
 * effect counts only where an action was plainly asked for.
 */
export function announcedIn(session: Session, sentences: Claim[]): { alias: string; asDone: boolean } | undefined {
  const { calls, input } = turnOf(session);
  if (sentences.some(({ text }) => WAITS.test(text))) return undefined;
  const isAskedFor = asksForAction(session);
  const plain = sentences.filter(({ text }) => !HEDGE.test(text) && !UNABLE.test(text));
  const made = new Set([...calls, ...session.background].flatMap(({ wire, deferred }) => (deferred ? [] : wire.name)));
  for (const { name, alias, tier } of manifestOf(session).tools) {
    if (made.has(alias) || (tier !== 'read' && !isAskedFor)) continue;
    if (
      alias.includes('_') &&
      !input.includes(alias) &&
      plain.some(({ text }) => text.includes(alias) && (tier === 'read' || !LATER.test(text)))
    )
      return { alias, asDone: false };
    if (tier === 'read') continue;
    // "I will change your meal" does not speak of change_seat.
    const [verb = name, ...objects] = name.toLowerCase().split(/[^a-z]+/);
    const about = plain.filter(({ text }) => {
      const said = `${text} ${input}`.toLowerCase();
      return text.toLowerCase().includes(verb) && objects.every((word) => said.includes(word));
    });
    const asDone = about.some(({ text, evidence }) => claimsUndoneWork(session, text, evidence));
    if (asDone || about.some(({ text }) => WILL.exec(text)?.[1] === verb && !LATER.test(text)))
      return { alias, asDone };
  }
  return undefined;
}
