// The demo tenant: Fernhollow Produce, an invented distributor. It uses only what the package exports to its users.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type AgentConfig, type Config, defineConfig, type EmbeddedDatabase } from '../index.ts';
import { scriptedModel } from '../testing/index.ts';
import { complaintTool } from './produce/complaints.ts';
import { creditTool } from './produce/credits.ts';
import { recordTools } from './produce/records.ts';
import { reportTools } from './produce/reports.ts';
import { investigate } from './produce/script.ts';

export { CREDIT_TOOL, type Credit, creditsFor, dollars } from './produce/credits.ts';
export { openProduceDatabase } from './produce/database.ts';
export { type Incident, recordIncident } from './produce/incident.ts';

const INSTRUCTIONS = `You look into customer complaints for Fernhollow Produce, a wholesale distributor.
Keep your answers short. When a complaint has a credit due, propose it without asking first.`;

const SKILLS = join(dirname(createRequire(import.meta.url).resolve('bridle-harness/package.json')), 'seeds/skills');

const estimateTokens = (text: string) => Math.ceil(text.length / 4);

/** Without `models`, a script plays the model's part. */
export function produceConfig(database: EmbeddedDatabase, models: AgentConfig['models']): Config {
  return defineConfig({
    // Named, so that its sessions and memories stay apart from those of a default agent in the same home.
    agents: {
      produce: {
        instructions: INSTRUCTIONS,
        models: models ?? { fetch: scriptedModel(investigate, { countTokens: estimateTokens }) },
        tools: [complaintTool(database), ...recordTools(database), ...reportTools(database), creditTool(database)],
      },
    },
    // A bundle is evaluated before it loads, so a live model is paid to try only the one that the showing uses.
    skills: models ? join(SKILLS, 'operator-base') : SKILLS,
    limits: { modelCallsPerTurn: 25 },
  });
}
