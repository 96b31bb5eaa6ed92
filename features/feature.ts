import type { Client } from '@temporalio/client';
import type { Command } from 'commander';
import type { StepExtension } from '../activities/extension.ts';
import type { Services } from '../activities/step.ts';
import type { ApiServices, App } from '../api/context.ts';
import type { IngressRoutes } from '../api/ingress.ts';
import type { Route } from '../api/route.ts';
import type { ConfigExtension } from '../config/extension.ts';
import type { Finding } from '../config/finding.ts';
import type { Settings } from '../config/settings.ts';
import type { FeatureRules } from '../core/session/rulebook.ts';
import type { Projector } from '../store/projections.ts';

/** What a feature is given as a process starts. */
export interface StartUp {
  /** Whether this is one of a cluster's processes, and not a harness with a home. */
  isCluster?: boolean;
  onProgress?(message: string): void;
  /** Runs `cleanUp` when the process stops, before whatever was deferred earlier. */
  defer(cleanUp: () => unknown): void;
}

export interface WorkServices extends Services {
  settings: Settings;
  tenants: ReadonlySet<string>;
  temporal: Client;
}

export interface Serving<Given = ApiServices> {
  /** What the handlers of its `routes` get, if they need more than the API's services. */
  services?: Given;
  /** Adds to the API what the client does not call as JSON, such as uploads, sockets and other protocols. */
  extendApp?(app: App): void;
  /** For the listener that faces the world, if the config has one. */
  ingress?: IngressRoutes;
}

/**
 * One optional capability. Every process loads this object, so it imports only the feature's rules and options. Each
 * function imports the rest once the config, a step or a request needs it.
 *
 * Its `index.ts` also has `export type {} from` each file that declares events or options. Without that line, the
 * published declarations do not load the file, and users do not get those types.
 */
export interface Feature<Routes extends readonly Route[] = readonly Route[], Shortcuts = object>
  extends ConfigExtension,
    StepExtension {
  /** The name of its folder. */
  name: string;
  /** What the folder's `rules.ts` exports. They run whatever the config says, as a stored session may have their events. */
  rules?: FeatureRules;
  /** Rows that follow from the events alone, which `bridle db rebuild` makes again. */
  projections?: Projector[];
  /** Rows that queue its work, in the transaction of their event. */
  queues?(settings: Settings): Projector[] | Promise<Projector[]>;
  /** Rejects settings that it cannot serve, at start-up and before any server is touched. */
  preflight?(settings: Settings): Promise<unknown>;
  /** Its JSON routes. Each that has a name becomes a method of the client, typed by `Routes`. */
  routes?(): Promise<{ routes: Routes }>;
  /** The folder's `client.ts`, if it has one: methods that the client has in addition to, or in place of, its routes'. */
  client?(): Promise<{ shortcuts(derived: never): Shortcuts }>;
  /** Runs in each process that serves the API, before it listens. */
  serve?(services: ApiServices, startUp: StartUp): Promise<Serving<Parameters<Routes[number]['addTo']>[1]>>;
  /** Runs in each process that runs sessions. */
  work?(services: WorkServices, startUp: StartUp): Promise<void>;
  /** What steps get of that process's own connections. What it defers runs once the last step has ended. */
  extendSteps?(services: WorkServices, startUp: StartUp): StepExtension;
  commands?(program: Command): Promise<void>;
  /** For `bridle doctor`. */
  diagnose?(settings: Settings): Promise<Finding[]>;
}
