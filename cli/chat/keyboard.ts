import { clearScreenDown, createInterface, cursorTo, moveCursor } from 'node:readline';
import { onSignals } from '../signals.ts';
import { render } from '../text.ts';
import { PROMPT } from '../views/transcript.ts';

export interface Keyboard {
  /** A person is typing, as opposed to a pipe. */
  interactive: boolean;
  /** The next line, null at the end of the input, or undefined if `interruption` resolves first. */
  read(interruption: Promise<void>): Promise<string | null | undefined>;
  close(): void;
}

/** Lines that arrive while nobody reads are kept in order. */
export function openKeyboard(json: boolean, onCtrlC: () => void): Keyboard {
  const { stdin, stdout } = process;
  const interactive = Boolean(stdin.isTTY && stdout.isTTY) && !json;
  const readline = createInterface({ input: stdin, output: interactive ? stdout : undefined, prompt: '' });
  const lines = readline[Symbol.asyncIterator]();
  let upcoming: ReturnType<typeof lines.next> | undefined;
  let closed = false;
  readline.on('close', () => {
    closed = true;
  });
  readline.on('SIGINT', onCtrlC);
  onSignals(['SIGINT'], onCtrlC);

  /** What has been typed so far comes back with the next prompt. */
  function erasePrompt(): void {
    moveCursor(stdout, 0, -readline.getCursorPos().rows);
    cursorTo(stdout, 0);
    clearScreenDown(stdout);
  }

  return {
    interactive,
    async read(interruption) {
      const prompted = interactive && !closed;
      if (prompted) {
        readline.setPrompt(render(PROMPT, stdout));
        readline.prompt(true);
      }
      upcoming ??= lines.next();
      const next = await Promise.race([upcoming, interruption]);
      if (prompted) erasePrompt();
      readline.setPrompt('');
      if (!next) return undefined;
      upcoming = undefined;
      return next.done ? null : next.value;
    },
    close: () => readline.close(),
  };
}
