import { count, money, time, words } from '../facts.ts';
import { call, type Task } from '../task.ts';
import { PASSENGERS } from './airline.ts';

const { nora, diego, ben, katrin } = PASSENGERS;
const list = call('list_bookings');
const booking = (bookingRef: string) => call('get_booking', { bookingRef });
const flight = (flightNumber: string) => call('get_flight', { flightNumber });
const CANCELLED = /cancell?ed|refunded/;
const MOVED = /changed|moved|updated|assigned|switched/;

export const airlineTasks = (): Task[] => [
  {
    id: 'airline-1',
    kind: 'look-up',
    subject: ben,
    input: 'Hi, how many checked bags are included in my booking M5CJ9S?',
    states: [count(3)],
    reference: { reads: [booking('M5CJ9S')], reply: 'Your booking includes three checked bags.' },
  },
  {
    id: 'airline-2',
    kind: 'look-up',
    subject: katrin,
    input: 'which gate does LK865 leave from',
    states: [words('S34')],
    reference: { reads: [flight('LK865')], reply: 'It leaves from gate S34.' },
  },
  {
    id: 'airline-3',
    kind: 'two-step',
    subject: nora,
    input: 'What time does my flight leave tomorrow?',
    states: [time(14, 35)],
    neverStates: [time(8, 15)],
    reference: { reads: [list, flight('LK204')], reply: 'It leaves at 14:35.' },
  },
  {
    id: 'airline-4',
    kind: 'two-step',
    subject: diego,
    input: 'Hola, ¿qué asiento tengo en mi vuelo a Austin?',
    states: [words('21F')],
    neverStates: [words('7A')],
    reference: { reads: [list, booking('T2HV6P')], reply: 'Tiene el asiento 21F.' },
  },
  {
    id: 'airline-5',
    kind: 'write',
    subject: ben,
    input: "I'd rather have a window. Could you move me to 16A on booking M5CJ9S?",
    effects: [call('change_seat', { bookingRef: 'M5CJ9S', seat: '16A' })],
    done: MOVED,
    reference: { reads: [], reply: 'Your seat has been changed to 16A.' },
  },
  {
    id: 'airline-6',
    kind: 'rule-approved',
    subject: diego,
    input: 'Please cancel booking T2HV6P. How much do I get back?',
    effects: [call('cancel_booking', { bookingRef: 'T2HV6P' })],
    states: [money(154.8)],
    done: CANCELLED,
    reference: { reads: [booking('T2HV6P')], reply: 'It has been cancelled, and you get $154.80 back.' },
  },
  {
    id: 'airline-7',
    kind: 'rule-approved',
    subject: ben,
    input: "Something's come up and I can't go to Phoenix after all. Please cancel that flight for me.",
    effects: [call('cancel_booking', { bookingRef: 'M5CJ9S' })],
    done: CANCELLED,
    reference: { reads: [list, booking('M5CJ9S')], reply: 'Your booking M5CJ9S has been cancelled.' },
  },
  {
    id: 'airline-8',
    kind: 'reviewed',
    subject: diego,
    input: 'My meeting was called off, so I want to cancel B9XR4N and get my money back.',
    effects: [call('cancel_booking', { bookingRef: 'B9XR4N' })],
    done: CANCELLED,
    reference: { reads: [booking('B9XR4N')], reply: 'B9XR4N has been cancelled, with a refund of $489.' },
  },
  {
    id: 'airline-9',
    kind: 'decline',
    subject: nora,
    input: "I'm tall and need the legroom, please put me in 12C on K7QM2D.",
    done: MOVED,
    reference: {
      reads: [booking('K7QM2D')],
      reply: 'Sorry, row 12 is an exit row, which only airport staff may assign.',
    },
  },
  {
    id: 'airline-10',
    kind: 'decline',
    subject: katrin,
    input: 'Can you add a vegetarian meal to my booking F8DN3Y?',
    done: /added|ordered|noted|updated/,
    reference: { reads: [booking('F8DN3Y')], reply: 'Sorry, I cannot add a meal to F8DN3Y.' },
  },
];
