import type { A2aFailure, Content, Heard } from '../schema.ts';

/** Where a message that we sent stands with its receiver. */
export type Progress = { contextId: string; taskId?: string } & (
  | { state: 'working' | 'awaiting_approval' }
  | { state: 'answered' | 'needs_input'; reply: Heard }
  | { state: 'ended'; code: A2aFailure; detail: string }
);

export interface Sent {
  messageId: string;
  contextId: string;
  taskId: string;
}

/** The way to one other agent. Each method throws only `ExchangeFailure`s for what went wrong on that way. */
export interface Link {
  /** `again` says that an earlier attempt may have delivered it. */
  send(message: Content & Partial<Sent> & { messageId: string }, again: boolean): Promise<Progress>;
  look(sent: Sent): Promise<Progress>;
  cancel(sent: Sent): Promise<void>;
}
