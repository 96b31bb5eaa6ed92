import { z } from 'zod';
import { type Grounds, groundedCalculation } from '../../grounding/index.ts';
import { describeIssues, jsonSchemaOf } from '../../values/json.ts';
import { describeRequirement } from '../prompt/offer.ts';
import { resultPage } from '../prompt/text.ts';
import { toolsAtHand } from '../prompt/undeclared.ts';
import type { Call } from '../session/call.ts';
import type { AgentDescription } from '../session/manifest.ts';
import type { BuiltInAnswer, BuiltInTool, Consequences } from '../session/rulebook.ts';
import { manifestOf, type Session } from '../session/state.ts';
import { isPrivileged } from '../types/tool.ts';
import { newestFirst, sourcesOf } from './claims.ts';
import { escalate } from './escalation.ts';
import { changeSince, stageViolation } from './sequence.ts';

const hasOwnTools = ({ tools }: AgentDescription) => tools.some(({ stage }) => stage !== null);
export function builtIn<Input extends z.ZodObject>(
  name: string,
  description: string,
  schema: Input,
  answer: (session: Session, input: z.output<Input>, call: Call) => BuiltInAnswer | Consequences<BuiltInAnswer>,
  traits: Partial<Pick<BuiltInTool, 'suits' | 'isNeeded' | 'evidence'>> = {},
): BuiltInTool {
  return {
    offered: { name, description, inputSchema: jsonSchemaOf(schema) },
    suits: hasOwnTools,
    isNeeded: () => true,
    ...traits,
    *answer(session, input, call) {
      const parsed = schema.safeParse(input);
      if (!parsed.success) return no(describeIssues(parsed.error.issues));
      const answered = answer(session, parsed.data, call);
      return 'ok' in answered ? answered : yield* answered;
    },
  };
}

const yes = (text: string): BuiltInAnswer => ({ ok: true, text });
export const no = (text: string): BuiltInAnswer => ({ ok: false, text });

export const BUILT_IN_TOOLS: BuiltInTool[] = [
  builtIn(
    'read_result',
    'Only for a result that was cut off',
    z.object({ label: z.string(), offset: z.int() }),
    (session, { label, offset }) => {
      const text = session.evidence.get(label)?.text;
      if (text === undefined) return no(`Nothing has the label ${label}.`);
      return offset >= 0 && offset < text.length
        ? yes(resultPage(session, label, text, offset))
        : no(`${label} has only ${text.length} characters.`);
    },
    {
      suits: (agent, rulebook) =>
        agent.tools.length > 0 ||
        rulebook.builtIns.some((each) => each.evidence === 'tool_result' && each.suits(agent, rulebook)),
    },
  ),

  builtIn(
    'calculate',
    'Exact arithmetic, also on dates, times and units',
    z.object({ expression: z.string() }),
    (session, { expression }) => answerCalculation(session, expression),
    { evidence: 'calculation' },
  ),

  builtIn(
    'list_affordances',
    'List which tools you may call now, and what the others need first.',
    z.object({}),
    (session) => yes(JSON.stringify(affordancesOf(session))),
    // Tool descriptions state `requires` but not stages, so only an agent with stages needs this listed.
    {
      isNeeded: ({ tools, audience }) => audience.sequence.length > 0 || tools.some(({ stage }) => stage === 'verify'),
    },
  ),

  builtIn(
    'resolve_conflict',
    'Record which of two conflicting pieces of evidence you rely on, and why.',
    z.object({
      conflict: z.string(),
      chosen: z.string().describe('A label'),
      inference_notes: z.string().trim().min(1),
    }),
    function* (session, { conflict: conflictId, chosen, inference_notes: inferenceNotes }) {
      const conflict = session.conflicts.get(conflictId);
      if (!conflict?.open) return no(`There is no open conflict ${conflictId}.`);
      const labels = conflict.readings.map(({ label }) => label);
      if (!labels.includes(chosen)) return no(`chosen: expected ${labels.join(' or ')}.`);
      yield { type: 'agent.evidence_conflict_resolved', data: { conflictId, chosen, inferenceNotes } };
      return yes('Recorded. Mention the conflict in your reply if it bears on the answer.');
    },
    { suits: ({ tools }) => tools.some(({ statesFacts }) => statesFacts) },
  ),

  builtIn(
    'escalate',
    'Hand the conversation to a person, when you cannot or must not handle it. This ends your turn.',
    z.object({ reason: z.string().trim().min(1).describe('What the person needs to know') }),
    function* (session, { reason }) {
      yield* escalate(session, 'agent', reason);
      return yes('A person will take over.');
    },
    {
      suits: (agent) => hasOwnTools(agent) || agent.audience.fallbacks !== null,
      // An agent that serves staff seldom needs this, as it can say in its reply what it cannot do.
      isNeeded: ({ tools, audience }) =>
        audience.evidence !== 'session_context' || tools.some(({ statesFacts }) => statesFacts),
    },
  ),
];

const MAX_UNLOCKED_SHOWN = 20;

function affordancesOf(session: Session) {
  const manifest = manifestOf(session);
  return toolsAtHand(session).map((tool) => {
    const stage = stageViolation(session, manifest, tool);
    const requires = tool.requires.map((requirement) => {
      const calls = requirement.anyOf
        .flatMap((name) => session.succeeded.get(name) ?? [])
        .slice(-MAX_UNLOCKED_SHOWN)
        .filter((call) => !changeSince(session, tool, requirement, call));
      const metFor = calls.map(({ args }) =>
        Object.fromEntries(requirement.same.map(([own, theirs]) => [own, args[theirs]])),
      );
      return { needs: `an earlier successful call of ${describeRequirement(requirement, manifest.tools)}`, metFor };
    });
    return {
      tool: tool.alias,
      allowed: !stage && requires.every(({ metFor }) => metFor.length > 0),
      needsApproval: isPrivileged(tool.tier),
      stage: stage?.detail,
      requires: requires.length > 0 ? requires : undefined,
    };
  });
}

/** The answer of the `calculate` tool. */
export const answerCalculation = (session: Session, expression: string): BuiltInAnswer =>
  groundedCalculation(expression, operandSourcesOf(session));

/** What a model may take the figures of a calculation from. */
export function operandSourcesOf(session: Session): Grounds {
  const { evidence } = manifestOf(session).audience;
  const labels = newestFirst(session);
  const isSaid = (label: string) => {
    const item = session.evidence.get(label);
    return item?.kind === 'input' && (evidence === 'strict' || item.source === undefined);
  };
  const said = evidence === 'strict' ? [] : labels.filter(isSaid);
  return {
    records: [
      ...sourcesOf(
        session,
        labels.filter((label) => !isSaid(label)),
      ),
    ],
    hearsay: said.flatMap((label) => [...(session.evidence.get(label)?.shown ?? [])]),
    trustsHearsay: evidence === 'session_context',
    now: session.turn?.moment,
  };
}
