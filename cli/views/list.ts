import type { Page } from '../../client/index.ts';
import { dim, paragraphs, type Text } from '../text.ts';

export function listView<Item>({ items, next }: Page<Item>, noun: string, view: (items: Item[]) => Text): Text {
  if (items.length === 0) return `No ${noun}.`;
  return paragraphs(view(items), next && dim(`There are more: add --cursor ${next}`));
}
