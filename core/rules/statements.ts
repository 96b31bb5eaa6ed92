import { isSmallTalk } from '../grounding/index.ts';

const ABOUT_ITSELF =
  /^(?:I can (?:help|assist)\b|I(?:'|’| a)m (?:an?|your|the) [\w ]{0,30}(?:assistant|agent)\b|(?:please |just )?(?:reply|say|type|tap|press) )[^;]*$/i;

/** Whether it says something that needs evidence. */
export function isStatement(sentence: string): boolean {
  return !isSmallTalk(sentence) && !ABOUT_ITSELF.test(sentence);
}
