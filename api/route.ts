// A route is a value that holds its schema beside its handler. The server, the OpenAPI document and the client are all
// made from these values.
import type {
  FastifyContextConfig,
  FastifySchema,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
  RouteGenericInterface,
  RouteHandlerMethod,
  RouteShorthandOptions,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { type ApiServices, type App, keyedHeaders } from './context.ts';
import type { Call, CallOf, Endpoint, ResponsesOf, RouteEntry } from './route-calls.ts';

type Responses = Record<number, unknown>;

interface RouteSpec<Services> {
  access: NonNullable<FastifyContextConfig['access']>;
  summary: string;
  params?: z.ZodType;
  querystring?: z.ZodType;
  headers?: z.ZodType;
  body?: z.ZodType;
  /** Makes the client ask for a body that is not valid when empty, though each of its fields is optional. */
  bodyRequired?: true;
  /** By status. Give a function if a schema is known only at run time. */
  response: Responses | ((services: Services) => Responses);
  /** The handler recognises a repeat by its `Idempotency-Key`, so the client's method takes `RequestOptions`. */
  keyed?: true;
  /** Sends the answer as it is, without passing it through its schema. */
  verbatim?: true;
  /** Further options for Fastify, such as limits. */
  options?(services: Services): RouteShorthandOptions;
}

export interface Route<Name extends string | null = string | null, Client extends Call = Call, Services = ApiServices> {
  /** The client's method, such as `sessions.create`, or null if the client has none. */
  name: Name;
  entry: RouteEntry;
  addTo(app: App, services: Services): void;
  /** Never set. It carries the type of the client's method. */
  call?: Client;
}

type FastifyHandler<Spec> = RouteHandlerMethod<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  RouteGenericInterface,
  unknown,
  Pick<Spec, keyof Spec & ('params' | 'querystring' | 'headers' | 'body')> & { response: ResponsesOf<Spec> },
  ZodTypeProvider
>;

type Handler<Spec, Services> = (
  request: Parameters<FastifyHandler<Spec>>[0],
  services: Services,
  reply: Parameters<FastifyHandler<Spec>>[1],
) => ReturnType<FastifyHandler<Spec>>;

/** Gives a `route` whose handlers get more than the API's own services. */
export function routeWith<Services extends ApiServices>() {
  return <Name extends string | null, At extends Endpoint, Spec extends RouteSpec<Services>>(
    name: Name,
    endpoint: At,
    spec: Spec,
    handler: NoInfer<Handler<Spec, Services>>,
  ): Route<Name, CallOf<At, Spec>, Services> => {
    const [method, path] = endpoint.split(' ') as [RouteEntry['method'], string];
    type Given = Parameters<FastifyHandler<Spec>>;
    return {
      name,
      entry: { method, path, hasInput: Boolean(spec.body ?? spec.querystring), keyed: spec.keyed ?? false },
      addTo(app, services) {
        app.route({
          ...fastifyOptionsOf(spec, services),
          method,
          url: path,
          handler: (request, reply) => handler(request as Given[0], services, reply as Given[1]),
        });
      },
    };
  };
}

export const route = routeWith<ApiServices>();

function fastifyOptionsOf<Services>(spec: RouteSpec<Services>, services: Services): RouteShorthandOptions {
  const { access, response, keyed, verbatim, options, bodyRequired: _, ...described } = spec;
  const further = options?.(services);
  const schema: FastifySchema = {
    ...(keyed && { headers: keyedHeaders }),
    ...described,
    response: typeof response === 'function' ? response(services) : response,
  };
  return {
    ...further,
    ...(verbatim && { serializerCompiler: () => JSON.stringify }),
    config: { ...further?.config, access },
    schema,
  };
}
