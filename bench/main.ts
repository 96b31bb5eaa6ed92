import { constants } from 'node:os';
import { Command } from 'commander';
import { BULK_PARTS, bulk } from './bulk/benchmark.ts';
import { chaos } from './chaos/benchmark.ts';
import { outage } from './chaos/outage.ts';
import { consoleBenchmark } from './console/benchmark.ts';
import { documents } from './documents.ts';
import { flywheel } from './flywheel/benchmark.ts';
import { INTERFACE_PARTS, interfaces } from './interfaces/benchmark.ts';
import { MODEL_PARTS, modelBenchmark } from './model/benchmark.ts';
import { overhead } from './overhead/benchmark.ts';
import { SYSTEM_NAMES } from './overhead/systems.ts';
import { PRIVACY_PARTS, privacy } from './privacy/benchmark.ts';
import { RECALL_PARTS, RERANKER, recall } from './recall/benchmark.ts';
import { replay } from './replay/benchmark.ts';
import { replies } from './replies/benchmark.ts';
import { printRows } from './report.ts';
import { retail } from './retail/benchmark.ts';
import { SCALE_PARTS, scale } from './scale/benchmark.ts';

// Exiting, unlike dying of the signal, runs the handlers that remove scratch folders.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.once(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Loaded by name, so that its folder can be removed with the feature that it measures. */
const ofFeature = async (feature: string, name: string, options: object) =>
  (await import(`./${feature}/benchmark.ts`))[name](options);

const program = new Command('npm run -s bench --').option('--json', 'print only a JSON array of rows');

program
  .command('overhead')
  .description("time Bridle beside Temporal's agent integrations, LangGraph, DBOS and a bare Temporal loop")
  .option('--only <systems>', `which to run, of ${SYSTEM_NAMES.join(', ')}`, (list) => list.split(','))
  .option('--measure <parts>', 'which to take, of speed, growth (to round 1,000), stored', (list) => list.split(','))
  .option('--quick', 'one repeat, for tuning; of speed alone, unless --measure says otherwise')
  .option('--embedded', 'run Bridle on embedded PGlite')
  .option('--cold', 'let each system go cold while it waits for its turn')
  .action(async (options) => printRows(await overhead(options), program.opts()));

program
  .command('chaos')
  .description(
    'run sessions while servers are killed and paused, and judge them by a ledger; exits with 1 on a violation',
  )
  .option('--seed <n>', 'decides the sessions and the faults', Number, 1)
  .option('--sessions <n>', 'default 1,000; every 200 bring a round of faults', Number)
  .option('--quick', '100 sessions and two workers, with each kind of fault once')
  .option('--keep <folder>', "save the run's record and the processes' logs there")
  .option('--outage <minutes>', 'in place of those faults, the provider is down for that long', Number)
  .action(async (options) => {
    const rows = await (options.outage ? outage(options.outage, options.sessions) : chaos(options));
    printRows(rows, program.opts());
    if (rows.some(({ ok }) => ok === false)) process.exitCode = 1;
  });

program
  .command('scale')
  .description('load 2 API and 3 worker processes with parked sessions, active ones, a flood and an overload')
  .option('--only <parts>', 'which parts to run', (list) => list.split(','), SCALE_PARTS)
  .option('--quick', 'small sizes, for tuning')
  .action(async (options) => printRows(await scale(options), program.opts()));

program
  .command('bulk')
  .description('run one job as a script and as plain calls, up to 10,000 calls and under kill -9; and offer 300 tools')
  .option('--only <parts>', 'which parts to run', (list) => list.split(','), BULK_PARTS)
  .option('--seed <n>', 'decides when the worker is killed', Number, 1)
  .option(
    '--model <name>',
    "for five small jobs: a model's name at --model-url, or else anthropic/…, openai/… or gemini/…",
  )
  .option('--model-url <url>', 'an OpenAI-compatible endpoint, whose key is BRIDLE_MODEL_API_KEY')
  .action(async (options) => printRows(await bulk(options), program.opts()));

program
  .command('replay')
  .description('time full replays beside the live sessions, and their time and memory up to 1,000 rounds')
  .option('--quick', 'one repeat, for tuning')
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await replay(options), program.opts()));

program
  .command('interfaces')
  .description(
    'time the CLI, start-up, lists, streams, approvals, import and export, at a usual size and ten times that',
  )
  .option('--only <parts>', 'which parts to run', (list) => list.split(','), INTERFACE_PARTS)
  .option('--quick', 'one repeat at a hundredth of each size, for tuning')
  .action(async (options) => printRows(await interfaces(options), program.opts()));

program
  .command('proxy')
  .description("time what the Model Proxy and the Tool Bridge add to a guest's direct call, from 1 kB to 1 MB")
  .option('--quick', 'one repeat, for tuning')
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await ofFeature('guests', 'proxy', options), program.opts()));

program
  .command('documents')
  .description('time search over 100,000 documents')
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await documents(options), program.opts()));

program
  .command('console')
  .description('open and scroll a queue of 10,000 items and a session of 10,000 events in Chromium')
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await consoleBenchmark(options), program.opts()));

program
  .command('voice')
  .description('time first audio, the full reply and barge-in on calls, with services of fixed latency')
  .option(
    '--no-checks',
    "with no judge, so that each sentence is spoken as it is written; this gives the harness's share",
  )
  .option('--embedded', 'on embedded PGlite')
  .action(async (options) => printRows(await ofFeature('telephony', 'voice', options), program.opts()));

program
  .command('retail')
  .description("run tau2-bench's retail tasks under the shop's policy, and then calls that break it")
  .requiredOption('--data <dir>', 'a folder whose retail/ has db.json, policy.md and tasks.json')
  .option('--only <tasks>', 'which task ids to run', (list) => list.split(','))
  .action(async (options) => printRows(await retail(options), program.opts()));

program
  .command('recall')
  .description('measure recall on LoCoMo and Advising beside BM25, and its speed beside full-text search')
  .requiredOption('--data <folder>', 'the data sets, as docs/guides/memory.md lays them out')
  .option('--only <parts>', 'which parts to run', (list) => list.split(','), RECALL_PARTS)
  .option('--reranker <model>', "the cross-encoder's name on the Hub, or its folder", RERANKER)
  .action(async (options) => printRows(await recall(options), program.opts()));

program
  .command('flywheel')
  .description('teach an agent, and then ask a real model new questions: bare, with pasted examples, and in Bridle')
  .requiredOption('--data <dir>', 'a folder with geoquery/ and retail/')
  .requiredOption('--model <name>', "a model's name at --model-url, or else anthropic/…, openai/… or gemini/…")
  .option('--model-url <url>', 'an OpenAI-compatible endpoint, whose key is BRIDLE_MODEL_API_KEY')
  .option('--workloads <names>', 'of geoquery, retail; by default both', (list) => list.split(','))
  .option('--arms <names>', 'of bare, pasted, bridle, misled; by default all', (list) => list.split(','))
  .option('--taught <counts>', 'where to measure Bridle on GeoQuery; default 0,50,200,525', (list) =>
    list.split(',').map(Number),
  )
  .option('--split <name>', "which of GeoQuery's questions to ask; default dev")
  .option('--questions <n>', 'ask only the first so many of a fixed shuffle', Number)
  .option('--answers <file>', "keep the model's answers there, so that a run can be resumed")
  .option('--trace <dir>', "save each question's last request, answer and verdict there")
  .action(async (options) => printRows(await flywheel(options), program.opts()));

program
  .command('model')
  .description('play the same tasks with a real model in a bare tool loop and in Bridle')
  .requiredOption('--model <name>', "a model's name at --model-url, or else anthropic/…, openai/… or gemini/…")
  .option('--model-url <url>', 'an OpenAI-compatible endpoint, whose key is BRIDLE_MODEL_API_KEY')
  .option('--parts <parts>', `of ${MODEL_PARTS.join(', ')}; by default all, but sql only with --data`, (list) =>
    list.split(','),
  )
  .option('--set <set>', 'which tasks to play: tuning, held-out or all', 'all')
  .option('--only <tasks>', 'which task ids to play; other parts then run only if --parts names them', (list) =>
    list.split(','),
  )
  .option('--arm <arm>', 'only bare, or only bridle')
  .option('--trace <dir>', "save each task's last request, answer and verdict there")
  .option('--data <dir>', 'for sql: a folder whose defog/ has questions.jsonl and a .sql script for each database')
  .option('--databases <names>', 'for sql; default restaurants,geography', (list) => list.split(','))
  .option('--questions <n>', 'for sql: how many of each database; default 5', Number)
  .action(async (options) => printRows(await modelBenchmark(options), program.opts()));

program
  .command('replies')
  .description("have a real model judge GPT-4o's recorded replies, false forms of them, and small talk")
  .requiredOption('--data <dir>', 'a folder whose airline/ has conversations.jsonl and policy.md')
  .requiredOption(
    '--model <name>',
    "the judge: a model's name at --model-url, or else anthropic/…, openai/… or gemini/…",
  )
  .option('--model-url <url>', 'an OpenAI-compatible endpoint, whose key is BRIDLE_MODEL_API_KEY')
  .option('--every <n>', 'play only every nth conversation', Number, 1)
  .option('--trace <file>', 'add each case, with what the judge answered, to this JSON Lines file')
  .action(async (options) => printRows(await replies(options), program.opts()));

program
  .command('privacy')
  .description('measure what is masked in labelled sentences, beside Presidio, and how fast')
  .requiredOption(
    '--data <dir>',
    'a folder whose pii/ has sentences.jsonl, and whose names/ has a file for each language',
  )
  .option('--only <parts>', 'which parts to run', (list) => list.split(','), PRIVACY_PARTS)
  .option('--ner <model>', 'an ONNX model, by Hub name or folder, in place of the default one')
  .option('--python <path>', 'a Python that has presidio-analyzer and en_core_web_lg, in place of a new one')
  .option('--even-lines', 'leave out the held-out lines, while changing a detector')
  .option('--sample <n>', 'score only the first n sentences of each language', Number)
  .action(async (options) => printRows(await privacy(options), program.opts()));

try {
  await program.parseAsync();
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
