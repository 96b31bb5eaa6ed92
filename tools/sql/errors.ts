import type { Lesson } from '../../core/lessons.ts';

/** Something that the model can mend or must accept. It has no `code` or `cause`, so it never passes for a fault. */
export class StatementError extends Error {
  override readonly name = 'StatementError';
  readonly lessons: Lesson[];

  constructor(message: string, lessons: Lesson[] = []) {
    super(message);
    this.lessons = lessons;
  }
}

export function refuse(reason: string): never {
  throw new StatementError(`Refused: ${reason}`);
}
