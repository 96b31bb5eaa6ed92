import { messageOf } from './text.ts';

const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/;

/** What to change in a PostgreSQL URL, if its TLS settings are why `pg` could not connect. It quotes nothing. */
export function tlsMend(error: unknown): string | undefined {
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  if (UNKNOWN_AUTHORITY.test(code)) {
    return (
      "The server's certificate is checked, with sslmode=require too. Download your provider's CA certificate, and put " +
      'sslmode=verify-full&sslrootcert=/path/to/ca.pem in the URL. With sslmode=no-verify it is encrypted, but not checked.'
    );
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return (
      'The certificate is for another host. Connect by the name that it has, or check only its CA with ' +
      'uselibpqcompat=true&sslmode=verify-ca&sslrootcert=/path/to/ca.pem in the URL.'
    );
  }
  if (syscall === 'open') {
    return "The URL's sslrootcert, sslcert and sslkey must name readable files. In place of sslrootcert=system, give only sslmode=verify-full.";
  }
  const message = messageOf(error);
  if (message === 'The server does not support SSL connections') {
    return 'No sslmode falls back to plain text. Turn TLS on in the server, or put sslmode=disable in the URL.';
  }
  return code === '28000' && /(no encryption|SSL off)$/.test(message)
    ? 'If the server takes only TLS, put sslmode=verify-full in the URL.'
    : undefined;
}
