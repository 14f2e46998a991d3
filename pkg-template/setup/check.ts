// Checks on what a program passes in, with errors that name the field and the fix.

import { isRecord } from '../values/data.js';

/** A test, and what it wants in words; or the rules for the fields of a nested object. */
export type Rule = readonly [accepts: (value: never) => boolean, wanted: string] | Rules;
export type Rules = { readonly [field: string]: Rule };

const isNumber = (value: unknown): value is number => typeof value === 'number';
const isWhole = (value: unknown, least: number): boolean =>
  value === Number.POSITIVE_INFINITY || (Number.isInteger(value) && (value as number) >= least);

export const ANYTHING: Rule = [() => true, ''];
export const BOOLEAN: Rule = [(value) => typeof value === 'boolean', 'true or false'];
export const TEXT: Rule = [(value) => typeof value === 'string', 'a string'];
export const FUNCTION: Rule = [(value) => typeof value === 'function', 'a function'];
export const LIST: Rule = [Array.isArray, 'an array'];
export const OBJECT: Rule = [isRecord, 'an object'];
export const COUNT: Rule = [(value) => isWhole(value, 0), 'a whole number from 0, or Infinity'];
export const LIMIT: Rule = [(value) => isWhole(value, 1), 'a whole number from 1, or Infinity'];
export const DELAY: Rule = [(value) => isNumber(value) && value >= 0, 'milliseconds, 0 or more'];
export const TIMEOUT: Rule = [
  (value) => isNumber(value) && value > 0,
  'milliseconds above 0, or Infinity for no limit',
];

export function refuse(field: string, problem: string): never {
  throw new TypeError(`toolrun: ${field} ${problem}`);
}

/** Checks each field that is set. One with no rule is refused, unless `tolerate` lets it be. */
export function check(
  owner: () => string,
  fields: unknown,
  rules: Rules,
  tolerate?: (field: string) => boolean,
): void {
  if (!isRecord(fields)) refuse(owner(), `must be an object, not ${show(fields)}.`);
  for (const field in fields) {
    const value = fields[field];
    const rule = Object.hasOwn(rules, field) ? rules[field] : undefined;
    if (!rule) {
      if (!tolerate?.(field)) refuseUnknown(`${owner()}.${field}`, field, Object.keys(rules));
    } else if (value === undefined) continue;
    else if (!isTest(rule)) check(() => `${owner()}.${field}`, value, rule);
    else if (!rule[0](value as never)) {
      refuse(`${owner()}.${field}`, `must be ${rule[1]}, not ${show(value)}.`);
    }
  }
}

export function refuseUnknown(subject: string, name: string, known: readonly string[]): never {
  const meant = lookalike(name, known);
  const fix = meant ? `Did you mean ${meant}?` : `The choices are ${known.join(', ')}.`;
  return refuse(subject, `is not known. ${fix}`);
}

/** Refuses a field that is another library's name for one of ours, unless ours is there too. */
export function refuseForeign(fields: object, ours: Record<string, string>, owner: string): void {
  for (const theirs in ours) {
    const name = ours[theirs] as string;
    if (theirs in fields && !(name in fields))
      refuse(`${owner}: ${theirs}`, `is called ${name} here.`);
  }
}

/** The known name that this one differs from only by case, underscores or a slip of the hand. */
export function lookalike(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[_-]/g, '');
  return known.find((other) => within(plain(name), plain(other), other.length > 6 ? 2 : 1));
}

function within(a: string, b: string, edits: number): boolean {
  if (edits < 0) return false;
  if (!a || !b) return a.length + b.length <= edits;
  if (a[0] === b[0]) return within(a.slice(1), b.slice(1), edits);
  const swapped = a[0] === b[1] && a[1] === b[0] && within(a.slice(2), b.slice(2), edits - 1);
  const rests: [string, string][] = [
    [a.slice(1), b],
    [a, b.slice(1)],
    [a.slice(1), b.slice(1)],
  ];
  return swapped || rests.some(([left, right]) => within(left, right, edits - 1));
}

function isTest(rule: Rule): rule is Exclude<Rule, Rules> {
  return Array.isArray(rule);
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? 'an array' : 'an object';
}
