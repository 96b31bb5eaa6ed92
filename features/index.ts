// The list of features. Each line exports one `Feature`, and the types that its routes take and return.
export * from './a2a/index.ts';
export * from './chat/index.ts';
export * from './documents/index.ts';
export * from './evals/index.ts';
export * from './forks/index.ts';
export * from './guests/index.ts';
export * from './inputs/index.ts';
export * from './mcp-endpoint/index.ts';
export * from './public-catalog/index.ts';
export * from './schedules/index.ts';
export * from './scripts/index.ts';
export * from './skills/index.ts';
export * from './telephony/index.ts';
export * from './temporal/index.ts';
export * from './tool-search/index.ts';
export * from './waits/index.ts';
export * from './webhooks/index.ts';
