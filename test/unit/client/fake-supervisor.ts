import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Hello } from '../../../src/protocol/supervisor';

/**
 * Stands in for the supervisor of every `Client` that is imported after this call. `answers` has a function for each
 * method that returns more than null. `asked` lists the requests that arrived.
 */
export function fakeSupervisor(answers = {}) {
  const asked = [];
  let update = { revision: 0, changed: [], removed: [], warnings: [] };
  const polls = [];
  answers['sessions/watch'] = async ({ revision }) => {
    if (revision === update.revision) await new Promise((resolve) => polls.push(resolve));
    return update;
  };
  const call = async ({ method }, params) => {
    asked.push({ method, params });
    return method in answers ? structuredClone(await answers[method](params)) : null;
  };
  const link = { call, tell: call, onClose() {}, close() {} };

  vi.resetModules();
  vi.stubEnv('BELAY_HOME', join(tmpdir(), `belay-absent-${crypto.randomUUID()}`));
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.doMock('../../../src/client/connect', () => ({
    async connectToSupervisor({ introduce }) {
      await call(Hello, introduce());
      return { link, supervisor: { version: '9.0.0', capabilities: { includes: () => true } } };
    },
  }));

  return {
    asked,
    paramsOf: (request) => asked.filter(({ method }) => method === request.method).map(({ params }) => params),
    /** Replaces the list of sessions. */
    publish(...changed) {
      const removed = update.changed.map(({ id }) => id).filter((id) => !changed.some((kept) => kept.id === id));
      update = { ...update, revision: update.revision + 1, changed, removed };
      for (const answer of polls.splice(0)) answer();
    },
  };
}

/** Lets all that is under way in this process finish. The fakes use no timer and no I/O. */
export const settled = () => new Promise((resolve) => setImmediate(resolve));
