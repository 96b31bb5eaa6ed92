/**
 * One provider mock for a file, on which each turn follows a script of its own.
 *
 *   const script = provider.script(call('look', { id }), 'Found it [e2].');
 *   await bridle.run(script.input);
 *   expect(script.results()).toEqual(['[e2] ok']);
 */
import { afterAll, expect } from 'vitest';
import { type Answer, type Judge, type ProviderRequest, startProvider } from './provider.ts';

type Call = NonNullable<Answer['calls']>[number];
type Reply = string | Call | Call[] | Answer;
export type Step = Reply | ((request: ProviderRequest) => Reply | Promise<Reply>);

export interface TurnScript {
  /** A message that holds this word selects the script. It is like no other word, so it recalls no memory. */
  input: string;
  requests: ProviderRequest[];
  /** The texts of one kind of entry in the latest request. */
  saw(kind: ProviderRequest['entries'][number]['kind']): string[];
  results(): string[];
}

export function call(name: string, args: string | object = {}): Call {
  return { name, arguments: args };
}

/** By default it cites the session's first message. */
export function propose(name: string, args: object, evidence = ['e1']): Call {
  return call(`propose_${name}`, { args, rationale: 'It is owed.', evidence });
}

function toAnswer(reply: Reply): Answer {
  if (typeof reply === 'string') return { text: reply };
  if (Array.isArray(reply)) return { calls: reply };
  return 'name' in reply ? { calls: [reply] } : reply;
}

/** Call it at the top level. The file fails if a request was one that a real provider refuses, or had no step. */
export async function useProvider(judge?: Judge) {
  const scripts = new Map<string, { steps: Step[]; requests: ProviderRequest[] }>();
  const provider = await startProvider(async (request) => {
    const words = request.entries.flatMap(({ kind, text }) => (kind === 'user' && text.match(/script\d+x/g)) || []);
    const script = scripts.get(words.at(-1) ?? '');
    const step = script?.steps[script.requests.push(request) - 1];
    if (step === undefined) throw new Error(`${words.at(-1)} has no step ${script?.requests.length}`);
    return toAnswer(typeof step === 'function' ? await step(request) : step);
  }, judge);
  afterAll(async () => {
    await provider.close();
    expect(provider.requests.flatMap(({ rejection }) => rejection ?? [])).toEqual([]);
  });

  return {
    ...provider,
    /** Takes one step for each request, retries included. */
    script(...steps: Step[]): TurnScript {
      const input = `script${scripts.size}x`;
      const requests: ProviderRequest[] = [];
      scripts.set(input, { steps, requests });
      const saw: TurnScript['saw'] = (wanted) =>
        requests.at(-1)?.entries.flatMap(({ kind, text }) => (kind === wanted ? [text] : [])) ?? [];
      return { input, requests, saw, results: () => saw('result') };
    },
  };
}
