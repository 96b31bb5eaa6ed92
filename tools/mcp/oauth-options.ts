import { z } from 'zod';
import { isSecureUrl } from '../../values/secure-url.ts';

const word = z.string().min(1);
const issuer = z.string().refine(isSecureUrl, 'expected an https:// URL, or an http:// one on loopback');
/** Separated by spaces. Default: what the server asks for. */
const scope = word.optional();

const clientCredentials = z
  .strictObject({
    grant: z.literal('client_credentials'),
    /** The only authorization server that is given these credentials. */
    issuer,
    clientId: word,
    clientSecret: word.optional(),
    /** In PKCS #8 PEM form, for `private_key_jwt`. */
    privateKey: word.optional(),
    algorithm: z
      .enum(['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512'])
      .default('RS256'),
    scope,
  })
  .refine(({ clientSecret, privateKey }) => !clientSecret !== !privateKey, 'give either clientSecret or privateKey');

const authorizationCode = z
  .strictObject({
    grant: z.literal('authorization_code'),
    issuer: issuer.optional(),
    clientId: word.optional(),
    clientSecret: word.optional(),
    /** The URL of a Client ID Metadata Document that you host. */
    clientMetadataUrl: z.url({ protocol: /^https$/ }).optional(),
    scope,
  })
  .refine(
    ({ issuer, clientId, clientSecret }) => !issuer === !clientId && (clientId || !clientSecret),
    'a registered client needs both its clientId and its issuer',
  );

export const oauthOptions = z.discriminatedUnion('grant', [clientCredentials, authorizationCode]);

export type OAuthOptions = z.input<typeof oauthOptions>;
export type OAuthSettings = z.output<typeof oauthOptions>;
export type ClientCredentials = z.output<typeof clientCredentials>;
export type AuthorizationCode = z.output<typeof authorizationCode>;
