import { ApiError } from '../../client/index.ts';
import { type Conversation, openConversation } from '../chat/conversation.ts';
import { openKeyboard } from '../chat/keyboard.ts';
import { explain } from '../connection.ts';
import { CliError, EXIT, type ExitCode, reportFailure } from '../failure.ts';
import type { Remote } from '../program.ts';
import { cyan, dim, indented } from '../text.ts';
import { exitCodeOf, type SessionOptions } from '../turn.ts';
import { columns, command } from '../views/layout.ts';

const HELP = [
  ['/approve [id] [reason]', 'approve the proposal that is waiting'],
  ['/reject [id] [reason]', 'reject it; the agent is told the reason'],
  ['/confirm [id], /decline [id]', 'answer as the customer'],
  ['/stop', 'stop the turn, as Ctrl-C does'],
  ['/exit', 'leave, as Ctrl-D does; the session stays open'],
].map(([words, purpose]) => [cyan(words), dim(purpose)]);

export async function chat(remote: Remote, { session: id, ...identity }: SessionOptions): Promise<ExitCode> {
  const { output, connection } = remote;
  const { sessions } = connection.as('operator');
  let session = await (id ? sessions.get(id) : sessions.create(identity));
  if (session.closeReason === 'requested') {
    throw new CliError('session_closed', `Session ${session.id} is closed; leave out --session to start another.`);
  }
  const complain = (error: unknown) => reportFailure(output, explain(connection, error));
  const forgive = (error: unknown) =>
    error instanceof ApiError || error instanceof CliError ? complain(error) : Promise.reject(error);
  const sayHowToResume = () => output.progress(['To go on: ', command(`chat --session ${conversation.sessionId()}`)]);

  const keyboard = openKeyboard(output.json, () => {
    if (conversation.canStop()) return conversation.stopTurn().catch(complain);
    output.narrate('\n');
    sayHowToResume();
    process.exit(EXIT.interrupted);
  });
  const conversation = openConversation(remote, session.id, keyboard.interactive);
  const help = keyboard.interactive && ' /help lists commands.';
  output.progress([`Session ${session.id} with agent ${session.currentAgent}.`, help, '\n']);

  try {
    for (;;) {
      session = await conversation.catchUp();
      if (session.closeReason === 'requested') break;
      const line = await keyboard.read(conversation.stirred());
      if (line === null || /^\s*\/(exit|quit)\s*$/.test(line ?? '')) break;
      if (line === undefined) await conversation.showNext();
      // A person can try again. A script must not go on as if its line had been taken.
      else if (keyboard.interactive) await obey(remote, conversation, line).catch(forgive);
      else await obey(remote, conversation, line);
    }
  } finally {
    keyboard.close();
    conversation.close();
    if (session.closeReason !== 'requested') sayHowToResume();
  }
  return keyboard.interactive ? EXIT.ok : exitCodeOf(session);
}

async function obey({ output }: Remote, conversation: Conversation, line: string): Promise<unknown> {
  const [first = '', ...words] = line.trim().split(/\s+/);
  if (!first) return;
  // A line that starts with a path such as /var/log is a message, not a command.
  if (!/^\/[a-z]+$/.test(first)) return conversation.say(line);
  if (first === '/approve') return conversation.decide('approve', words);
  if (first === '/reject') return conversation.decide('reject', words);
  if (first === '/confirm') return conversation.confirm('confirm', words);
  if (first === '/decline') return conversation.confirm('decline', words);
  if (first === '/stop') return conversation.stopTurn();
  if (first === '/help') return output.narrate([indented(columns(HELP)), '\n']);
  throw new CliError('usage', `There is no command ${first}; /help lists them.`);
}
