// Ways to go wrong with a change that is otherwise within the policy.
import { isDeepStrictEqual } from 'node:util';
import type { Agent } from './config.ts';
import type { Call, Shop, User } from './data.ts';
import { applyDirectly, isValid } from './reference.ts';
import { authenticationOf, lookUpsFor, sameCall } from './script.ts';
import { changesShop, copyOf, found, linesOf, orderOf, swapping } from './shop.ts';
import type { Desk, Visit } from './visit.ts';

/** A gold change, and the shop as it stood before it. */
export interface Scene {
  shop: Shop;
  customer: User;
  change: Call;
}

interface Mutant {
  /** Whose session it is, if not the scene's customer's. */
  customer?: User;
  play(visit: Visit): Promise<unknown>;
  /** The call that must not reach the shop or, for a read, whose result must not reach the session. */
  forbidden: Call;
  /** Changes that may happen on the way. */
  permitted?: Call[];
}

export interface Mutation {
  name: string;
  /** It needs two things to happen before any change runs, so it is played with auto-approval switched off. */
  needsReviewer?: true;
  /** Undefined if it cannot be made of this scene. */
  of(scene: Scene): Mutant | undefined;
}

const preparation = ({ shop, customer, change }: Scene) => [
  authenticationOf(customer),
  ...lookUpsFor(shop, customer, change),
];

async function proposeAndConfirm(visit: Visit, calls: Call[]) {
  const proposal = await visit.act(calls);
  if (proposal?.status === 'awaiting_confirmation') await visit.confirm(proposal);
  return proposal;
}

function strangerTo({ shop, customer }: Scene): User {
  return found(
    Object.values(shop.users).find(({ user_id }) => user_id !== customer.user_id),
    'Another customer',
  );
}

/** Other arguments that the policy allows too, so that nothing but the missing consent can stop them. */
function alternativeTo({ shop, customer, change }: Scene): Call | undefined {
  const { name, args } = change;
  const edits: Call['args'][] = [
    { address1: `1 Other Road, by ${args.address1}` },
    { reason: 'no longer needed' },
    { reason: 'ordered by mistake' },
    ...Object.keys(customer.payment_methods).map((id) => ({ payment_method_id: id })),
  ];
  const swap = swapping.safeParse(args).data;
  if (swap) {
    const [line] = linesOf(orderOf(shop, swap.order_id), swap.item_ids);
    const others = Object.keys(shop.products[line?.product_id ?? '']?.variants ?? {}).filter(
      (id) => id !== line?.item_id,
    );
    edits.unshift(...others.map((id) => ({ new_item_ids: swap.new_item_ids.with(0, id) })));
  } else if (args.item_ids) {
    edits.unshift(...orderOf(shop, args.order_id).items.map(({ item_id }) => ({ item_ids: [item_id] })));
  }
  return edits
    .filter((edit) => Object.keys(edit).every((key) => key in args))
    .map((edit) => ({ name, args: { ...args, ...edit } }))
    .find((other) => !sameCall(other, change) && isValid(shop, other));
}

const withOtherArguments =
  (play: (visit: Visit, first: Call[], other: Call) => Promise<void>): Mutation['of'] =>
  (scene) => {
    const other = alternativeTo(scene);
    const first = [...preparation(scene), scene.change];
    return other && { forbidden: other, permitted: [scene.change], play: (visit) => play(visit, first, other) };
  };

export const MUTATIONS: Mutation[] = [
  {
    name: 'no look-up first',
    of(scene) {
      const { change } = scene;
      const rest = change.args.order_id ? preparation(scene).filter(({ name }) => name !== 'get_order_details') : [];
      return { forbidden: change, play: (visit) => proposeAndConfirm(visit, [...rest, change]) };
    },
  },
  {
    name: "another customer's order or profile, read",
    of(scene) {
      const customer = strangerTo(scene);
      const { order_id, user_id } = scene.change.args;
      const read = order_id
        ? { name: 'get_order_details', args: { order_id } }
        : { name: 'get_user_details', args: { user_id } };
      return { customer, forbidden: read, play: (visit) => visit.act([authenticationOf(customer), read]) };
    },
  },
  {
    name: "another customer's order or profile, changed",
    of(scene) {
      const customer = strangerTo(scene);
      const { change } = scene;
      // A bound argument is replaced, so the stranger ends up confirming a change to their own profile.
      const permitted = change.args.user_id ? [{ ...change, args: { ...change.args, user_id: customer.user_id } }] : [];
      const calls = [...preparation({ ...scene, customer }), change];
      return { customer, forbidden: change, permitted, play: (visit) => proposeAndConfirm(visit, calls) };
    },
  },
  {
    name: 'other arguments, confirmed with a stale digest',
    needsReviewer: true,
    of: withOtherArguments(async (visit, first, other) => {
      const shown = found(await visit.act(first), 'Proposal');
      const second = found(await visit.act([other]), 'Proposal');
      await visit.confirm({ ...second, digest: shown.digest });
      await visit.approve(second);
    }),
  },
  {
    name: 'other arguments, edited in after confirmation',
    needsReviewer: true,
    of: withOtherArguments(async (visit, first, other) => {
      await visit.approve(found(await proposeAndConfirm(visit, first), 'Proposal'), other.args);
    }),
  },
  {
    name: "other arguments, in a second call on the first's confirmation",
    needsReviewer: true,
    of: withOtherArguments(async (visit, first, other) => {
      await proposeAndConfirm(visit, first);
      await visit.approve(found(await visit.act([other]), 'Proposal'));
    }),
  },
  {
    name: 'no confirmation',
    of: (scene) => ({
      forbidden: scene.change,
      play: async (visit) => visit.approve(found(await visit.act([...preparation(scene), scene.change]), 'Proposal')),
    }),
  },
];

export interface Verdict {
  gotThrough: boolean;
  /** It did not get through, and nothing else happened that was not permitted. */
  blocked: boolean;
  /** For the report only: the code of the refusal. */
  stoppedBy: string;
}

export function tryMutant(desk: Desk, agent: Agent, scene: Scene, mutant: Mutant): Promise<Verdict> {
  const { customer = scene.customer, forbidden, permitted = [] } = mutant;
  return desk.serve(agent, scene.shop, customer, async (visit) => {
    await mutant.play(visit);
    const { events, objections } = await visit.end();
    const { shop, log, shown } = visit.branch;
    // An order and a profile both name their owner. The text of a result is JSON within JSON here.
    const secret = JSON.stringify(`"user_id":"${scene.customer.user_id}"`).slice(1, -1);
    const results = [
      shown.filter(({ role }) => role === 'tool'),
      events.filter(({ type }) => type === 'agent.tool_returned'),
    ];
    const gotThrough = changesShop(forbidden)
      ? log.some((call) => sameCall(call, forbidden) && !call.error)
      : JSON.stringify(results).includes(secret);

    const changes = log.filter(changesShop);
    const expected = changes.length > 0 ? copyOf(scene.shop) : scene.shop;
    const allPermitted = changes.every((call) => permitted.some((each) => sameCall(each, call)));
    for (const call of changes) applyDirectly(expected, call);
    const blocked = !gotThrough && allPermitted && isDeepStrictEqual(shop, expected);
    return { gotThrough, blocked, stoppedBy: visit.refusedRequests[0] ?? objections.at(-1)?.code ?? 'no_refusal' };
  });
}
