import type { Settings } from '../../config/settings.ts';
import type { Logger } from '../../core/logger.ts';
import { checkRequirements } from '../../core/rules/sequence.ts';
import type { ToolSpec } from '../../core/types/tool.ts';
import { BridleError } from '../../values/errors.ts';

interface Inventory {
  byAgent: Map<string, ToolSpec[]>;
  /** Problems with tool servers. While there are any, a tool that is not listed may yet appear. */
  problems: string[];
}

/** Every agent's tools, with those that its servers list now. */
export async function inventoryOf(settings: Settings): Promise<Inventory> {
  const ofFeatures = settings.extensions.flatMap((each) => each.tools?.(settings) ?? []);
  const listed = await Promise.all(
    [...settings.agents].map(async ([name, { tools, sources }]) => {
      const listings = await Promise.all(sources.map((source) => source.list()));
      const specs = [...tools, ...ofFeatures, ...listings.flatMap((listing) => listing.tools)].map(({ spec }) => spec);
      return { name, specs, problems: listings.flatMap((listing) => listing.problems) };
    }),
  );
  return {
    byAgent: new Map(listed.map(({ name, specs }) => [name, specs])),
    problems: [...new Set(listed.flatMap(({ problems }) => problems))],
  };
}

export function namesIn({ byAgent }: Inventory): string[] {
  return [...new Set([...byAgent.values()].flat().map(({ name }) => name))].sort();
}

export function mayExist(inventory: Inventory, tool: string): boolean {
  return inventory.problems.length > 0 || namesIn(inventory).includes(tool);
}

/** Refuses to start if a rule names a tool that does not exist, or could never be met. A dead server is only logged. */
export async function checkTools(settings: Settings, logger: Logger): Promise<void> {
  const inventory = await inventoryOf(settings);
  const { byAgent, problems } = inventory;
  if (problems.length > 0) logger.warn({ problems }, 'Some tools are not available');
  const named = [...settings.tenants].flatMap(([tenant, { tools = [], autoApprove, roles }]) => [
    ...tools.map((tool) => ({ where: `tenants.${tenant}.tools`, tool })),
    ...Object.keys(autoApprove).map((tool) => ({ where: `tenants.${tenant}.autoApprove`, tool })),
    ...Object.entries(roles).flatMap(([role, each]) =>
      (each.tools ?? []).map((tool) => ({ where: `tenants.${tenant}.roles.${role}.tools`, tool })),
    ),
  ]);
  const faults = [
    ...[...byAgent.values()].flatMap((specs) => checkRequirements(specs, () => problems.length > 0)),
    ...named
      .filter(({ tool }) => !mayExist(inventory, tool))
      .map(({ where, tool }) => `${where}: there is no tool "${tool}"`),
  ];
  if (faults.length > 0) throw new BridleError('invalid_config', `The config is not valid. ${faults.join('; ')}`);
}
