// The script as an AI SDK language model, without the recording that the SDK's mock does.

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

const finishOf = (calls) => {
  const reason = calls.length > 0 ? 'tool-calls' : 'stop';
  return { finishReason: { unified: reason, raw: reason }, usage };
};

const callPart = ({ id, name, text }) => ({
  type: 'tool-call',
  toolCallId: id,
  toolName: name,
  input: text,
});

export function languageModelOf(script) {
  const nextTurn = script.play();
  return {
    specificationVersion: 'v4',
    provider: 'scripted',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate({ prompt }) {
      const { text, calls } = nextTurn(prompt);
      const content = text ? [{ type: 'text', text }] : calls.map(callPart);
      return { content, ...finishOf(calls), warnings: [] };
    },
    doStream: async ({ prompt }) => ({ stream: ReadableStream.from(stream(nextTurn(prompt))) }),
  };
}

async function* stream({ text, calls, pause }) {
  if (text && pause) await pause();
  if (text) {
    yield { type: 'text-start', id: 'text' };
    yield { type: 'text-delta', id: 'text', delta: text };
    yield { type: 'text-end', id: 'text' };
  }
  for (const call of calls) {
    if (pause) await pause();
    yield { type: 'tool-input-start', id: call.id, toolName: call.name };
    for (const delta of call.deltas) yield { type: 'tool-input-delta', id: call.id, delta };
    yield callPart(call);
  }
  yield { type: 'finish', ...finishOf(calls) };
}
