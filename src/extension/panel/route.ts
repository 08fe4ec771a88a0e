import type { Client } from '../../client/client';
import { BelayError } from '../../protocol/errors';
import type { Request } from '../../protocol/request';
import type { Panel, Route } from './panel';

/** Serves one request of a panel's page, after checking what it sent. */
export function route<Params, Result>(
  request: Request<Params, Result>,
  handle: (params: Params, panel: Panel) => null extends Result ? unknown : Result | Promise<Result>,
): [string, Route] {
  const serve: Route = (params, panel) => {
    const parsed = request.schema?.safeParse(params);
    if (!parsed?.success) throw new BelayError(`That is not valid for ${request.method}.`);
    return handle(parsed.data, panel);
  };
  return [request.method, serve];
}

/** Passes a request on to the supervisor. The window's client refuses what Restricted Mode does not allow. */
export function passOn<Params>(client: Client, request: Request<Params, unknown>): [string, Route] {
  return route(request, (params) => client.call(request, params));
}
