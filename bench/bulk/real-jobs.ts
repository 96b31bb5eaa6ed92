// Five small jobs for a real model, each with plain calls alone and with scripts. The changes made, or the answer, decide.
import { z } from 'zod';
import { type Model, tool } from '../../index.ts';
import { eventsOf, withHarness } from '../model/bridle.ts';
import { record, usageOf } from '../model/recorder.ts';
import { progress, type Row } from '../report.ts';

export const MAX_OUTPUT_TOKENS = 600;

interface Job {
  input: string;
  /** The tools of a fresh world. They add each change to `changes`. */
  tools(changes: string[]): ReturnType<typeof tool>[];
  changes: string[];
  /** A figure that the reply must give. */
  answer?: number;
}

const range = (length: number) => Array.from({ length }, (_, n) => n);
const byId = z.object({ id: z.string() });

const listing = (name: string, description: string, all: { id: string }[]) =>
  tool({ name, description, tier: 'read', input: z.object({}), run: () => all.map(({ id }) => id) });

const getting = (name: string, description: string, all: { id: string }[]) =>
  tool({
    ...{ name, description, tier: 'read', input: byId },
    run: ({ id }) => all.find((each) => each.id === id) ?? Promise.reject(new Error(`There is no ${id}`)),
  });

const changing = (name: string, description: string, changes: string[], input: z.ZodObject = byId) =>
  tool({
    ...{ name, description, tier: 'write', input, readBack: () => true },
    run: (args) => changes.push(Object.values(args).join(' ')) && 'Done',
  });

const tickets = range(20).map((n) => ({ id: `T-${310 + n}`, status: n % 3 === 1 ? 'solved' : 'open', replies: n % 5 }));
const parts = range(20).map((n) => ({ id: `P-${72 + n}`, stock: (n * 13) % 31, minimum: 6 + (n % 4) }));
const claims = range(20).map((n) => ({ id: `C-${905 + n}`, amount: 40 + ((n * 37) % 260), approved: n % 4 !== 0 }));
const rooms = range(20).map((n) => ({ id: `R-${101 + n}`, floor: 1 + (n % 3), occupied: n % 5 < 3 }));
const items = range(20).map((n) => ({ id: `SKU-${40 + n}`, price: 20 + n }));
const quotes = items.map(({ id, price }, n) => ({ id, price: price + (n % 6 === 2 ? 3 : 0) }));

const JOBS: Record<string, Job> = {
  'close solved tickets': {
    input: 'Close every ticket whose status is solved.',
    tools: (changes) => [
      listing('list_tickets', 'The ids of all tickets, as an array of strings', tickets),
      getting('get_ticket', 'One ticket: { id, status, replies }', tickets),
      changing('close_ticket', 'Close a ticket', changes),
    ],
    changes: tickets.filter(({ status }) => status === 'solved').map(({ id }) => id),
  },
  'reorder low stock': {
    input: 'Reorder each part whose stock is below its minimum.',
    tools: (changes) => [
      listing('list_parts', 'The ids of all parts', parts),
      getting('get_part', 'One part', parts),
      changing('reorder_part', 'Reorder a part', changes),
    ],
    changes: parts.filter(({ stock, minimum }) => stock < minimum).map(({ id }) => id),
  },
  'total approved claims': {
    input: 'What is the total amount of all approved claims?',
    tools: () => [
      listing('list_claims', 'The ids of all expense claims, as an array of strings', claims),
      getting('get_claim', 'One expense claim: { id, amount, approved }', claims),
    ],
    changes: [],
    answer: claims.reduce((sum, { amount, approved }) => sum + (approved ? amount : 0), 0),
  },
  'count free rooms': {
    input: 'How many rooms are not occupied?',
    tools: () => [listing('list_rooms', 'The ids of all rooms', rooms), getting('get_room', 'One room', rooms)],
    changes: [],
    answer: rooms.filter(({ occupied }) => !occupied).length,
  },
  'match prices': {
    input: "Check each item's price against the supplier's quote, and set it to the quote where they differ.",
    tools: (changes) => [
      listing('list_items', 'The ids of all items, as an array of strings', items),
      getting('get_item', 'One item: { id, price }', items),
      getting('get_quote', "The supplier's quote for an item: { id, price }", quotes),
      changing('set_price', "Set an item's price", changes, byId.extend({ price: z.number() })),
    ],
    changes: quotes.filter(({ price }, n) => price !== items[n]?.price).map(({ id, price }) => `${id} ${price}`),
  },
};

async function play(model: Model, job: Job, scripts: boolean) {
  const recorder = record(model);
  const changes: string[] = [];
  const config = { instructions: 'You do back-office work for our staff.', tools: job.tools(changes), scripts };
  return withHarness(recorder.model, config, async (harness) => {
    const { id, reply } = await harness.run(job.input);
    const events = await eventsOf(harness, id);
    const figures = reply?.text.replace(/(?<=\d),(?=\d{3})/g, '').match(/(?<![\w-])\d+(?:\.\d+)?/g) ?? [];
    const isAnswered = job.answer === undefined || figures.map(Number).includes(job.answer);
    return {
      isRight: isAnswered && changes.toSorted().join() === job.changes.toSorted().join(),
      wrongChanges: changes.filter((each) => !job.changes.includes(each)).length,
      usedScript: events.some(({ type }) => type === 'agent.script_ended'),
      exchanges: recorder.take(),
    };
  });
}

/** Each arm says whether the agent has scripts. */
export async function realJobs(model: Model, arms: boolean[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const scripts of arms) {
    const played = [];
    for (const [name, job] of Object.entries(JOBS)) {
      const outcome = await play(model, job, scripts);
      played.push(outcome);
      progress(
        `${name}, ${outcome.usedScript ? 'by a script' : 'by plain calls'}: ${outcome.isRight ? 'right' : 'wrong'}`,
      );
    }
    const { calls, tokens } = usageOf(played.flatMap(({ exchanges }) => exchanges));
    const wrong = played.reduce((sum, { wrongChanges }) => sum + wrongChanges, 0);
    rows.push({
      name: `Five jobs of 20 records, ${scripts ? 'with' : 'without'} scripts`,
      value: played.filter(({ isRight }) => isRight).length,
      unit: 'right',
      note: `${played.filter(({ usedScript }) => usedScript).length} by a script; ${wrong} wrong changes; ${calls} model calls; ${tokens} tokens`,
    });
  }
  return rows;
}
