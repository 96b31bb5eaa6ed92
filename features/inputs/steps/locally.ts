// The preprocessors that send nothing anywhere.

import { finish } from '../../../activities/step.ts';
import type { StepOutcome } from '../../../core/step.ts';
import { isText } from '../../../resources/media-types.ts';
import { ocrOptions } from '../options.ts';
import { decodeText } from '../readers/inspect.ts';
import { runJob } from '../readers/jobs.ts';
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
  const { ocr = ocrOptions.parse({}), extractions: schemas } = task.agent;
  const content = await contentOf(task);
  const read = isText(mediaType)
    ? { model: null, confidence: 1, pieces: [{ text: decodeText(content) }] }
    : await whileWanted(task, (signal) => runJob('text', { content, mediaType, ocr }, signal));
  const fact = await processed(task, { ...read, schema: schemas.get(extract)?.jsonSchema });
  return finish(task.step, () => fact);
}
