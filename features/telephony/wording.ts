import { phrasebook } from '../../core/wording/index.ts';
export const WORDING = {
  bySms: 'This conversation is by SMS. Reply in short plain text. Nothing proves who is writing.',
  byVoice:
    'This is a live call. Their words are transcribed, and may be misheard. Your replies are spoken, so use short plain sentences, with no lists or markup.',
  interrupted: 'The caller interrupted your last reply. {whole}{part}. They heard nothing after that.',
  heard: 'They heard {text}',
  heardNothing: 'They heard no whole sentence',
  heardStart: ', and only the start of {text}',
} as const;

export const say = phrasebook(WORDING);
