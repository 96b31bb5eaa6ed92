import { phrasebook } from '../../core/wording/index.ts';
export const WORDING = {
  'fork.elsewhere':
    'This conversation was taken back to an earlier point, but these calls had been made meanwhile, and were not undone:\n{calls}',
  'fork.done': '- {tool} with {args}: done.',
  'fork.inDoubt': '- {tool} with {args}: it may or may not have taken effect.',
  'fork.dropped':
    'Your call of {tool} with {args} has not been carried out, and this conversation no longer waits for it.',
  'fork.recalled': '(This had already been done, so it was not done again. That is its result.)',
} as const;

export const say = phrasebook(WORDING);
