// The demo tenant: Fernhollow Produce, an invented distributor. It uses only what the package exports to its users.
import { type AgentConfig, type Config, defineConfig, type EmbeddedDatabase } from '../index.ts';
import { scriptedModel } from '../testing/index.ts';
import { creditTool } from './produce/credits.ts';
import { recordTools } from './produce/records.ts';
import { reportTools } from './produce/reports.ts';
import { investigate } from './produce/script.ts';

export { CREDIT_TOOL, type Credit, creditsFor, dollars } from './produce/credits.ts';
export { openProduceDatabase } from './produce/database.ts';
export { type Incident, recordIncident } from './produce/incident.ts';

const INSTRUCTIONS = `You look into customer complaints for Fernhollow Produce, a wholesale distributor.
Read the complaint, the order, the delivery and the lot before you conclude anything. For a question about many orders,
run a report. Keep your answers short.

A credit is due if we delivered fewer cases than we billed, if the load went over the product's temperature limit, or
if the lot was flagged at inspection. It is the affected cases at the billed price, once for each complaint. When one
is due, say what you found and propose it without asking first.`;

const estimateTokens = (text: string) => Math.ceil(text.length / 4);

/** Without `models`, a script plays the model's part. */
export function produceConfig(database: EmbeddedDatabase, models: AgentConfig['models']): Config {
  return defineConfig({
    // Named, so that its sessions and memories stay apart from those of a default agent in the same home.
    agents: {
      produce: {
        instructions: INSTRUCTIONS,
        models: models ?? { fetch: scriptedModel(investigate, { countTokens: estimateTokens }) },
        tools: [...recordTools(database), ...reportTools(database), creditTool(database)],
      },
    },
    limits: { modelCallsPerTurn: 25 },
  });
}
