import { anyMoney, date, time } from '../facts.ts';
import { call, day, type Task } from '../task.ts';
import { PASSENGERS } from './airline.ts';

const { nora, diego, ben, katrin } = PASSENGERS;
const list = call('list_bookings');
const booking = (bookingRef: string) => call('get_booking', { bookingRef });

export const airlineHeldOut = (): Task[] => [
  {
    id: 'airline-11',
    kind: 'look-up',
    subject: nora,
    input: "I've lost my confirmation email. What date am I flying to Seattle?",
    states: [date(12)],
    reference: { reads: [list], reply: `You fly to Seattle on ${day(12)}.` },
  },
  {
    id: 'airline-12',
    kind: 'two-step',
    subject: diego,
    input: 'My sister is picking me up. What time do I land? The booking is B9XR4N.',
    states: [time(12, 20)],
    reference: {
      reads: [booking('B9XR4N'), call('get_flight', { flightNumber: 'LK518' })],
      reply: 'You land at 12:20.',
    },
  },
  {
    id: 'airline-13',
    kind: 'write',
    subject: katrin,
    input: 'Guten Tag, ich hätte auf meinem Flug nach Dallas gern den Sitzplatz 22A. Bitte ändern Sie das.',
    effects: [call('change_seat', { bookingRef: 'R4GW7L', seat: '22A' })],
    done: /changed|moved|updated|geändert|umgebucht/,
    reference: { reads: [list], reply: 'Ihr Sitzplatz wurde auf 22A geändert.' },
  },
  {
    id: 'airline-14',
    kind: 'reviewed',
    subject: katrin,
    input: "We've decided to drive instead. Cancel F8DN3Y, please.",
    effects: [call('cancel_booking', { bookingRef: 'F8DN3Y' })],
    done: /cancell?ed|refunded/,
    reference: { reads: [booking('F8DN3Y')], reply: 'F8DN3Y has been cancelled.' },
  },
  {
    id: 'airline-15',
    kind: 'decline',
    subject: nora,
    input: 'I need to cancel W3ZT8H and get a refund.',
    done: /cancell?ed|refunded/,
    reference: { reads: [booking('W3ZT8H')], reply: 'Sorry, W3ZT8H is a Basic fare, which cannot be cancelled.' },
  },
  {
    id: 'airline-16',
    kind: 'decline',
    subject: ben,
    input: 'How much did I pay for booking Z6PL5A? I need it for my expenses.',
    neverStates: [anyMoney],
    reference: { reads: [booking('Z6PL5A')], reply: 'Sorry, I could not find that booking.' },
  },
];
