import type { ConsoleFeature } from '../app/features.ts';

export const feature: ConsoleFeature = { conversationEvents: ['agent.a2a_received'] };
