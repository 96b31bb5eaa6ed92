export { auditUpkeep } from './audit-upkeep.ts';
export { consolidation } from './consolidation.ts';
export { session } from './session.ts';
