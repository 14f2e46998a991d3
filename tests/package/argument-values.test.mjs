// Each kind of mistaken value, in each place that a schema can put it.

import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentWith, call, calling, instant } from './support.mjs';

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const tagged = (kind, v) => z.object({ kind: z.literal(kind), v });

/** A schema around the value's own, and arguments around the value's text. */
const places = {
  'at the top': [(v) => z.object({ v }), (v) => `{"v":${v}}`],
  nested: [(v) => z.object({ a: z.object({ v }) }), (v) => `{"a":{"v":${v}}}`],
  'in a list': [(v) => z.object({ v: z.array(v) }), (v) => `{"v":[${v},${v}]}`],
  'in a tuple': [(v) => z.object({ v: z.tuple([z.string(), v]) }), (v) => `{"v":["1",${v}]}`],
  'in a record': [(v) => z.object({ a: z.record(z.string(), v) }), (v) => `{"a":{"v":${v}}}`],
  'in a nullable': [(v) => z.object({ a: z.object({ v }).nullable() }), (v) => `{"a":{"v":${v}}}`],
  'in a tagged union': [
    (v) =>
      z.object({
        a: z.discriminatedUnion('kind', [tagged('other', z.string()), tagged('this', v)]),
      }),
    (v) => `{"a":{"kind":"this","v":${v}}}`,
  ],
  'behind a recursive $ref': [
    (v) => {
      const node = z.object({ v: v.optional(), next: z.lazy(() => node).optional() });
      return z.object({ head: node });
    },
    (v) => `{"head":{"next":{"v":${v}}}}`,
  ],
};

const repaired = [
  ['an integer as text', z.int(), '"-12"', '-12'],
  ['a fraction as text', z.number(), '"0.25"', '0.25'],
  ['a boolean as text', z.boolean(), '"true"', 'true'],
  ['a list as text', z.array(z.int()), '"[1, \\"2\\"]"', '[1,2]'],
  ['an object as text', z.object({ on: z.boolean() }), '"{\\"on\\":false}"', '{"on":false}'],
  ['null for an optional field', z.object({ n: z.int().optional() }), '{"n":null}', '{}'],
  ['long digits where text is wanted', z.string(), '1234567890123456789', '"1234567890123456789"'],
  ['a huge float', z.number(), '1.989e30', '1.989e30'],
  [
    'text and null that the schema allows, beside a mistake',
    z.object({ either: z.union([z.number(), z.string()]), maybe: z.int().nullish(), n: z.int() }),
    '{"either":"007","maybe":null,"n":"7"}',
    '{"either":"007","maybe":null,"n":7}',
  ],
  [
    'text that reads as a number where either will do, beside a mistake',
    z.object({ either: z.union([z.number(), z.string()]), n: z.int() }),
    '{"either":"7","n":"7"}',
    '{"either":"7","n":7}',
  ],
];

const refused = [
  ['blank text for a number', z.number(), '" "', /number/],
  ['hexadecimal for a number', z.number(), '"0x10"', /number/],
  ['a fraction for an integer', z.int(), '"2.5"', /int|number/],
  ['"no" for a boolean', z.boolean(), '"no"', /boolean/],
  ['null for a required field', z.object({ n: z.int() }), '{"n":null}', /int|number/],
  ['a cut-off list as text', z.array(z.int()), '"[1, 2"', /array/],
  ['an integer that would be rounded', z.int(), '-1234567890123456789', /exactly/],
  ['the same as text', z.int(), '"1234567890123456789"', /exactly|int|number/],
];

async function sending(parameters, text) {
  const tool = instant('a', 'ok', { parameters });
  const { agent } = agentWith([calling(call('a', 'id', text)), 'ok'], { tools: [tool] });
  await agent.run('go');
  const [, { toolCalls }, { content }] = agent.messages;
  return { ran: tool.execute.mock.calls[0]?.[0], replayed: toolCalls[0].arguments, content };
}

describe.each([
  ['zod', (schema) => schema],
  ['JSON Schema', (schema) => JSON.parse(JSON.stringify(z.toJSONSchema(schema)))],
])('with %s', (_, spell) => {
  test.each(repaired)('%s runs', async (_, schema, sent, meant) => {
    for (const [place, [around, within]] of Object.entries(places)) {
      const args = JSON.parse(within(meant));
      const outcome = await sending(spell(around(schema)), within(sent));
      expect(outcome, place).toEqual({ ran: args, replayed: args, content: 'ok' });
    }
  });

  test.each(refused)('%s is refused, naming the field', async (_, schema, sent, wanted) => {
    for (const [place, [around, within]] of Object.entries(places)) {
      const { ran, content } = await sending(spell(around(schema)), within(sent));
      expect(ran, place).toBeUndefined();
      expect(content, place).toMatch(/^Error: .*\bv\b/);
      expect(content, place).toMatch(wanted);
    }
  });
});

test('a value is found behind definitions and allOf', async () => {
  const parameters = {
    allOf: [object({ n: { $ref: '#/definitions/count' } }), object({ on: { type: 'boolean' } })],
    definitions: { count: { type: 'integer' } },
  };
  expect((await sending(parameters, '{"n":"3","on":"false"}')).ran).toEqual({ n: 3, on: false });
});

test('an integer that would be rounded is refused where the schema says nothing', async () => {
  const { ran, content } = await sending(undefined, '{"ids":[1234567890123456789]}');
  expect([ran, content]).toEqual([undefined, expect.stringMatching(/ids.*exactly/)]);
});
