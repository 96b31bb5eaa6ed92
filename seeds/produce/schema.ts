export const SCHEMA = `
create table customers (
  id text primary key,
  name text not null unique
);

create table products (
  id text primary key,
  name text not null,
  case_cents integer not null,
  max_celsius real not null
);

create table lots (
  id text primary key,
  product_id text not null references products,
  grower text not null,
  received_on date not null,
  inspection text not null check (inspection in ('passed', 'flagged')),
  inspection_note text not null
);

create sequence order_numbers start 4101;
create table orders (
  id text primary key default 'SO-' || nextval('order_numbers'),
  customer_id text not null references customers,
  placed_on date not null
);

create table order_lines (
  order_id text not null references orders,
  product_id text not null references products,
  lot_id text not null references lots,
  cases_billed integer not null,
  cases_delivered integer not null,
  case_cents integer not null,
  primary key (order_id, product_id)
);

create table deliveries (
  order_id text primary key references orders,
  truck text not null,
  departed_at timestamp not null,
  driver_note text
);

create table temperature_readings (
  order_id text not null references deliveries,
  taken_at timestamp not null,
  celsius real not null,
  primary key (order_id, taken_at)
);

create sequence complaint_numbers start 701;
create table complaints (
  id text primary key default 'CP-' || nextval('complaint_numbers'),
  order_id text not null,
  product_id text not null,
  cases integer not null,
  description text not null,
  filed_on date not null,
  foreign key (order_id, product_id) references order_lines
);

create sequence credit_numbers start 301;
create table credits (
  id text primary key default 'CR-' || nextval('credit_numbers'),
  complaint_id text not null unique references complaints,
  cents integer not null check (cents > 0),
  reason text not null,
  idempotency_key text not null unique,
  issued_at timestamptz not null default now()
);
`;
