// A model that answers by the first word of a row's message.
import type { Answer, ProviderRequest } from '../support/provider.ts';

export const PRICE = { input: 1, output: 1 };

const isMessage = ({ kind, text }: ProviderRequest['entries'][number]) => kind === 'user' && text.startsWith('(It is ');

export const messageIn = ({ entries }: ProviderRequest) => entries.findLast(isMessage)?.text.split('\n')[1] ?? '';

export function answer(request: ProviderRequest): Answer {
  const [verb, id = ''] = messageIn(request).split(' ');
  const asked = request.entries.findLastIndex(isMessage);
  const hasResult = request.entries.slice(asked).some(({ kind }) => kind === 'result');
  const calling = (name: string, args: object): Answer => ({ calls: [{ name, arguments: args }] });
  if (!hasResult) {
    if (verb === 'note' || verb === 'botch') return calling('note', { id });
    if (verb === 'overdo') return { calls: ['one', 'two'].map((id) => ({ name: 'note', arguments: { id } })) };
    if (verb === 'refund')
      return calling('propose_refund', { args: { id }, rationale: 'It is owed.', evidence: ['e1'] });
    if (verb === 'linger')
      return {
        calls: [
          { name: 'note', arguments: { id } },
          { name: 'sleep', arguments: { when: '1h' } },
        ],
      };
    if (verb === 'sleep') return calling('sleep', { when: id });
    if (verb === 'await') return calling('wait_for_event', { name: id });
    if (verb === 'delegate') return calling('delegate', { task: messageIn(request).replace('delegate ', '') });
  }
  if (verb === 'invent' || verb === 'botch') return { text: 'The total is $4,711.50.' };
  if (verb === 'sort') return { text: JSON.stringify({ kind: id, reply: '=cmd()' }) };
  return { text: 'All right.' };
}
