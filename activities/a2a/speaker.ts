import type { ToolContext } from '../../core/tool.ts';
import type { Step } from '../step.ts';

/** What the harness's own tools for talking with agents get, beyond any tool's context. */
export interface Speaker {
  step: Step;
  callId: string;
  /** An earlier attempt at this call may have run. */
  again: boolean;
}

export const SPEAKER = Symbol('speaker');

export const speakerOf = (context: ToolContext) => (context as ToolContext & { [SPEAKER]: Speaker })[SPEAKER];
