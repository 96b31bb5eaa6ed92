import { BridleError } from './errors.ts';
import { messageOf } from './text.ts';

const PEER = '@huggingface/transformers';

/** The optional peer that runs local models, typed by the caller. `setting` is the one that asked for it. */
export function importTransformers<Module>(setting: string): Promise<Module> {
  return import(PEER).catch((error) => {
    throw new BridleError('setup_failed', `${setting} needs \`npm install ${PEER}\`: ${messageOf(error)}`);
  });
}
