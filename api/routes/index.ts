import { actorRoutes } from './actors.ts';
import { auditRoutes } from './audit.ts';
import { budgetRoutes } from './budgets.ts';
import { bulkRoutes } from './bulk.ts';
import { customerTokenRoutes } from './customer-tokens.ts';
import { deadLetterRoutes } from './dead-letters.ts';
import { feedbackRoutes } from './feedback.ts';
import { governanceRoutes } from './governance.ts';
import { handoverRoutes } from './handover.ts';
import { keyRoutes } from './keys.ts';
import { memoryRoutes } from './memories.ts';
import { modelRequestRoutes } from './model-requests.ts';
import { overviewRoutes } from './overviews.ts';
import { proposalRoutes } from './proposals.ts';
import { recordRoutes } from './records.ts';
import { replayRoutes } from './replays.ts';
import { serviceRoutes } from './service.ts';
import { sessionRoutes } from './sessions.ts';
import { signInRoutes } from './sign-in.ts';
import { ssoRoutes } from './sso.ts';

/** The routes for keys and signed-in browsers. Those for a customer's token are in customer.ts. */
export const KERNEL_ROUTES: KernelRoute[] = [
  ...sessionRoutes,
  ...auditRoutes,
  ...replayRoutes,
  ...recordRoutes,
  ...proposalRoutes,
  ...deadLetterRoutes,
  ...bulkRoutes,
  ...handoverRoutes,
  ...feedbackRoutes,
  ...governanceRoutes,
  ...budgetRoutes,
  ...modelRequestRoutes,
  ...keyRoutes,
  ...actorRoutes,
  ...customerTokenRoutes,
  ...memoryRoutes,
  ...serviceRoutes,
  ...overviewRoutes,
  ...signInRoutes,
  ...ssoRoutes,
];

/** Each array is named, so that the declaration file does not repeat their types. */
export type KernelRoute = (
  | typeof sessionRoutes
  | typeof auditRoutes
  | typeof replayRoutes
  | typeof recordRoutes
  | typeof proposalRoutes
  | typeof deadLetterRoutes
  | typeof bulkRoutes
  | typeof handoverRoutes
  | typeof feedbackRoutes
  | typeof governanceRoutes
  | typeof budgetRoutes
  | typeof modelRequestRoutes
  | typeof keyRoutes
  | typeof actorRoutes
  | typeof customerTokenRoutes
  | typeof memoryRoutes
  | typeof serviceRoutes
  | typeof overviewRoutes
  | typeof signInRoutes
  | typeof ssoRoutes
)[number];
