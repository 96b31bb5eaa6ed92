import { z } from 'zod';
import type { Tool, ToolContext } from '../../core/types/tool.ts';
import { ToolRefusal } from '../../core/types/tool.ts';
import { sha256 } from '../../values/digest.ts';
import { parseOptions } from '../../values/options.ts';
import { adjustedTool } from '../toolkit.ts';
import { address, headerText, mailOptions } from './options.ts';

export type MailToolOptions = z.input<typeof mailOptions>;

const MAX_TEXT_CHARS = 100_000;

/** `send_mail`: plain text, from one fixed sender, to addresses on the allowlist. */
export function mailTool(options: MailToolOptions): Tool {
  const { smtp, from, fromName, maxRecipients, tool } = parseOptions('mailTool', mailOptions, options);
  const addresses = z.array(address).max(maxRecipients);
  const input = z
    .strictObject({
      // A single address is accepted too, because that is what `bind` fills in.
      to: z
        .preprocess((to) => (typeof to === 'string' ? [to] : to), addresses.min(1))
        .describe('Bare addresses, without names'),
      cc: addresses.default([]),
      subject: headerText,
      text: z.string().min(1).max(MAX_TEXT_CHARS).describe('The whole message, in plain text'),
    })
    .refine(({ to, cc }) => to.length + cc.length <= maxRecipients, {
      path: ['cc'],
      error: `to and cc together may have at most ${maxRecipients} addresses`,
    });

  function envelopeOf({ to, cc }: z.output<typeof input>, { mayReach }: ToolContext) {
    const recipients = [...new Set([...to, ...cc])];
    const barred = recipients.find((recipient) => !mayReach(recipient));
    if (barred) throw new ToolRefusal(`"${barred}" is not on the allowlist.`);
    return { from, to: recipients };
  }

  return adjustedTool(tool, {
    name: 'send_mail',
    description: `Send a plain-text email from ${from}`,
    tier: 'egress',
    recipients: ['to', 'cc'],
    input,
    dryRun: (args, context) =>
      [
        `From: ${fromName ? `${fromName} <${from}>` : from}`,
        `Recipients: ${envelopeOf(args, context).to.join(', ')}`,
        `Subject: ${args.subject}`,
        '',
        args.text,
      ].join('\n'),
    async run(args, context) {
      const { sendMail } = await import('./smtp.ts');
      const messageId = `<${sha256(context.idempotencyKey).slice(0, 32)}@${from.split('@')[1]}>`;
      const { to, cc, subject, text } = args;
      const message = { from: { name: fromName ?? '', address: from }, to, cc, subject, text, messageId };
      return { messageId, ...(await sendMail(smtp, envelopeOf(args, context), message, context.signal)) };
    },
  });
}
