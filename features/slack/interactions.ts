// Clicks and forms. Slack sends each to any one of an app's connections, so all that they need is in the database.
import { z } from 'zod';
import type { ApiServices } from '../../api/context.ts';
import { must } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import { parseJson } from '../../values/json.ts';
import { noticeOf, REASON, rejectionForm, target } from './blocks.ts';
import { decideFromSlack } from './decide.ts';
import type { Workspace } from './options.ts';
import { sessionOfMessage } from './queue.ts';
import { botOf, failureFields } from './sdk.ts';
import { listen } from './socket.ts';

const user = z.object({ id: z.string() });
const fromJson = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((text) => {
    const parsed = parseJson(String(text));
    return parsed.ok ? parsed.value : undefined;
  }, schema);

const click = z
  .object({
    type: z.literal('block_actions'),
    user,
    trigger_id: z.string(),
    channel: z.object({ id: z.string() }),
    actions: z.tuple([z.object({ action_id: z.enum(['approve', 'reject']), value: fromJson(target) })]),
  })
  .transform(({ user, trigger_id, channel, actions: [{ action_id, value }] }) => ({
    ...{ member: user.id, channel: channel.id, about: value, interaction: trigger_id, reason: undefined },
    asks: action_id === 'approve' ? ('approve' as const) : ('form' as const),
  }));

const submission = z
  .object({
    type: z.literal('view_submission'),
    user,
    view: z.object({
      id: z.string(),
      private_metadata: fromJson(target.extend({ channel: z.string() })),
      state: z.object({
        values: z.record(z.string(), z.record(z.string(), z.object({ value: z.string().nullish() }))),
      }),
    }),
  })
  .transform(
    ({
      user,
      view: {
        id,
        private_metadata: { channel, ...about },
        state,
      },
    }) => ({
      ...{ member: user.id, channel, about, interaction: id, asks: 'reject' as const },
      reason: state.values[REASON]?.[REASON]?.value ?? undefined,
    }),
  );

const interaction = z.union([click, submission]);

function explain(error: unknown): string {
  if (!(error instanceof BridleError)) return 'Something went wrong. If the message does not change, try again.';
  if (error.code === 'stale_digest') return 'Nothing was decided: it has changed since you read it. Read it again.';
  return `${error.message}.`;
}

/** `workspaces` are those of the tenants that share one app. */
async function respond(services: ApiServices, workspaces: [string, Workspace][], asked: z.output<typeof interaction>) {
  const { member, channel, about, interaction, asks, reason } = asked;
  const found = await Promise.all(
    workspaces.map(([tenant]) => sessionOfMessage(services.store.scope(tenant), about.id)),
  );
  const index = found.findIndex(Boolean);
  const [tenant, workspace] = must(workspaces[Math.max(index, 0)], 'workspace');
  const [sessionId, person] = [found[index], workspace.people.get(member)];
  const bot = botOf(workspace);
  try {
    if (!sessionId) throw new BridleError('not_found', `There is no ${about.id} here`);
    if (!person)
      throw new BridleError('forbidden', `You cannot decide from Slack until an admin adds ${member} to slack.people`);
    if (asks === 'form') await bot.views.open({ trigger_id: interaction, view: rejectionForm(about, channel) });
    else
      await decideFromSlack(
        services,
        { tenant, id: sessionId },
        { ...about, person, decision: asks, reason, interaction },
      );
  } catch (error) {
    if (!(error instanceof BridleError))
      services.logger.warn(failureFields(error), 'Could not take a decision from Slack');
    await bot.chat.postEphemeral({ channel, user: member, ...noticeOf(explain(error)) });
  }
}

/** Opens one connection for each app. Gives the function that closes them. */
export function takeDecisions(services: ApiServices, workspaces: Map<string, Workspace>) {
  const apps = new Map([...workspaces.values()].map((workspace) => [workspace.appToken, workspace]));
  const stops = [...apps].map(([token, first]) => {
    const sharing = [...workspaces].filter(([, { appToken }]) => appToken === token);
    return listen(first, services.logger, async (payload) => {
      const { data } = interaction.safeParse(payload);
      if (data) await respond(services, sharing, data);
    });
  });
  return () => Promise.all(stops.map((stop) => stop()));
}
