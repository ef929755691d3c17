import { Context } from 'hono';
import { problemResponse } from '../../api/http/problem.ts';
import { Refusal } from '../../model/refusal.ts';

/** A 503 as the app would give it, for when there is no app to ask. */
export function unavailable(request: Request, detail: string): Response {
  return problemResponse(new Context(request), new Refusal('unavailable', detail));
}
