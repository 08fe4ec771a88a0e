import { CALL_DEADLINE_MS } from './limits';

/** One message, declared once for both ends: its name, what it takes, what it returns and how long it may take. */
export interface Request<Params, Result> {
  readonly method: string;
  readonly deadlineMs: number;
  readonly schema?: Schema<Params>;
  /** Never set: it only carries the types. */
  readonly signature?: (params: Params) => Result;
}

export interface Schema<Value> {
  safeParse(
    input: unknown,
  ): { success: true; data: Value } | { success: false; error: { issues: { path: PropertyKey[]; message: string }[] } };
}

export type ParamsOf<R> = R extends Request<infer Params, infer _Result> ? Params : never;

/** Declares a request whose parameters are validated on arrival: `request('name', schema).returns<Result>()`. */
export function request<Params>(
  method: string,
  schema: Schema<Params>,
  deadlineMs = CALL_DEADLINE_MS,
): { returns<Result = null>(): Request<Params, Result> } {
  return { returns: () => ({ method, schema, deadlineMs }) };
}
