import type { ConversationItem } from '../../client/index.ts';
import type { EarlierMessage } from '../../core/types/resources.ts';
import { bold, cyan, hanging, lines, oneLine, paragraphs, type Text, yellow } from '../text.ts';
import { cutShortView, unverifiedView } from './reply.ts';

/** Further lines are indented, so that no text can pose as another speaker. */
const spoken = (speaker: Text, text: string): Text => [speaker, ' ', hanging(4, text)];

export const noticeView = ({ text }: { text: string }) => spoken(yellow('The customer is told:'), text);

export const personView = ({ actor, text }: { actor: string; text: string }) =>
  spoken(bold(`${oneLine(actor)} replied:`), text);

export const earlierView = ({ from, text }: EarlierMessage) =>
  spoken(bold(`Earlier, the ${from === 'user' ? 'user' : 'agent'} said:`), text);

function itemView(item: ConversationItem): Text {
  if (item.role === 'notice') return item.about ? yellow(item.text) : noticeView(item);
  if (item.role === 'person') return personView(item);
  if (item.role === 'earlier') return earlierView(item);
  if (item.role === 'user')
    return lines(
      spoken(bold(cyan('>')), item.text),
      ...(item.attachments ?? []).map(({ name, mediaType }) => `    + ${oneLine(name ?? mediaType)}`),
    );
  return lines(unverifiedView(item), spoken(bold('The agent replied:'), item.text), cutShortView(item));
}

export const conversationView = (items: ConversationItem[]): Text =>
  items.length > 0 && paragraphs(...items.map(itemView));
