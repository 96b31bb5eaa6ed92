import { phrasebook } from '../../core/wording/index.ts';
export const WORDING = {
  guestSilent: '(No reply.)',
} as const;

export const say = phrasebook(WORDING);
