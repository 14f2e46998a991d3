// What the package's tests share: tools and models that a test moves by hand, and a few checks.

import { Agent, Executor } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';
import { afterEach, beforeEach, expect, vi } from 'vitest';

const { setImmediate } = globalThis;

/** Lets everything happen that can happen without time passing. */
export const drain = () => new Promise((resolve) => setImmediate(resolve));

export const never = () => new Promise(() => {});

export function gate() {
  const opened = {};
  opened.promise = new Promise((resolve, reject) => Object.assign(opened, { resolve, reject }));
  return opened;
}

/** Puts the file's tests on a clock that only {@link advance} moves. */
export function useFakeClock() {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());
}

export async function advance(ms) {
  await drain();
  await vi.advanceTimersByTimeAsync(ms);
  await drain();
}

/** A callback that waits for the test. Each call is kept in `calls`, with its gate. */
export function held() {
  const calls = [];
  const callback = (args, ctx) => {
    calls.push({ args, ctx, ...gate() });
    return calls.at(-1).promise;
  };
  return Object.assign(callback, { calls });
}

/** A tool that ignores its signal and ends when the test says so. */
export function manual(name, options) {
  const execute = held();
  const end = (how) => async (value, index) => {
    await drain();
    execute.calls.at(index ?? -1)[how](value);
    await drain();
  };
  const controls = { runs: execute.calls, finish: end('resolve'), fail: end('reject') };
  return { name, execute, ...controls, ...options };
}

export const background = (name, options) => manual(name, { blocking: false, ...options });

/** A tool that returns at once, with a spy for its `execute`. */
export const instant = (name, output = `${name} done`, options = {}) => ({
  name,
  execute: vi.fn(() => output),
  ...options,
});

export const throwing = (error) => () => {
  throw error;
};

export const call = (name, id = name, args = {}) => ({ id, name, arguments: args });

/** A model's turn that makes these calls. A name stands for a call with that name as its id. */
export const calling = (...calls) => ({
  toolCalls: calls.map((each) => (typeof each === 'string' ? call(each) : each)),
});

export const callsTo = (...calls) => calling(...calls).toolCalls;

/** The result of one call to one tool. */
export async function resultOf(tool, args = {}, options = {}) {
  const executor = Executor.create({ tools: [{ name: 'tool', ...tool }], ...options });
  return (await executor.execute([call('tool', 'id', args)]))[0];
}

export function agentWith(turns, options) {
  const model = scriptedModel(turns);
  return { agent: Agent.create({ model, ...options }), requests: model.requests };
}

/** Shows how a promise stands: `state`, and then `value` or `error`. */
export function track(promise) {
  const tracked = { state: 'pending' };
  promise.then(
    (value) => Object.assign(tracked, { state: 'resolved', value }),
    (error) => Object.assign(tracked, { state: 'rejected', error }),
  );
  return tracked;
}

/** The payloads of these events, as they come, each with its `type`. */
export function record(source, ...types) {
  const events = [];
  for (const type of types) source.on(type, (payload) => events.push({ type, ...payload }));
  return events;
}

export const pluck = (items, field) => items.map((item) => item[field]);
export const statuses = (results) => pluck(results, 'status');
export const roles = (messages) => pluck(messages, 'role');
export const toolMessages = (messages) => messages.filter(({ role }) => role === 'tool');
export const deliveries = (messages) =>
  messages.filter(({ source }) => source === 'async-results').map(({ content }) => content);
export const occurrences = (value, text) => JSON.stringify(value).split(text).length - 1;

/** What providers insist on: unique ids, and each call's result right after its turn, in order. */
export function expectValidHistory(messages) {
  const ids = messages.flatMap(({ toolCalls = [] }) => pluck(toolCalls, 'id'));
  expect(new Set(ids).size).toBe(ids.length);
  let open = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      expect(message.toolCallId).toBe(open.shift());
      expect(message.content).toMatch(/./s);
    } else {
      expect(open).toEqual([]);
      open = pluck(message.toolCalls ?? [], 'id');
    }
  }
  expect(open).toEqual([]);
}
