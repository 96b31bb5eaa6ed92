export { type Calculation, calculate } from './calculate.ts';
export { textOfJson } from './json.ts';
export type { Specific } from './mention.ts';
export { isSmallTalk } from './small-talk.ts';
export { specificsIn } from './specifics.ts';
export { unsupported } from './unsupported.ts';
export { sharedStems, stemsOf } from './words.ts';
