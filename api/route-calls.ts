// How a route's schema becomes a client's method: the path's parameters in order, then the body or the query.
import type { z } from 'zod';

export type Endpoint = `${'GET' | 'POST'} /${string}`;

/** All that the client knows of a route at run time. */
export interface RouteEntry {
  method: 'GET' | 'POST';
  path: string;
  /** Whether it takes a body or a query. */
  hasInput: boolean;
  keyed: boolean;
}

export interface Call {
  args: unknown[];
  result: unknown;
  keyed: boolean;
}

export type CallOf<At extends Endpoint, Spec> = {
  args: [...PathArgs<At, Spec extends { params: infer Params } ? z.output<Params> : unknown>, ...InputArgs<Spec>];
  result: ResultOf<ResponsesOf<Spec>>;
  keyed: Spec extends { keyed: true } ? true : false;
} extends infer Computed extends Call
  ? // Mapped, so that declaration files hold these plain types and no schemas.
    { [Key in keyof Computed]: Computed[Key] }
  : never;

export type ResponsesOf<Spec> = Spec extends { response: infer Given }
  ? Given extends (services: never) => infer Made
    ? Made
    : Given
  : never;

type ResultOf<Responses> = z.output<Responses[keyof Responses & (200 | 201 | 202)]>;

type PathArgs<Path, Params> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? [...PathArg<Name, Params>, ...PathArgs<Rest, Params>]
  : Path extends `${string}:${infer Name}`
    ? PathArg<Name, Params>
    : [];

/** A label cannot be computed, so the common ones are listed for an editor to show. */
type PathArg<Name, Params, Value = Params[Name & keyof Params]> = Name extends 'id'
  ? [id: Value]
  : Name extends 'name'
    ? [name: Value]
    : Name extends 'version'
      ? [version: Value]
      : [key: Value];

type InputArgs<Spec> = Spec extends { body: infer Body }
  ? Spec extends { bodyRequired: true }
    ? [body: z.input<Body>]
    : Record<never, never> extends z.input<Body>
      ? [body?: z.input<Body>]
      : [body: z.input<Body>]
  : Spec extends { querystring: infer Query }
    ? [query?: z.input<Query>]
    : [];
