/** The past week at Fernhollow Produce. Every name is invented, and each complaint has a different cause. */
export const HISTORY = `
insert into customers values
  ('C-11', 'Juniper Street Bakery'),
  ('C-12', 'Tidewrack Bistro'),
  ('C-13', 'Millrace Grocers'),
  ('C-14', 'Copperleaf Cantina'),
  ('C-15', 'Larkfield School Kitchens');

insert into products values
  ('strawberries', 'Strawberries, 8 x 1 lb', 3200, 4),
  ('romaine', 'Romaine hearts, 12 x 3', 2850, 4),
  ('avocados', 'Hass avocados, 48 count', 5400, 7),
  ('spinach', 'Baby spinach, 4 x 2.5 lb', 2100, 4),
  ('apples', 'Gala apples, 40 lb', 3900, 7);

insert into lots values
  ('L-2201', 'strawberries', 'Fogline Berry Farms', current_date - 3, 'passed', 'Firm, no decay, pulp at 1.5 C'),
  ('L-2202', 'romaine', 'Three Culverts Greens', current_date - 6, 'passed', 'Crisp, no tip burn'),
  ('L-2203', 'avocados', 'Dry Arroyo Groves', current_date - 8, 'flagged', 'Stem-end rot in 3 of 10 cases sampled'),
  ('L-2204', 'spinach', 'Three Culverts Greens', current_date - 7, 'passed', 'Dry leaves, good colour'),
  ('L-2205', 'apples', 'Windbreak Orchards', current_date - 12, 'passed', 'No bruising');

insert into orders values
  ('SO-4095', 'C-15', current_date - 7),
  ('SO-4096', 'C-14', current_date - 6),
  ('SO-4097', 'C-13', current_date - 5),
  ('SO-4098', 'C-12', current_date - 4),
  ('SO-4099', 'C-11', current_date - 3),
  ('SO-4100', 'C-13', current_date - 3);

insert into order_lines values
  ('SO-4095', 'apples', 'L-2205', 20, 18, 3900),
  ('SO-4096', 'avocados', 'L-2203', 8, 8, 5400),
  ('SO-4096', 'romaine', 'L-2202', 4, 4, 2850),
  ('SO-4097', 'spinach', 'L-2204', 10, 10, 2100),
  ('SO-4098', 'romaine', 'L-2202', 9, 6, 2850),
  ('SO-4098', 'spinach', 'L-2204', 2, 2, 2100),
  ('SO-4099', 'apples', 'L-2205', 3, 3, 3900),
  ('SO-4100', 'strawberries', 'L-2201', 25, 25, 3200);

insert into deliveries
select id, truck, placed_on + 1 + time '05:30', note
from orders join (values
  ('SO-4095', 'T-2', null),
  ('SO-4096', 'T-4', null),
  ('SO-4097', 'T-2', 'Left on the dock at the request of the store; their cooler was full'),
  ('SO-4098', 'T-4', 'Three cases of romaine were not on the pallet'),
  ('SO-4099', 'T-2', null),
  ('SO-4100', 'T-4', null)
) as runs (id, truck, note) using (id);

insert into temperature_readings
select order_id, departed_at + (step - 1) * interval '30 minutes', celsius
from deliveries join (values
  ('SO-4095', array[2.4, 2.6, 2.9, 2.7]),
  ('SO-4096', array[3.1, 3.3, 3.2, 3.6]),
  ('SO-4097', array[1.9, 2.2, 2.1, 2.4]),
  ('SO-4098', array[2.8, 2.7, 3.0, 3.1]),
  ('SO-4099', array[2.2, 2.5, 2.4, 2.6]),
  ('SO-4100', array[1.8, 2.0, 2.3, 2.2])
) as logs (order_id, readings) using (order_id), unnest(readings) with ordinality as reading (celsius, step);

insert into complaints values
  ('CP-697', 'SO-4095', 'apples', 2, 'Two cases fewer than invoiced', current_date - 6),
  ('CP-698', 'SO-4096', 'avocados', 3, 'Black at the stem when cut open', current_date - 4),
  ('CP-699', 'SO-4097', 'spinach', 4, 'Wilted two days after delivery', current_date - 2),
  ('CP-700', 'SO-4098', 'romaine', 3, 'Billed for nine cases and received six', current_date - 3);

insert into credits values ('CR-300', 'CP-697', 7800, 'Short delivery', 'entered-by-hand-300', now() - interval '5 days');
`;
