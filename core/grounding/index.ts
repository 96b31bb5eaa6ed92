export { calculate } from './calculator/calculate.ts';
export { groundedCalculation } from './calculator/grounded.ts';
export { textOfJson } from './json.ts';
export type { Specific } from './mention.ts';
export { isSmallTalk } from './small-talk.ts';
export { specificsIn } from './specifics.ts';
export { unsupported } from './unsupported.ts';
export { sharedStems, stemsOf } from './words.ts';
