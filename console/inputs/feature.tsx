import type { ConsoleFeature } from '../app/features.ts';

export const feature: ConsoleFeature = { conversationEvents: ['agent.input_processed'] };
