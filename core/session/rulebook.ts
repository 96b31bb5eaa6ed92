// The seam between the kernel and the pure part of a feature. All of it runs again in a replay, so none of it may do
// I/O, or read a clock or a random number.

import type { JsonObject } from '../../values/json.ts';
import type { EventDefinition } from '../events/fields.ts';
import type { Draft, EventData, EventType, SessionEvent } from '../events/index.ts';
import type { Caps } from '../types/budget.ts';
import type { OfferedTool } from '../types/model.ts';
import type { Call, ProposalState } from './call.ts';
import type { Driver } from './driver.ts';
import type { LedgerEntry } from './ledger.ts';
import type { AgentDescription, Manifest, ManifestTool } from './manifest.ts';
import type { Session } from './state.ts';
/** Rules yield events. Each is folded into the session, and its own consequences drawn, before the rule goes on. */
export type Consequences<Result = void> = Generator<Draft, Result, void>;

/** Gives a manifest that an event names. Callers load it beforehand, as the fold does no I/O. */
export type Manifests = (id: string) => Manifest;

export type Folds = {
  [Type in EventType]: (session: Session, event: SessionEvent<Type>, manifests: Manifests) => void;
};

export interface FeatureRules {
  /** The feature's events. Their types go in `EventTable`. */
  events?: Record<string, EventDefinition>;
  /** A fold of one of the kernel's events runs after the kernel's own. */
  folds?: Partial<Folds>;
  /** Its phrases for the model, which each manifest keeps a copy of. */
  wording?: Record<string, string>;
  /** Throws a `BridleError` for a fact that the session cannot take now. */
  admit?(session: Session, fact: Draft): void;
  /** What follows from an event, ahead of what the kernel draws from it. */
  react?(session: Session, event: SessionEvent): Consequences;
  /** Runs after each fact and its consequences, before the kernel ends a turn or starts the next. */
  progress?(session: Session): Consequences;
  /** May settle a call whose arguments are valid, in place of the gate's other checks and the tool. Says whether it has. */
  intercept?(session: Session, call: Call, tool: ManifestTool, args: Pick<Call, 'args' | 'raw'>): Consequences<boolean>;
  /** Why no rule may approve this call. */
  reasonToHold?(session: Session, call: Call): ProposalState['held'];
  ledgerEntries?(session: Session, event: SessionEvent): LedgerEntry[];
  builtIns?: BuiltInTool[];
  /** Part of the fold of PRIME. Gives the manifest as the turn has it, which may offer fewer of its tools. */
  adopt?(session: Session, manifest: Manifest, primed: EventData<'agent.context_primed'>): Manifest;
  overlayOf?(agent: AgentDescription): Overlay | undefined;
  /** Gives the driver that takes the native model's place for this agent, if one does. */
  driverOf?(agent: AgentDescription): Driver | undefined;
}

/** The kernel's rules together with those of every feature. */
export interface Rulebook {
  features: readonly FeatureRules[];
  events: Record<EventType, EventDefinition>;
  folds: ReadonlyMap<string, Folds[EventType][]>;
  wording: Record<string, string>;
  builtIns: BuiltInTool[];
  nativeDriver: Driver;
}

/** Gives the function that finds a feature's state in a session. Only the feature's folds may change that state. */
export function slice<State>(name: string, initial: () => State): (session: Session) => State {
  return ({ slices }) => {
    if (!slices.has(name)) slices.set(name, initial());
    return slices.get(name) as State;
  };
}

export interface BuiltInAnswer {
  ok: boolean;
  text: string;
}

/** A tool that the rules answer from the session alone, so it needs no step. A configured tool may take its name. */
export interface BuiltInTool {
  offered: OfferedTool;
  /** Whether an agent has any use for it. */
  suits(agent: AgentDescription, rulebook: Rulebook): boolean;
  /** Whether the tool is worth listing in every request. */
  isNeeded(agent: AgentDescription): boolean;
  /** The kind of evidence that the tool's result is, if it can be cited. */
  evidence?: 'calculation' | 'tool_result';
  answer(session: Session, input: JsonObject, call: Call): Consequences<BuiltInAnswer>;
}

export function builtInNamed({ builtIns }: Rulebook, name: string): BuiltInTool | undefined {
  return builtIns.find(({ offered }) => offered.name === name);
}

/** Versioned instructions and restrictions that lie over an agent's own. */
export interface Overlay {
  parts: { name: string; version: number }[];
  /** Follows the agent's instructions. */
  prompt: string;
  /** These caps can only lower the session's. */
  caps: Caps;
  /** Why it blocks a message or a reply, if it does. */
  objection(side: 'input' | 'output', text: string): string | undefined;
}

export function overlayOf({ features }: Rulebook, agent: AgentDescription): Overlay | undefined {
  return features.map((feature) => feature.overlayOf?.(agent)).find(Boolean);
}

export const labelsOf = ({ parts }: Overlay): string[] => parts.map(({ name, version }) => `${name}@${version}`);

export function driverOf({ features, nativeDriver }: Rulebook, agent: AgentDescription): Driver {
  return features.map((feature) => feature.driverOf?.(agent)).find(Boolean) ?? nativeDriver;
}
