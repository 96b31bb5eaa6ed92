import { text as readText } from 'node:stream/consumers';
import { CliError } from './failure.ts';

/** A message as the command line gives it, where `-` stands for stdin. */
export async function readMessage(given: string): Promise<string> {
  const input = given === '-' ? (await readText(process.stdin)).trimEnd() : given;
  if (!input.trim()) throw new CliError('usage', 'The message is empty; give it as an argument, or on stdin with -.');
  return input;
}
