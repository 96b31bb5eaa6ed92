const HTTP_STATUS = {
  invalid_request: 400,
  modality_mismatch: 400,
  unauthenticated: 401,
  forbidden: 403,
  own_proposal: 403,
  key_suspended: 403,
  not_found: 404,
  session_closed: 409,
  already_decided: 409,
  proposal_withdrawn: 409,
  stale_digest: 409,
  stale_version: 409,
  already_resolved: 409,
  not_ready: 409,
  unacknowledged: 409,
  already_taken: 409,
  not_handed_over: 409,
  cannot_undo: 409,
  proposal_expired: 410,
  erased: 410,
  too_large: 413,
  unsupported_file: 415,
  unreadable_file: 422,
  idempotency_key_reused: 422,
  edit_refused: 422,
  rate_limited: 429,
  quota_exceeded: 429,
  inbox_full: 429,
  overloaded: 429,
  internal: 500,
  invalid_config: 500,
  setup_failed: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof HTTP_STATUS;

/** A failure whose message is written for the person who caused it or can mend it. */
export class BridleError extends Error {
  override readonly name = 'BridleError';
  readonly code: ErrorCode;
  readonly status: number;
  /** Further members of the API's problem document, such as the decision that won a race. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.status = HTTP_STATUS[code];
    this.details = details;
  }
}

export const keyReused = () =>
  new BridleError('idempotency_key_reused', 'Idempotency-Key: this key was already used for a different request');

/** A server that start-up needs does not answer. Unlike one that refuses, it may yet come up. */
export class UnreachableError extends BridleError {
  constructor(message: string) {
    super('setup_failed', message);
  }
}
