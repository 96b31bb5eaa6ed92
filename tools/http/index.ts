import { z } from 'zod';
import type { Tool } from '../../core/types/tool.ts';
import { parseOptions } from '../../values/options.ts';
import { memberTool } from '../toolkit.ts';
import { httpOptions } from './options.ts';

export type HttpToolsOptions = z.input<typeof httpOptions>;

const MAX_BODY_CHARS = 1_000_000;

/** Normalized, so that a policy and a reviewer see the URL that is requested, and not `/public/../admin`. */
const url = z
  .string()
  .max(8000)
  .refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ''), 'expected an http: or https: URL')
  .overwrite((text) => URL.parse(text)?.href ?? text);

const mediaType = z.string().regex(/^[ -~]{1,200}$/, 'expected a media type, such as application/json');

/** `http_get` and `http_request`, for hosts on the allowlist. */
export function httpTools(options: HttpToolsOptions = {}): Tool[] {
  const settings = parseOptions('httpTools', httpOptions, options);
  const credentials = settings.credential ? [settings.credential] : undefined;
  const requests = () => import('./requests.ts');
  return [
    ...memberTool(settings.get, {
      name: 'http_get',
      description: 'Fetch a URL as text. Only hosts on the allowlist can be reached',
      tier: 'read',
      lane: 'queued',
      credentials,
      recipients: ['url'],
      input: z.strictObject({ url, accept: mediaType.default('*/*') }),
      run: async ({ url, accept }, context) => (await requests()).get(settings, new URL(url), { accept }, context),
    }),
    ...memberTool(settings.request, {
      name: 'http_request',
      description: 'Send an HTTP request that changes something. Only hosts on the allowlist can be reached',
      tier: 'egress',
      credentials,
      recipients: ['url'],
      input: z.strictObject({
        method: z.enum(['POST', 'PUT', 'PATCH', 'DELETE']),
        url,
        body: z.string().max(MAX_BODY_CHARS).optional(),
        contentType: mediaType.default('application/json'),
      }),
      async run({ method, url, body, contentType }, context) {
        const headers = { ...(body !== undefined && { 'content-type': contentType }) };
        return (await requests()).request(settings, new URL(url), { method, headers, body }, context);
      },
    }),
  ];
}
