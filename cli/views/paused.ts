import type { EventData } from '../../core/events/index.ts';
import type { PendingInput } from '../../core/types/resources.ts';
import { bold, indented, lines, type Text, yellow } from '../text.ts';
import { fields, suggestions, timestamp } from './layout.ts';

export function awaitedView({ awaits, names = [], until }: EventData<'agent.call_paused'>): string {
  if (awaits === 'time') return timestamp(until);
  if (awaits === 'event') return `its event until ${timestamp(until)}`;
  return awaits === 'result' ? "its result from the user's client" : `the user's credentials: ${names.join(', ')}`;
}

export function pausedView(input: PendingInput): Text {
  const { callId, tool, args, until } = input;
  return lines(
    yellow(bold(tool), ` waits for ${awaitedView(input)}`),
    indented(fields({ Call: callId, Arguments: args && JSON.stringify(args), Until: timestamp(until) })),
  );
}

export function howToAnswer(sessionId: string, { callId, awaits, names = [] }: PendingInput): Text {
  const answer = `sessions answer ${sessionId} ${callId}`;
  const ways =
    awaits === 'result'
      ? { [`${answer} --result JSON`]: 'give its result', [`${answer} --error TEXT`]: 'say that it failed' }
      : Object.fromEntries(names.map((name) => [`sessions credential ${sessionId} ${name}`, 'reads it from stdin']));
  return suggestions('The app should answer it. To do so by hand:', ways);
}
