-- A small shop, with made-up data.
create table customers (
  id integer primary key,
  company text not null,
  region text not null,
  bank_account text not null
);

create table orders (
  id integer primary key,
  customer_id integer not null references customers,
  total numeric(10, 2) not null,
  status text not null
);

comment on column orders.total is 'In US dollars';
comment on column orders.status is 'paid, unpaid or cancelled. Only paid orders count as revenue';

insert into customers values
  (1, 'Example Bakery', 'north', '000-111'),
  (2, 'Sample Garage', 'south', '000-222');

insert into orders values
  (1, 1, 120.00, 'paid'),
  (2, 1, 310.50, 'paid'),
  (3, 2, 75.25, 'paid'),
  (4, 2, 980.00, 'unpaid');
