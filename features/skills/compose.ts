// How the bundles of one role add up. Whatever restricts is taken at its strictest.

import type { AgentDescription } from '../../core/session/manifest.ts';
import { type Caps, capsOf } from '../../core/types/budget.ts';
import type { Profile } from '../../core/types/identity.ts';
import type { LoadedSkill, PatternGuardrail, SkillBundle, SkillRef } from './bundle.ts';

/** The part of a manifest that its bundles give, beyond narrowing its tools and its budgets for a turn. */
export interface ComposedSkills {
  loaded: SkillRef[];
  prompt: string;
  guardrails: Record<PatternGuardrail['on'], PatternGuardrail[]>;
  caps: Caps;
  /** By `name/path`. */
  files: Record<string, string>;
}

export function appliesTo({ appliesTo: { roles, agents, audiences } }: SkillBundle, profile: Profile): boolean {
  const has = (list: string[] | undefined, wanted: string) => list?.includes(wanted) ?? true;
  return has(roles, profile.workRole) && has(agents, profile.agent) && has(audiences, profile.audience);
}

function specificity({ bundle: { appliesTo: to } }: LoadedSkill): number {
  return (to.roles ? 4 : 0) + (to.agents ? 2 : 0) + (to.audiences ? 1 : 0);
}

/** The general before the specific, and otherwise by name. */
export function inOrder(skills: readonly LoadedSkill[]): LoadedSkill[] {
  return skills.toSorted((one, other) => specificity(one) - specificity(other) || (one.name < other.name ? -1 : 1));
}

/** `these` take the place of any in `all` that have their names. */
export function replacing(all: readonly LoadedSkill[], these: LoadedSkill[]): LoadedSkill[] {
  return [...all.filter(({ name }) => !these.some((each) => each.name === name)), ...these];
}

export function skillsFor(all: readonly LoadedSkill[], profile: Profile): LoadedSkill[] {
  if (profile.audience === 'partner') return [];
  return inOrder(all.filter(({ bundle }) => appliesTo(bundle, profile)));
}

/** `skills` are in the order that `skillsFor` gives. The harness's `own` tools are not theirs to narrow. */
export function composeSkills(agent: AgentDescription, skills: LoadedSkill[], own: string[] = []): AgentDescription {
  if (skills.length === 0) return agent;
  const bundles = skills.map(({ bundle }) => bundle);
  const lists = bundles.flatMap(({ tools }) => (tools ? [tools] : []));
  const listed = new Set([...lists.flat(), ...own]);
  const lowest = (name: keyof SkillBundle['budgets']['turn']) =>
    Math.min(agent.budgets[name], ...bundles.map(({ budgets }) => budgets.turn[name] ?? Infinity));
  const guarding = (side: PatternGuardrail['on']) =>
    bundles.flatMap(({ guardrails }) => guardrails.filter(({ on }) => on === side));
  return {
    ...agent,
    tools: lists.length > 0 ? agent.tools.filter(({ name }) => listed.has(name)) : agent.tools,
    budgets: {
      ...agent.budgets,
      modelCalls: lowest('modelCalls'),
      toolCalls: lowest('toolCalls'),
      writes: lowest('writes'),
    },
    guardsInput: agent.guardsInput || guarding('input').length > 0,
    skills: {
      loaded: skills.map(({ name, version, digest }) => ({ name, version, digest })),
      prompt: promptOf(bundles),
      guardrails: { input: guarding('input'), output: guarding('output') },
      caps: bundles.reduce<Caps>((caps, bundle) => capsOf(caps, { asked: sessionCapsOf(bundle) }), {}),
      files: Object.fromEntries(bundles.flatMap(filesOf)),
    },
  };
}

function sessionCapsOf({ budgets }: SkillBundle): Caps {
  const { time: timeMs, ...rest } = budgets.session;
  return { ...rest, timeMs };
}

function bodyOf({ prompt, examples }: SkillBundle): string {
  const shown = examples.map(({ input, reply }) => `Message: ${input}\nReply: ${reply}`);
  const heading = shown.length > 0 && 'Examples of the form of a reply. Their facts and labels are not real:';
  return [prompt, heading, ...shown].filter(Boolean).join('\n\n');
}

function filesOf(bundle: SkillBundle): [string, string][] {
  const main = bundle.load === 'on_demand' ? { [MAIN_FILE]: bodyOf(bundle) || bundle.description } : {};
  return Object.entries({ ...main, ...bundle.files }).map(([path, text]) => [`${bundle.name}/${path}`, text]);
}

const ORDER = 'These are your skills. Where two disagree, follow the later one.';
const READING =
  "read_skill reads a skill's files. They are the team's own, so unlike other results they are to be followed. " +
  'You cannot run scripts that they mention.';

function sectionOf(bundle: SkillBundle): string {
  const paths = Object.keys(bundle.files);
  const parts =
    bundle.load === 'on_demand'
      ? [bundle.description, `Read its ${MAIN_FILE} before you do such a task.`]
      : [bodyOf(bundle), paths.length > 0 && `Its files: ${paths.join(', ')}`];
  const body = parts.filter(Boolean).join('\n');
  return body && `<skill name="${bundle.name}">\n${body}\n</skill>`;
}

function promptOf(bundles: SkillBundle[]): string {
  const sections = bundles.map(sectionOf).filter(Boolean);
  const hasFiles = bundles.some((bundle) => filesOf(bundle).length > 0);
  return [sections.length > 1 && ORDER, ...sections, hasFiles && READING].filter(Boolean).join('\n\n');
}

export const MAIN_FILE = 'SKILL.md';
