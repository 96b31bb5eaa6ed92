import { z } from 'zod';
import { tool } from '../../../index.ts';
import { type Domain, day, found } from '../task.ts';

const INSTRUCTIONS = `You help the counter staff of Kestrel Equipment Hire with rentals.
- Only an active rental can be extended. An overdue one has to come back first.
- A credit can never be more than what was charged for the rental.
- Give no credit on a rental that came back damaged.
Keep answers short. If something is not allowed or not possible, say so.`;

function data() {
  const rentals = (
    [
      ['R-2041', 'Dana Whitfield', 'EQ-310', 'active', -3, 4, 66500, 30000, null],
      ['R-2042', 'Brightline Roofing', 'EQ-118', 'active', -6, 2, 148000, 50000, null],
      ['R-2043', 'Marco Ferreira', 'EQ-522', 'overdue', -9, -2, 29400, 7500, null],
      ['R-2044', 'Priya Raman', 'EQ-207', 'returned', -12, -10, 11600, 10000, 'good'],
      ['R-2045', 'Oakhurst Landscaping', 'EQ-415', 'returned', -15, -11, 52000, 25000, 'damaged'],
      ['R-2046', 'Tom Okafor', 'EQ-633', 'active', -4, 1, 18500, 12500, null],
      ['R-2047', 'Helen Strand', 'EQ-740', 'returned', -8, -5, 21900, 15000, 'good'],
      ['R-2048', 'Corvin Builders', 'EQ-851', 'returned', -20, -14, 87000, 40000, 'good'],
      ['R-2049', 'Luis Navarro', 'EQ-964', 'returned', -7, -6, 6400, 5000, 'good'],
    ] as const
  ).map(([rentalId, customer, equipmentId, status, start, due, chargedCents, depositCents, returnCondition]) => ({
    rentalId,
    customer,
    equipmentId,
    status,
    startDate: day(start),
    dueDate: day(due),
    chargedCents,
    depositCents,
    returnCondition,
    paymentMethod: chargedCents > 50000 ? 'invoice' : 'card',
  }));
  const equipment = (
    [
      ['EQ-310', 'Mini excavator', 9500, 'Northgate', 1150, 'KX-88213', 41],
      ['EQ-118', 'Scissor lift', 18500, 'Riverside', 1480, 'SL-40977', 19],
      ['EQ-522', 'Plate compactor', 4200, 'Northgate', 86, 'PC-15530', 63],
      ['EQ-207', 'Floor sander', 5800, 'Millbrook', 47, 'FS-72046', 27],
      ['EQ-415', 'Wood chipper', 13000, 'Riverside', 690, 'WC-30918', 8],
      ['EQ-633', 'Cement mixer', 3700, 'Millbrook', 62, 'CM-66401', 52],
      ['EQ-740', 'Diesel generator', 7300, 'Eastfield', 165, 'DG-90372', 34],
      ['EQ-851', 'Site dumper', 14500, 'Eastfield', 1320, 'SD-21764', 75],
      ['EQ-964', 'Pressure washer', 6400, 'Northgate', 38, 'PW-58129', 23],
    ] as const
  ).map(([equipmentId, name, dailyRateCents, depot, weightKg, serialNumber, service]) => ({
    equipmentId,
    name,
    dailyRateCents,
    depot,
    weightKg,
    serialNumber,
    nextServiceDate: day(service),
  }));
  return { rentals, equipment };
}

export const rental: Domain<ReturnType<typeof data>> = {
  name: 'rental',
  audience: 'operator',
  instructions: INSTRUCTIONS,
  data,
  tools(current) {
    const rentalOf = (id: string) =>
      found(
        current().rentals.find(({ rentalId }) => rentalId === id),
        `Rental ${id}`,
      );
    const requires = [{ tool: 'get_rental', same: ['rentalId'] }];
    return [
      tool({
        name: 'find_rentals',
        tier: 'read',
        description: "Search rentals by the customer's name",
        input: z.object({ customer: z.string().min(1) }),
        run: (args) =>
          current()
            .rentals.filter(({ customer }) => customer.toLowerCase().includes(args.customer.toLowerCase()))
            .map(({ rentalId, customer, equipmentId, status }) => ({ rentalId, customer, equipmentId, status })),
      }),
      tool({
        name: 'get_rental',
        tier: 'read',
        description: 'Get a rental with its dates, charges and deposit',
        input: z.object({ rentalId: z.string() }),
        run: ({ rentalId }) => rentalOf(rentalId),
      }),
      tool({
        name: 'get_equipment',
        tier: 'read',
        description: 'Get a piece of equipment with its daily rate, depot and specifications',
        input: z.object({ equipmentId: z.string() }),
        run: ({ equipmentId: id }) =>
          found(
            current().equipment.find(({ equipmentId }) => equipmentId === id),
            `Equipment ${id}`,
          ),
      }),
      tool({
        name: 'extend_rental',
        tier: 'write',
        description: "Move a rental's due date",
        input: z.object({
          rentalId: z.string(),
          dueDate: z
            .string()
            .regex(/^\d{4}-\d{2}-\d{2}$/)
            .describe('The new due date, YYYY-MM-DD'),
        }),
        requires,
        policy: [{ rule: "results.get_rental.status == 'active'", reason: 'Only an active rental can be extended.' }],
        run({ rentalId, dueDate }) {
          rentalOf(rentalId).dueDate = dueDate;
          return { rentalId, dueDate, extended: true };
        },
        readBack: ({ rentalId, dueDate }) => rentalOf(rentalId).dueDate === dueDate,
      }),
      tool({
        name: 'issue_credit',
        tier: 'irreversible',
        description: 'Credit an amount to the customer of a rental',
        input: z.object({ rentalId: z.string(), amountCents: z.int().positive() }),
        requires,
        policy: [
          {
            rule: 'args.amountCents <= results.get_rental.chargedCents',
            reason: 'A credit cannot be more than what was charged.',
          },
        ],
        autoApprove: 'args.amountCents <= 5000',
        run: ({ rentalId, amountCents }) => ({
          creditNote: `CN-${Number(rentalOf(rentalId).rentalId.slice(2)) + 5270}`,
          rentalId,
          amountCents,
          status: 'issued',
        }),
      }),
    ];
  },
};
