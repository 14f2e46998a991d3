// A loopback server that streams scripted turns in each API's own events, and keeps each request
// exactly as it came. aimock can neither show those bytes nor break a stream at a chosen event.
//
// A turn is { blocks, finish? } with blocks of { reasoning, signature }, { text } and
// { id, name, json }. `fault` ('error', 'cut' or 'close') strikes in place of the closing events.
// A turn of { status, headers } is an HTTP error.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const halves = (text) => [text.slice(0, 3), text.slice(3)].filter(Boolean);
const hasCalls = (blocks) => blocks.some((block) => block.name);

function chat({ blocks, finish }) {
  const chunk = (delta, finish_reason = null) => {
    return { id: 'c', created: 1, model: 'm', choices: [{ index: 0, delta, finish_reason }] };
  };
  let calls = 0;
  const body = blocks.flatMap(({ reasoning, text, id, name, json, signature }) => {
    if (reasoning) return halves(reasoning).map((part) => chunk({ reasoning_content: part }));
    if (text) return halves(text).map((content) => chunk({ content }));
    const index = calls++;
    const extra_content = signature && { google: { thought_signature: signature } };
    const head = { index, id, type: 'function', function: { name, arguments: '' }, extra_content };
    const rest = halves(json).map((part) => ({ index, function: { arguments: part } }));
    return [head, ...rest].map((call) => chunk({ tool_calls: [call] }));
  });
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  return {
    body,
    end: [{ ...chunk({}, finish ?? (hasCalls(blocks) ? 'tool_calls' : 'stop')), usage }, '[DONE]'],
    error: { error: { message: 'Overloaded', type: 'server_error', code: 'server_error' } },
  };
}

function responses({ blocks, finish }) {
  const body = blocks.flatMap(({ reasoning, signature, text, id, name, json }, output_index) => {
    const item_id = `item_${id ?? signature ?? output_index}`;
    const event = (type, fields) => ({ type: `response.${type}`, output_index, ...fields });
    const item = (start, events, end) => [
      event('output_item.added', { item: { id: item_id, ...start } }),
      ...events.map(([type, fields]) => event(type, { item_id, ...fields })),
      event('output_item.done', { item: { id: item_id, ...start, ...end } }),
    ];
    if (reasoning) {
      const summary_index = 0;
      const events = [
        ['reasoning_summary_part.added', { summary_index }],
        ...halves(reasoning).map((delta) => [
          'reasoning_summary_text.delta',
          { summary_index, delta },
        ]),
        ['reasoning_summary_part.done', { summary_index }],
      ];
      return item({ type: 'reasoning' }, events, { encrypted_content: signature });
    }
    if (text) {
      const events = halves(text).map((delta) => ['output_text.delta', { delta }]);
      return item({ type: 'message' }, events);
    }
    const status = finish && output_index === blocks.length - 1 ? 'incomplete' : 'completed';
    return item(
      { type: 'function_call', call_id: id, name, arguments: '' },
      halves(json).map((delta) => ['function_call_arguments.delta', { delta }]),
      { arguments: json, status },
    );
  });
  const usage = { input_tokens: 10, output_tokens: 5 };
  const incomplete_details = finish && { reason: 'max_output_tokens' };
  const error = { type: 'server_error', code: 'server_error', message: 'Overloaded' };
  return {
    body: [{ type: 'response.created', response: { id: 'r', created_at: 1, model: 'm' } }, ...body],
    end: [
      {
        type: finish ? 'response.incomplete' : 'response.completed',
        response: { usage, incomplete_details },
      },
    ],
    error: { type: 'error', sequence_number: 9, error },
  };
}

function messages({ blocks, finish }) {
  const body = blocks.flatMap(({ reasoning, signature, redacted, text, id, name, json }, index) => {
    const block = (content_block, deltas) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    if (redacted) return block({ type: 'redacted_thinking', data: redacted }, []);
    if (reasoning) {
      return block({ type: 'thinking', thinking: '' }, [
        ...halves(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature },
      ]);
    }
    if (text) {
      const deltas = halves(text).map((part) => ({ type: 'text_delta', text: part }));
      return block({ type: 'text', text: '' }, deltas);
    }
    const deltas = halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    return block({ type: 'tool_use', id, name, input: {} }, deltas);
  });
  const stop_reason = finish ? 'max_tokens' : hasCalls(blocks) ? 'tool_use' : 'end_turn';
  const message = { id: 'msg', model: 'm', role: 'assistant', usage: { input_tokens: 10 } };
  return {
    body: [{ type: 'message_start', message }, ...body],
    end: [
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 5 } },
      { type: 'message_stop' },
    ],
    error: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
  };
}

const APIS = { '/v1/chat/completions': chat, '/v1/responses': responses, '/v1/messages': messages };
const frame = (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;

/** Serves these turns in order, until the test ends. A turn with `hold` breaks only after it. */
export async function serve(turns) {
  const requests = [];
  const closed = [];
  const server = createServer(async (request, response) => {
    const turn = turns[requests.push(await json(request)) - 1] ?? { status: 400 };
    closed.push(once(response, 'close'));
    if (turn.status) {
      response.writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers });
      const error = { type: 'api_error', message: `Refused with ${turn.status}` };
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const { body, end, error } = APIS[request.url](turn);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    response.write(body.map(frame).join(''));
    await turn.hold;
    if (turn.fault === 'cut') return response.destroy();
    response.end(
      { error: [error], close: [], none: end }[turn.fault ?? 'none'].map(frame).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, requests, closed };
}

export const say = (text) => ({ blocks: [{ text }] });
