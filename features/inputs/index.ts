// Uploads, and the reading of images, documents and recordings before a turn acts.
import { finish } from '../../activities/step.ts';
import { ofType } from '../../core/events/index.ts';
import { turnOf } from '../../core/session/state.ts';
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import { rules } from './rules.ts';
import { dueReading } from './state.ts';

export type {} from './events.ts';
export type {} from './options.ts';

export const inputs: Feature = {
  name: 'inputs',
  rules,
  options,
  adjustAgent: (agent, { inputs: { ocr, extract } }) => ({ ...agent, ocr, extractions: extract }),

  steps: {
    preprocess: {
      run: async (step) => (await import('./steps/preprocess.ts')).preprocess(step),
      mayCrash: true,
      /** What was read the first time stands, and costs nothing. */
      inSandbox(step, session, recorded) {
        const { number, preprocessor } = dueReading(session);
        const read = ofType(recorded, 'agent.input_processed').find(
          ({ data }) => data.number === number && data.preprocessor === preprocessor,
        );
        const unpaid = { turnId: turnOf(session).id, usage: undefined, costUsd: undefined, charged: undefined };
        return read && finish(step, () => ({ type: 'agent.input_processed', data: { ...read.data, ...unpaid } }));
      },
    },
  },

  async serve(services) {
    const { artifactRoutes } = await import('./routes.ts');
    return { extendApp: (app) => artifactRoutes(app, services) };
  },
};
