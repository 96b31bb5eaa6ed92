import { z } from 'zod';
import type { Tool } from '../../../core/types/tool.ts';
import { adjustedTool, adjustments } from '../../../tools/toolkit.ts';
import { parseOptions } from '../../../values/options.ts';
import { phoneNumber } from '../schema.ts';
import { telnyxAccess, telnyxClient } from '../telnyx/client.ts';
import { MESSAGE_CHARS } from './text.ts';

const smsOptions = telnyxAccess.extend({ from: phoneNumber, tool: adjustments.prefault({}) });
export type SmsToolOptions = z.input<typeof smsOptions>;

/** `send_sms`: one text, from one fixed number, to a number that is on the allowlist and has not texted STOP. */
export function smsTool(options: SmsToolOptions): Tool {
  const { from, tool, ...access } = parseOptions('smsTool', smsOptions, options);
  const telnyx = telnyxClient(access);
  return adjustedTool(tool, {
    name: 'send_sms',
    description: `Send a text message from ${from}`,
    tier: 'egress',
    recipients: ['to'],
    input: z.strictObject({ to: phoneNumber, text: z.string().trim().min(1).max(MESSAGE_CHARS) }),
    dryRun: ({ to, text }) => `From: ${from}\nTo: ${to}\n\n${text}`,
    run: async ({ to, text }) => ({ messageId: await telnyx.sendText({ from, to, text }) }),
  });
}
