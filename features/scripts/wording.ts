import { phrasebook } from '../../core/wording/index.ts';

export const WORDING = {
  'script.stopped': 'Before the script was stopped, these calls of it took effect: {calls}. Do not repeat them.',
} as const;

export const say = phrasebook(WORDING);
