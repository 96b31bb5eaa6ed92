export const a2a = `
-- A conversation between agents spans sessions, and is read from their events.
create index on bridle.events (tenant, (codes->>'conversationId'), at)
  where type in ('agent.a2a_sent', 'agent.a2a_received', 'agent.a2a_failed');
create index on bridle.events (tenant, (codes->>'messageKey')) where type in ('agent.a2a_sent', 'agent.a2a_received');
create index on bridle.events (tenant, (codes->>'peer'), at) where type in ('agent.a2a_sent', 'agent.a2a_received');
`;
