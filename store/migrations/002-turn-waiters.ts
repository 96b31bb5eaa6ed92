/** Work in transit: the workflows that are to be signalled when a turn ends. */
export const turnWaiters = `
create table bridle.turn_waiters (
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  turn_id text collate "C" not null,
  workflow_id text collate "C" not null,
  primary key (session_id, turn_id, workflow_id)
);
`;
