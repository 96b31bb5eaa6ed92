export const gradeboard = `
-- Turns of production sessions that have ended and are yet to be graded.
create table bridle.grade_queue (
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  seq integer not null,
  due_at timestamptz not null default now(),
  primary key (session_id, seq)
);
create index on bridle.grade_queue (due_at);

create index on bridle.operational_memory (tenant, split_part(id, '/', 3)) where kind in ('grade', 'eval_trial');
`;
