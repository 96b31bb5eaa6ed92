import { paginate, type SentRequest } from '../../client/index.ts';
import { CliError } from '../failure.ts';
import type { Remote } from '../program.ts';
import { bold, dim, indented, lines, paragraphs, type Text } from '../text.ts';

export async function sent({ output, connection }: Remote, id: string, options: { seq?: number }): Promise<void> {
  const { sessions } = connection.as('auditor');
  let { seq } = options;
  if (seq === undefined) {
    for await (const event of paginate((cursor) => sessions.events(id, { cursor, limit: 1000 }))) {
      if (event.type === 'agent.model_requested') seq = event.seq;
    }
  }
  if (seq === undefined) throw new CliError('not_found', 'This session has not called a model.');
  const request = await sessions.modelRequest(id, seq);
  output.result(request, sentView(request));
}

function sentView({ seq, provider, model, bypass, exact, system, tools, messages }: SentRequest): Text {
  const heading = `Event ${seq}, to ${provider}/${model}: ${bypass ? `not masked (${bypass})` : 'masked'}`;
  if (!exact)
    return paragraphs(
      heading,
      'It cannot be rebuilt exactly: the release that sent it rendered other text than this one does.',
    );
  const section = (title: string, text: string) => lines(bold(title), indented(text));
  return paragraphs(
    heading,
    section('Instructions', system),
    ...tools.map(({ name, description, inputSchema }) => [
      section(`Tool ${name}`, description),
      '\n',
      indented(dim(JSON.stringify(inputSchema))),
    ]),
    ...messages.map((message) => {
      if (message.role !== 'assistant')
        return section(message.role === 'user' ? 'User' : `Result of ${message.name}`, message.text);
      const parts = message.parts.map((part) =>
        part.type === 'text'
          ? part.text
          : part.type === 'call'
            ? `${part.name} ${part.arguments}`
            : '(its own reasoning)',
      );
      return section('Assistant', parts.join('\n'));
    }),
  );
}
