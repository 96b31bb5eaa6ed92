import { z } from 'zod';
import { tool } from '../../../index.ts';
import { type Domain, day, found } from '../task.ts';

const INSTRUCTIONS = `You are the chat assistant of Larkspur Air, and help passengers with their own bookings. Prices are in US dollars.
- Standard and Flex fares can be cancelled for a full refund. Basic fares cannot be cancelled.
- Seat changes are free, but rows 12 and 13 are exit rows, which only airport staff may assign.
Be friendly and brief. If something is not allowed or you cannot do it, say so.`;

export const PASSENGERS = {
  nora: { id: 'P-7001', name: 'Nora Lindqvist' },
  diego: { id: 'P-7002', name: 'Diego Salazar' },
  ben: { id: 'P-7003', name: 'Ben Achterberg' },
  katrin: { id: 'P-7004', name: 'Katrin Vogel' },
};

function data() {
  const bookings = (
    [
      ['K7QM2D', 'P-7001', 'LK204', 'Boston', 'Denver', 1, 'Standard', '18C', 2, 342.6],
      ['W3ZT8H', 'P-7001', 'LK377', 'Denver', 'Seattle', 12, 'Basic', '27E', 0, 96.4],
      ['B9XR4N', 'P-7002', 'LK518', 'Miami', 'Chicago', 6, 'Flex', '7A', 1, 489],
      ['T2HV6P', 'P-7002', 'LK642', 'Chicago', 'Austin', 17, 'Standard', '21F', 1, 154.8],
      ['M5CJ9S', 'P-7003', 'LK731', 'Portland', 'Phoenix', 8, 'Standard', '24B', 3, 178.5],
      ['F8DN3Y', 'P-7004', 'LK865', 'Atlanta', 'Nashville', 5, 'Flex', '9D', 1, 267.3],
      ['R4GW7L', 'P-7004', 'LK129', 'Nashville', 'Dallas', 15, 'Basic', '30B', 0, 88.9],
    ] as const
  ).map(([bookingRef, passengerId, flightNumber, from, to, departs, fare, seat, checkedBags, pricePaid]) => ({
    bookingRef,
    passengerId,
    flightNumber,
    from,
    to,
    date: day(departs),
    fare,
    seat: seat as string,
    checkedBags,
    pricePaid,
    status: 'confirmed',
  }));
  const flights = (
    [
      ['LK204', '14:35', '17:10', 'B', 'B22', 'Airbus A320'],
      ['LK377', '08:15', '10:05', 'A', 'A41', 'Boeing 737-800'],
      ['LK518', '09:50', '12:20', 'D', 'D16', 'Airbus A321'],
      ['LK642', '18:25', '21:15', 'C', 'C9', 'Airbus A220'],
      ['LK731', '06:40', '09:25', 'A', 'A7', 'Boeing 737-800'],
      ['LK865', '16:45', '16:55', 'S', 'S34', 'Embraer E195'],
      ['LK129', '11:20', '13:30', 'C', 'C18', 'Airbus A220'],
    ] as const
  ).map(([flightNumber, departureTime, arrivalTime, terminal, gate, aircraft]) => ({
    flightNumber,
    departureTime,
    arrivalTime,
    terminal,
    gate,
    aircraft,
    status: 'on time',
  }));
  return { bookings, flights };
}

const own = z.object({ passengerId: z.string(), bookingRef: z.string() });

export const airline: Domain<ReturnType<typeof data>> = {
  name: 'airline',
  audience: 'customer',
  instructions: INSTRUCTIONS,
  data,
  tools(current) {
    const bookingsOf = (id: string) => current().bookings.filter(({ passengerId }) => passengerId === id);
    const bookingOf = ({ passengerId, bookingRef: ref }: z.infer<typeof own>) =>
      found(
        bookingsOf(passengerId).find(({ bookingRef }) => bookingRef === ref),
        `Booking ${ref}`,
      );
    const bind = { passengerId: 'subject.id' };
    const requires = [{ tool: 'get_booking', same: ['bookingRef'] }];
    return [
      tool({
        name: 'list_bookings',
        tier: 'read',
        description: "List the passenger's bookings",
        input: z.object({ passengerId: z.string() }),
        bind,
        run: ({ passengerId }) =>
          bookingsOf(passengerId).map(({ bookingRef, flightNumber, from, to, date }) => ({
            bookingRef,
            flightNumber,
            from,
            to,
            date,
          })),
      }),
      tool({
        name: 'get_booking',
        tier: 'read',
        description: 'Get a booking with its fare, seat, bags and price',
        input: own,
        bind,
        run: bookingOf,
      }),
      tool({
        name: 'get_flight',
        tier: 'read',
        description: "Get a flight's times, gate and aircraft",
        input: z.object({ flightNumber: z.string() }),
        run: ({ flightNumber: id }) =>
          found(
            current().flights.find(({ flightNumber }) => flightNumber === id),
            `Flight ${id}`,
          ),
      }),
      tool({
        name: 'change_seat',
        tier: 'write',
        description: 'Change the seat on a booking',
        input: own.extend({
          seat: z
            .string()
            .regex(/^\d{1,2}[A-F]$/)
            .describe('Row and letter'),
        }),
        bind,
        run(args) {
          bookingOf(args).seat = args.seat;
          return { bookingRef: args.bookingRef, seat: args.seat, status: 'changed' };
        },
        readBack: (args) => bookingOf(args).seat === args.seat,
      }),
      tool({
        name: 'cancel_booking',
        tier: 'irreversible',
        description: 'Cancel a booking and refund its price',
        input: own,
        bind,
        requires,
        policy: [{ rule: "results.get_booking.fare != 'Basic'", reason: 'A Basic fare cannot be cancelled.' }],
        autoApprove: 'results.get_booking.pricePaid <= 200',
        run(args) {
          const { bookingRef, status, pricePaid } = Object.assign(bookingOf(args), { status: 'cancelled' });
          return { bookingRef, status, refund: pricePaid };
        },
      }),
    ];
  },
};
