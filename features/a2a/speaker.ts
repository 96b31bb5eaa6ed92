import type { Step } from '../../activities/step.ts';
import type { ToolContext } from '../../core/types/tool.ts';

/** What the harness's own tools for talking with agents get, beyond any tool's context. */
export interface Speaker {
  step: Step;
  callId: string;
  /** An earlier attempt at this call may have run. */
  again: boolean;
}

export const SPEAKER = Symbol('speaker');

export const speakerOf = (context: ToolContext) => (context as ToolContext & { [SPEAKER]: Speaker })[SPEAKER];
