// Slack's SDK, set up to neither retry nor log by itself.
import { type Logger, LogLevel, WebAPIPlatformError, WebClient } from '@slack/web-api';
import { errorFields } from '../../core/logger.ts';
import type { Workspace } from './options.ts';

const ignore = () => {};

/** The SDK's lines quote what was sent. */
export const UNLOGGED: Logger = {
  ...{ debug: ignore, info: ignore, warn: ignore, error: ignore },
  ...{ setLevel: ignore, setName: ignore, getLevel: () => LogLevel.ERROR },
};

export const clientOptionsOf = ({ apiUrl }: Workspace) => ({
  slackApiUrl: apiUrl,
  timeout: 10_000,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
});

export const botOf = (workspace: Workspace) =>
  new WebClient(workspace.botToken, { ...clientOptionsOf(workspace), logger: UNLOGGED });

/** Slack's own code for a call that it refused, such as `not_in_channel`. */
export const refusalIn = (error: unknown) =>
  error instanceof WebAPIPlatformError ? /^\w{1,64}$/.exec(error.data.error)?.[0] : undefined;

export const failureFields = (error: unknown) => ({ ...errorFields(error), slack: refusalIn(error) });
