// Values that make careless code throw as it looks at them. Each is made afresh.

import { inspect } from 'node:util';

const boom = () => {
  throw new Error('boom');
};
const unreadable = (...fields) =>
  Object.defineProperties(
    {},
    Object.fromEntries(fields.map((field) => [field, { get: boom, enumerable: true }])),
  );

export const oddValues = {
  undefined: () => undefined,
  null: () => null,
  'a symbol': () => Symbol('odd'),
  'a BigInt': () => 1n,
  'a function': () => boom,
  'an object with no prototype': () => Object.create(null),
  'a revoked proxy': () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    return proxy;
  },
  'a proxy whose every trap throws': () => new Proxy({}, new Proxy({}, { get: () => boom })),
  'throwing getters': () =>
    unreadable('message', 'name', 'args', 'result', 'approved', 'text', 'content'),
  'a throwing then getter': () => unreadable('then'),
  // biome-ignore lint/suspicious/noThenProperty: it is meant to be mistaken for a promise
  'a throwing thenable': () => ({ then: boom }),
  'a throwing toJSON': () => ({ toJSON: boom, toString: boom, [inspect.custom]: boom }),
  'a retryable error with unreadable headers': () =>
    Object.assign(unreadable('responseHeaders'), { isRetryable: true }),
  'a cycle': () => {
    const cycle = {};
    return Object.assign(cycle, { args: cycle, result: cycle, approved: true });
  },
  'deep nesting': () => Array.from({ length: 20_000 }).reduce((inner) => ({ inner }), {}),
};
