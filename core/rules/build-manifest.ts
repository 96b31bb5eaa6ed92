import { digestOf } from '../../values/digest.ts';
import { cleanText } from '../../values/text.ts';
import { tokensIn } from '../prompt/compaction.ts';
import { offer } from '../prompt/offer.ts';
import { MASKING_NOTE, systemPrompt } from '../prompt/text.ts';
import type { AgentDescription, Manifest } from '../session/manifest.ts';
import { aliasOf } from '../session/manifest.ts';
import type { Rulebook } from '../session/rulebook.ts';
import { driverOf, overlayOf } from '../session/rulebook.ts';

/** `idle` names tools of the harness's own that have nothing to give this agent just now. */
export function buildManifest(rulebook: Rulebook, agent: AgentDescription, idle: string[] = []): Manifest {
  const tools = agent.tools.map((spec) => ({ ...spec, alias: aliasOf(spec) }));
  const instructions = cleanText(agent.instructions);
  const system = systemPrompt({ ...agent, instructions }, overlayOf(rulebook, agent));
  const builtIns = rulebook.builtIns.filter(
    ({ offered, suits }) => suits(agent, rulebook) && !tools.some(({ alias }) => alias === offered.name),
  );
  const all = [...tools.map((tool) => offer(tool, tools, agent.audience)), ...builtIns.map(({ offered }) => offered)];
  const spare = [...idle, ...builtIns.filter(({ isNeeded }) => !isNeeded(agent)).map(({ offered }) => offered.name)];
  // An external loop can call only what is listed for it.
  const listsAll = driverOf(rulebook, agent).loop !== undefined;
  const isAskedFor = (name: string) => listsAll || system.toLowerCase().includes(name);
  const offered = all.filter(({ name }) => !spare.includes(name) || isAskedFor(name));
  const promptVersion = digestOf({ system, offered }).slice(0, 16);
  const policyVersion = digestOf(policyOf(agent)).slice(0, 16);
  const content = {
    ...agent,
    instructions,
    promptVersion,
    policyVersion,
    ...sizeOfPrompt(system, offered),
    system,
    maskingNote: MASKING_NOTE,
    wording: rulebook.wording,
    labelsInput: tools.some(({ claims }) => claims !== null),
    reportsCuts: true as const,
    offered,
    unlisted: all.filter((tool) => !offered.includes(tool)),
    tools,
  };
  return { id: digestOf(content), ...content };
}

export function sizeOfPrompt(system: string, offered: Manifest['offered']) {
  const prompt = system + JSON.stringify(offered);
  return { promptTokens: tokensIn(prompt), promptBytes: Buffer.byteLength(prompt + MASKING_NOTE) };
}

const POLICY_FIELDS = [
  'name',
  'tier',
  'requires',
  'bind',
  'policy',
  'resultPolicy',
  'recipients',
  'autoApprove',
  'autoApproveRepeats',
  'confirm',
  'review',
  'expiresAfterMs',
  'shadow',
] as const;

/** The part of a configuration that says what may run, and who must approve it. */
export function policyOf({
  tools,
  egress,
  audience: { sequence },
}: Pick<AgentDescription, 'tools' | 'egress' | 'audience'>) {
  const rules = tools.map((tool) => Object.fromEntries(POLICY_FIELDS.map((field) => [field, tool[field]])));
  return { sequence, egress, tools: rules };
}
