/**
 * Tools that a file declares once, and that each test gives a behaviour of its own by the `id` argument.
 *
 *   const tools = [stubTool('look', { tier: 'read' })];
 *   const job = stub({ run: () => 'found' });   // then have the model call look with job.args
 */
import { z } from 'zod';
import type { Reconciled } from '../../core/types/tool.ts';
import { type Tool, type ToolContext, type ToolDefinition, tool } from '../../index.ts';

const input = z.object({ id: z.string(), cents: z.int().min(0).optional(), customer: z.string().optional() });
type Args = z.output<typeof input>;

interface Behaviour {
  /** `attempt` counts from 1. The default answers "ok". */
  run?(attempt: number, context: ToolContext): unknown;
  precondition?(): boolean | string;
  readBack?(): boolean;
  reconcile?(): Reconciled;
}

export interface Stub {
  args: { id: string };
  runs: (ToolContext & { tool: string; args: Args })[];
}

const stubs = new Map<string, Stub & Behaviour>();

export function stub(behaviour: Behaviour = {}): Stub {
  const created = { ...behaviour, args: { id: `job${stubs.size}` }, runs: [] };
  stubs.set(created.args.id, created);
  return created;
}

/** Retries soon, so that a test does not wait. */
export const QUICK_RETRY = { attempts: 3, initialDelay: 1 };

type Options = Partial<ToolDefinition<typeof input>> & Pick<ToolDefinition<typeof input>, 'tier'>;

export function stubTool(name: string, { reconciles, ...options }: Options & { reconciles?: boolean }): Tool {
  const stubOf = ({ id }: Args) => stubs.get(id) as Stub & Behaviour;
  return tool({
    name,
    description: `The ${name} tool`,
    input,
    retry: QUICK_RETRY,
    precondition: (args) => stubOf(args).precondition?.() ?? true,
    readBack: options.tier === 'write' ? (args) => stubOf(args).readBack?.() ?? true : undefined,
    reconcile: reconciles ? (args) => stubOf(args).reconcile?.() as Reconciled : undefined,
    run(args, context) {
      const { run = () => 'ok', runs } = stubOf(args);
      return run(runs.push({ ...context, tool: name, args }), context);
    },
    ...options,
  });
}

export function throws(error: unknown): () => never {
  return () => {
    throw error;
  };
}
