import type { Lesson } from '../../core/types/lessons.ts';
import { ToolRefusal } from '../../core/types/tool.ts';

/** Something that the model can mend or must accept. Its transaction is rolled back. */
export class StatementError extends ToolRefusal {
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
