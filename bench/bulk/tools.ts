// An agent with 300 real tools: what a call costs, and whether the model gets the tool that a request calls for.
// The model is scripted. It searches only if it lacks the right tool, so this measures the harness and not a model.
import { getEncoding } from 'js-tiktoken';
import { aliasOf } from '../../core/session/manifest.ts';
import { type Config, tool } from '../../index.ts';
import { createTestHarness } from '../../testing/index.ts';
import { percentile, progress, type Row } from '../report.ts';
import { loadSplit, type Request, type Split, TOOL_COUNT } from './tool-data.ts';
import { type Sent, startProvider } from './tool-provider.ts';

const TARGET = { share: 0.2, reached: 95 };
/** With every tool sent, calls hardly differ in size, so only one request in so many is run that way. */
const ALL_TOOLS_EVERY = 20;

/** What the model searches for, in order, until it has the tool. The second stands for a model that guesses its name. */
const queriesFor = ({ text, tool }: Request) => [
  text.slice(0, 2000),
  tool.replace(/(?<=[a-z])(?=[A-Z])|[\W_\d]+/g, ' ').toLowerCase(),
];

const has = ({ tools, messages }: Sent, alias: string) =>
  tools.some((each) => each.function.name === alias) ||
  messages.some(({ role, content }) => role === 'user' && content?.includes(`{"name":"${alias}",`));

interface Outcome {
  tool: string;
  /** How many searches it took to get the tool. Undefined if it was never got. */
  searches: number | undefined;
  /** Of the body of each request, the judge's apart. */
  tokens: number[];
}

/** Each request is a session. With an `opening`, it is that session's second message. */
async function play(agent: Config, requests: Request[], opening?: string): Promise<Outcome[]> {
  const encoding = getEncoding('o200k_base');
  let current: { request: Request; outcome: Outcome } | undefined;
  const provider = await startProvider((sent) => {
    if (!current) return 'Hello.';
    const { request, outcome } = current;
    const searches = outcome.tokens.push(encoding.encode(sent.body).length) - 1;
    if (has(sent, aliasOf({ name: request.tool, tier: 'read' }))) outcome.searches ??= searches;
    const query = outcome.searches === undefined && queriesFor(request)[searches];
    if (query) return { name: 'find_tools', args: { query } };
    // This ends the turn at once. A reply without a look-up would be sent back.
    return { name: 'escalate', args: { reason: 'Measured.' } };
  });
  const { baseUrl } = provider;
  const models: Config['models'] = {
    fetch: {
      provider: 'openai-compatible',
      model: 'mock',
      baseUrl,
      privacy: 'partial',
      contextWindow: 200_000,
      price: { input: 0, output: 0 },
    },
  };
  const harness = await createTestHarness({ ...agent, models, learn: false, followLeads: false });
  try {
    const outcomes: Outcome[] = [];
    for (const request of requests) {
      current = undefined;
      const opened = opening === undefined ? undefined : await harness.run(opening);
      current = { request, outcome: { tool: request.tool, searches: undefined, tokens: [] } };
      if (opened) await harness.clients.operator.sessions.send(opened.id, { input: request.text, wait: true });
      else await harness.run(request.text);
      if (current.outcome.tokens.length === 0) throw new Error(`No model was asked about "${request.text}"`);
      if (outcomes.push(current.outcome) % 100 === 0) progress(`${outcomes.length} of ${requests.length} requests`);
    }
    return outcomes;
  } finally {
    await harness.close();
    provider.close();
  }
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percentWithin = (outcomes: Outcome[], most: number) =>
  100 * mean(outcomes.map(({ searches }) => Number(searches !== undefined && searches <= most)));

export async function manyTools(split: Split = 'held-out'): Promise<Row[]> {
  const { tools: definitions, requests } = loadSplit(split);
  const tools = definitions.map(({ name, description, parameters }) =>
    tool({ name, description, tier: 'read', input: parameters, run: () => 'ok' }),
  );
  const agent = { instructions: 'You are a helpful assistant.', tools };
  const first = await play(agent, requests);
  const later = await play(agent, requests, 'Hello');
  const sample = requests.filter((_, index) => index % ALL_TOOLS_EVERY === 0);
  const off = await play({ ...agent, toolSearch: false }, sample);

  const [sent, sentAll] = [first.flatMap(({ tokens }) => tokens), off.flatMap(({ tokens }) => tokens)];
  const share = mean(sent) / mean(sentAll);
  const reached = percentWithin(first, 1);
  const names = [...new Set(requests.map(({ tool }) => tool))];
  const byTool = names.map((name) =>
    percentWithin(
      first.filter(({ tool }) => tool === name),
      1,
    ),
  );
  const row = (name: string, value: number, unit: string, more: Partial<Row> = {}): Row => ({
    name: `${TOOL_COUNT} tools: ${name}`,
    value,
    unit,
    ...more,
  });
  return [
    row('a call, all sent', mean(sentAll), 'tokens', {
      note: `o200k_base, of the whole body; ${sample.length} requests`,
    }),
    row('a call, with search', mean(sent), 'tokens', { note: `95th percentile ${percentile(sent, 0.95)}` }),
    row('share of the tokens', share, 'of all', { target: TARGET.share, ok: share <= TARGET.share }),
    row('right tool offered', percentWithin(first, 0), '%', {
      note: `${requests.length} ${split} requests for ${names.length} tools, from BFCL live (Apache 2.0)`,
    }),
    row('offered or found', reached, '%', {
      target: TARGET.reached,
      ok: reached >= TARGET.reached,
      note: "one search, for the person's own words",
    }),
    row('the same, each tool counting once', mean(byTool), '%'),
    row('offered or found, at best', percentWithin(first, 2), '%', {
      note: "a second search, for the words of the right tool's name",
    }),
    row('in a second turn, offered', percentWithin(later, 0), '%'),
    row('in a second turn, offered or found', percentWithin(later, 1), '%', { note: "for the person's own words" }),
  ];
}
