export { consolidation } from './consolidation.ts';
export { session } from './session.ts';
