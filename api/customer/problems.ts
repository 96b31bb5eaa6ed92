import { BridleError, type ErrorCode } from '../../values/errors.ts';

const WORDING: Partial<Record<ErrorCode, string>> = {
  invalid_request: 'The request is not valid',
  unauthenticated: 'Send a customer token that has not expired, as Authorization: Bearer <token>',
  not_found: 'There is no such confirmation, call or message',
  session_closed: 'This conversation is closed',
  erased: 'This conversation is no longer kept',
  already_decided: 'This has already been answered',
  already_resolved: 'This has already ended',
  not_ready: 'This cannot be done at the moment',
  proposal_withdrawn: 'This no longer needs an answer',
  proposal_expired: 'The time to answer this has passed',
  stale_digest: 'digest: this is not the digest of what waits for your confirmation',
  idempotency_key_reused: 'Idempotency-Key: this key was already used for a different request',
  too_large: 'The request is too large',
  modality_mismatch: '400 ModalityMismatch: the file is not of the kind that it was attached as',
  unsupported_file: 'This kind of file is not taken, or the file is not what its name says',
  unreadable_file: 'The file is damaged, empty or locked',
  quota_exceeded: 'Too many files have been uploaded and not sent',
  rate_limited: 'Too many requests. Try again shortly',
  inbox_full: 'Too many messages are waiting for an answer',
  overloaded: 'The service is busy. Try again shortly',
  unavailable: 'The service is not available. Try again shortly',
};

/** An error for staff may name people and hold whole proposals, so a customer gets only a code and a fixed message. */
export function forCustomer({ code }: BridleError): BridleError {
  const wording = WORDING[code];
  return wording ? new BridleError(code, wording) : new BridleError('internal', 'Something went wrong');
}
