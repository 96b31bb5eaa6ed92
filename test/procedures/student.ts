import { scriptedModel } from '../../testing/index.ts';

/** A model that takes the moves it is given, and then says "Done.". */
export function student(options?) {
  const moves = [];
  const model = scriptedModel(() => moves.shift() ?? 'Done.', options);
  return {
    model,
    plan: (...given) => moves.push(...given),
    /** Runs one session, and gives what the model was sent and which calls ran. */
    async ask(bridle, input, { moves: given = [], client = bridle.operator, ...session } = {}) {
      moves.splice(0, Infinity, ...given);
      const before = model.requests.length;
      const { id, reply } = await client.sessions.create({ input, ...session, wait: true });
      const requests = model.requests.slice(before);
      const calls = (await bridle.data(id, 'agent.tool_called')).filter(({ builtIn }) => !builtIn);
      return { id, reply, requests, sent: JSON.stringify(requests), args: calls.map(({ args }) => args) };
    },
  };
}

export const calling = (name, ...each) => ({ calls: each.map((args) => ({ name, args })) });

export const shownIn = ({ requests }) =>
  requests[0].messages.flatMap(({ text = '' }) => text.split('\n')).filter((line) => /^(p\d )?"[^"]*": /.test(line));
