import { CUSTOMER_ROUTES } from '#route-table';
import type { customerRoutes } from '../api/routes/customer.ts';
import type { NewAttachment } from '../core/types/attachments.ts';
import type { CustomerConfirmation, CustomerFrame } from '../resources/customer.ts';
import type { Confirmation } from '../resources/requests.ts';
import { uploadTo } from './artifacts.ts';
import { methodsOf } from './derive.ts';
import { ApiError, type ClientOptions, createTransport, type RequestOptions, type Transport } from './http.ts';
import { type StreamOptions, streamFrames } from './stream.ts';

export interface CustomerClientOptions extends Pick<ClientOptions, 'url' | 'retryForMs'> {
  /** A customer token, or a function that gets one from your backend. It is called again when one has expired. */
  token: string | (() => string | Promise<string>);
}

/** For the browser of a session's subject. */
export function createCustomerClient(options: CustomerClientOptions) {
  const withToken = renewing(options);
  const derived = methodsOf<(typeof customerRoutes)[number]>(CUSTOMER_ROUTES, {
    get: (...args) => withToken((http) => http.get(...args)),
    post: (...args) => withToken((http) => http.post(...args)),
  });
  const answer =
    (decision: Confirmation['decision']) =>
    ({ id, digest }: Pick<CustomerConfirmation, 'id' | 'digest'>, request?: RequestOptions) =>
      derived.confirm(id, { decision, digest }, request);
  const send: Transport['send'] = (...args) => withToken((http) => http.send(...args));
  const isLast = (frame: CustomerFrame) => frame.type === 'session' && frame.status === 'closed';

  return {
    session: derived.session,
    messages: derived.messages,
    upload: (file: Blob, request?: RequestOptions) => uploadTo(send, '/v1/customer/artifacts', file, request?.signal),
    send: (message: string | { text?: string; attachments?: NewAttachment[] }, request?: RequestOptions) =>
      derived.send(typeof message === 'string' ? { text: message } : message, request),
    /** Follows messages and the status until the conversation is closed, resuming by itself. */
    stream: (stream?: StreamOptions) => streamFrames(send, '/v1/customer/stream', isLast, stream),
    rate: derived.rate,
    stop: derived.stop,
    answerCall: derived.answerCall,
    confirm: answer('confirm'),
    decline: answer('decline'),
  };
}

export type CustomerClient = ReturnType<typeof createCustomerClient>;

/** A request that was refused for its token did nothing, so it is safe to make again with a new one. */
function renewing({ token, ...options }: CustomerClientOptions) {
  let current: Promise<Transport> | undefined;

  function connect(): Promise<Transport> {
    current ??= Promise.resolve()
      .then(typeof token === 'string' ? () => token : token)
      .then(
        (apiKey) => createTransport({ ...options, apiKey }),
        (error) => {
          current = undefined;
          throw error;
        },
      );
    return current;
  }

  return async <Result>(use: (http: Transport) => Promise<Result>): Promise<Result> => {
    const tried = connect();
    const http = await tried;
    try {
      return await use(http);
    } catch (error) {
      if (typeof token === 'string' || !(error instanceof ApiError && error.status === 401)) throw error;
      if (current === tried) current = undefined;
      return use(await connect());
    }
  };
}
