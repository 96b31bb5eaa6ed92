import { type Step, whenDue } from '../../../activities/step.ts';
import type { StepOutcome } from '../../../core/step.ts';
import type { Preprocessor } from '../../../core/types/attachments.ts';
import { readExif, readText } from './locally.ts';
import { describeImage, extractFields, transcribe } from './remotely.ts';
import { type Task, taskOf, unreadable } from './task.ts';

const PREPROCESSORS: Record<Preprocessor, (task: Task) => Promise<StepOutcome>> = {
  exif: readExif,
  text: readText,
  vision: describeImage,
  extraction: extractFields,
  transcription: transcribe,
};

/** Runs one preprocessor on one file. Whatever comes of it, the turn goes on, and the agent is told. */
export function preprocess(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => taskOf(step, session),
    (task) => PREPROCESSORS[task.preprocessor](task).catch((error) => unreadable(task, error)),
  );
}
