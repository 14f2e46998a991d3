import type { Model, ModelRequest, Part, Turn } from './types/model.js';

/** One answer: its text, a whole turn, parts to stream, an error to throw, or a model to ask. */
export type ScriptedTurn = string | Turn | readonly Part[] | AsyncIterable<Part> | Error | Model;

/** A model that plays a script. */
export type ScriptedModel = Model & {
  /** What it has been asked, in order. */
  readonly requests: ModelRequest[];
};

/** A model for tests, which gives these answers one after another and fails if asked for more. */
export function scriptedModel(turns: readonly ScriptedTurn[]): ScriptedModel {
  const requests: ModelRequest[] = [];
  const model: Model = (request) => {
    const turn = turns[requests.push({ ...request }) - 1];
    if (turn === undefined) {
      throw new Error(
        `The scripted model has ${turns.length} turns, and was asked for turn ${requests.length}`,
      );
    }
    if (turn instanceof Error) throw turn;
    if (typeof turn === 'function') return turn(request);
    if (typeof turn === 'string') return { text: turn };
    return Array.isArray(turn) ? stream(turn) : (turn as Turn);
  };
  return Object.assign(model, { requests });
}

async function* stream(parts: readonly Part[]): AsyncIterable<Part> {
  yield* parts;
}
