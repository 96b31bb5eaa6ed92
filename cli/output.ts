import { Console } from 'node:console';
import { dim, escapeUnprintable, render, type Text } from './text.ts';

export interface Output {
  json: boolean;
  /** What the command has to show, on stdout: `data` on one line with `--json`, else `text`. */
  result(data: unknown, text: Text): void;
  /** Running commentary, with no line feed added. It is on stdout, or on stderr with `--json`. */
  narrate(text: Text): void;
  /** One line on stderr. */
  progress(message: Text): void;
}

export function write(stream: NodeJS.WriteStream, text: Text): void {
  stream.write(render(text, stream));
}

export function createOutput(json: boolean): Output {
  const { stdout, stderr } = process;
  // A config file and its tools run in this process, and what they log is not JSON.
  if (json) globalThis.console = new Console(stderr);
  return {
    json,
    result(data, text) {
      if (json) stdout.write(`${escapeUnprintable(JSON.stringify(data))}\n`);
      else if (text) write(stdout, [text, '\n']);
    },
    narrate: (text) => write(json ? stderr : stdout, text),
    progress: (message) => write(stderr, [dim(message), '\n']),
  };
}
