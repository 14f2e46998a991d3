// A tool's `parameters`, of either kind, as a JSON Schema for the model and a check for us.

import { Compile, type Validator } from 'typebox/schema';
import type { Awaitable, JsonSchema, ToolDefinition } from '../types/tools.js';
import { deepFreeze, isRecord, isThenable } from '../values/data.js';
import { messageOf } from '../values/text.js';
import { refuse } from './check.js';
import { standardise } from './json-schema.js';

/** The arguments that the tool gets, or what is wrong with them. */
export type Validation = { value: unknown; issues?: undefined } | { issues: readonly Issue[] };
type Issue = { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] };

export interface Schema {
  json: ToolDefinition['parameters'];
  /** `json` as text, kept from the first repair. */
  text?: string;
  validate(args: unknown): Awaitable<Validation>;
}

interface Standard {
  vendor: string;
  validate(value: unknown): Awaitable<Validation>;
  jsonSchema?: { input(options: { target: string }): JsonSchema };
}

const CONVERTERS: Record<string, string> = {
  valibot: 'Wrap it in toStandardJsonSchema() from @valibot/to-json-schema.',
  zod: 'Pass z.toJSONSchema(schema) instead, or import z from "zod" 4.2 or later.',
};
const ISSUES_SHOWN = 10;
const ANY_OBJECT = {};
const compiled = new WeakMap<object, Schema>();

/** Compiles once for each schema object, however many conversations use it. */
export function schemaOf(parameters: object | undefined, field: () => string): Schema {
  const source = parameters ?? ANY_OBJECT;
  let schema = compiled.get(source);
  if (!schema) {
    try {
      schema = compile(source);
    } catch (error) {
      refuse(field(), `is not a usable schema: ${messageOf(error)}`);
    }
    compiled.set(source, schema);
  }
  return schema;
}

/** One line for the model, naming each field that is wrong and what was expected of it. */
export function describeIssues(issues: readonly Issue[]): string {
  const lines = issues.slice(0, ISSUES_SHOWN).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
    return keys.length > 0 ? `${keys.join('.')}: ${message}` : message;
  });
  if (issues.length > ISSUES_SHOWN) lines.push(`and ${issues.length - ISSUES_SHOWN} more`);
  return [...new Set(lines)].join('; ');
}

function compile(source: object): Schema {
  const standard = (source as { '~standard'?: Standard })['~standard'];
  if (!standard) {
    const json = objectSchema(source);
    const validator = Compile(json);
    return {
      json,
      validate: (value) => (validator.Check(value) ? { value } : explain(validator, value)),
    };
  }
  if (!standard.jsonSchema) {
    const fix = CONVERTERS[standard.vendor] ?? "Pass the JSON Schema from its library's converter.";
    throw new Error(`this ${standard.vendor} schema cannot give its JSON Schema. ${fix}`);
  }
  const json = objectSchema(standard.jsonSchema.input({ target: 'draft-2020-12' }));
  return { json, validate: (value) => standard.validate(value) };
}

/** Providers insist on `type: 'object'`, and some on `properties`. */
function objectSchema(source: unknown): Schema['json'] {
  if (!isRecord(source) || isThenable(source)) throw new Error('it must be an object.');
  const { $schema: _dialect, type = 'object', ...rest } = standardise(source);
  if (![type].flat().includes('object'))
    throw new Error(`its type must be "object", not "${type}".`);
  // Every conversation that has this schema shares it.
  return deepFreeze({ type: 'object', properties: {}, ...rest });
}

function explain(validator: Validator, value: unknown): Validation {
  const issues = validator.Errors(value)[1].map(({ instancePath, message, params }): Issue => {
    const { allowedValue, allowedValues, additionalProperties } = params as Record<string, unknown>;
    const detail = allowedValue ?? allowedValues ?? additionalProperties;
    const path = instancePath.split('/').slice(1);
    return {
      path,
      message: detail === undefined ? message : `${message} (${JSON.stringify(detail)})`,
    };
  });
  return { issues };
}
