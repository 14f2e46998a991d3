// The validator accepts any schema, and with a mistaken one accepts or refuses every call.
// This finds such mistakes while they can still be reported to the programmer.

import type { JsonSchema } from '../types/tools.js';
import { isRecord } from '../values/data.js';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not'];

/** A checked copy of a schema, with OpenAPI's `nullable` spelt as JSON Schema spells it. */
export function standardise(source: JsonSchema): JsonSchema {
  const root: JsonSchema = JSON.parse(JSON.stringify(source, refuseStandardSchemas));
  refuseBareFields(root);
  visit(root, '#', root);
  return root;
}

function refuseStandardSchemas(this: JsonSchema, key: string, value: unknown): unknown {
  if (key && isRecord(this[key]) && '~standard' in this[key] && !('type' in this)) {
    throw new Error(`"${key}" is a schema in a plain object. Wrap the fields, as in z.object().`);
  }
  return value;
}

/** `{ city: { type: 'string' } }` is a valid schema, which has no fields and accepts anything. */
function refuseBareFields(root: JsonSchema): void {
  const keywords = [...SCHEMA_MAPS, ...SCHEMAS, 'if', 'then', 'else', 'propertyNames'];
  const isField = (key: string): boolean =>
    isRecord(root[key]) && 'type' in root[key] && !keywords.includes(key);
  const field = root.properties ? undefined : Object.keys(root).find(isField);
  if (field) throw new Error(`"${field}" belongs in { "type": "object", "properties": { … } }.`);
}

function visit(schema: unknown, at: string, root: JsonSchema): void {
  if (typeof schema === 'boolean') return;
  if (!isRecord(schema)) throw new Error(`${at} must be a schema, such as { "type": "string" }.`);
  const types = [schema.type ?? []].flat();
  const unknown = types.find((type) => !TYPES.includes(type as string));
  if (unknown !== undefined) {
    throw new Error(
      `${at}/type is ${JSON.stringify(unknown)}. The choices are ${TYPES.join(', ')}.`,
    );
  }
  if (schema.required !== undefined && !Array.isArray(schema.required)) {
    throw new Error(`${at}/required must be a list of names, beside "properties".`);
  }
  if (typeof schema.$ref === 'string' && !resolves(schema.$ref, root)) {
    throw new Error(`${at}/$ref points to "${schema.$ref}", which is not in the schema.`);
  }
  if (schema.nullable === true && types.length > 0 && !types.includes('null')) {
    schema.type = [...types, 'null'];
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
    delete schema.nullable;
  }
  for (const keyword of [...SCHEMA_MAPS, ...SCHEMAS]) {
    const child = schema[keyword];
    if (child === undefined) continue;
    const many = Array.isArray(child) || (SCHEMA_MAPS.includes(keyword) && isRecord(child));
    if (!many) visit(child, `${at}/${keyword}`, root);
    else
      for (const [key, each] of Object.entries(child)) visit(each, `${at}/${keyword}/${key}`, root);
  }
}

function resolves(reference: string, root: JsonSchema): boolean {
  // A reference by `$id` or `$anchor` is the validator's to follow.
  if (!/^#(\/|$)/.test(reference)) return /"\$(id|anchor)":/.test(JSON.stringify(root));
  const steps = decodeURIComponent(reference).split('/').slice(1);
  const follow = (node: unknown, step: string): unknown =>
    (node as JsonSchema | undefined)?.[step.replaceAll('~1', '/').replaceAll('~0', '~')];
  return steps.reduce(follow, root) !== undefined;
}
