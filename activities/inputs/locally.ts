// The preprocessors that send nothing anywhere.

import { decodeText } from '../../channels/media/inspect.ts';
import { runJob } from '../../channels/media/jobs.ts';
import { isText } from '../../core/inputs/media-types.ts';
import type { StepOutcome } from '../../core/step.ts';
import { finish } from '../step.ts';
import { contentOf, processed, type Task, whileWanted } from './task.ts';

export async function readExif(task: Task): Promise<StepOutcome> {
  const { width, height } = task.file;
  const content = await contentOf(task);
  const exif = await whileWanted(task, (signal) => runJob('exif', { content }, signal));
  const fact = await processed(task, {
    model: 'exifr',
    confidence: null,
    pieces: [
      {
        text: Object.entries({ width, height, ...exif })
          .map(([name, value]) => `${name}: ${value}`)
          .join('\n'),
      },
    ],
    marks: exif.location ? [{ kind: 'LOCATION', value: exif.location }] : undefined,
  });
  return finish(task.step, () => fact);
}

export async function readText(task: Task): Promise<StepOutcome> {
  const { mediaType, extract = '' } = task.file;
  const { ocr, extract: schemas } = task.agent.inputs;
  const content = await contentOf(task);
  const read = isText(mediaType)
    ? { model: null, confidence: 1, pieces: [{ text: decodeText(content) }] }
    : await whileWanted(task, (signal) => runJob('text', { content, mediaType, ocr }, signal));
  const fact = await processed(task, { ...read, schema: schemas.get(extract)?.jsonSchema });
  return finish(task.step, () => fact);
}
