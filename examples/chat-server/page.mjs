// Shows the saved conversation, and asks for it again each second: a job's result can come at any time.

location.hash ||= crypto.randomUUID();
const threadId = location.hash.slice(1);
const [thread, problem, form, input] = ['#thread', '#error', 'form', 'input'].map((selector) =>
  document.querySelector(selector),
);
let shown;

/** Strings become text nodes, so nothing that a user, a tool or a model wrote is read as HTML. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const line = (className, ...children) => element('p', { className }, ...children);

function messageLines({ role, source, content, toolCalls = [] }) {
  const calls = toolCalls.map((call) =>
    line('tool', `${call.name} ${JSON.stringify(call.arguments)}`),
  );
  return content ? [line(source ?? role, content), ...calls] : calls;
}

function approvalLine({ toolCallId: interruptId, toolName, args }) {
  const button = (label, approved) => {
    const resume = [{ interruptId, status: 'resolved', payload: { approved } }];
    return element('button', { onclick: () => post({ messages: [], resume }) }, label);
  };
  const question = `Run ${toolName} with ${JSON.stringify(args)}? `;
  return line('approval', question, button('Approve', true), ' ', button('Deny', false));
}

async function request(path, options) {
  const response = await fetch(path, options);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

async function refresh() {
  const saved = await request(`/threads/${threadId}`);
  if (saved === shown) return;
  shown = saved;
  const { messages, approvals, running } = JSON.parse(saved);
  thread.replaceChildren(
    ...messages.flatMap(messageLines),
    ...approvals.map(approvalLine),
    ...running.map((name) => line('tool', `${name} is running…`)),
  );
  form.scrollIntoView({ block: 'nearest' });
}

/** Resolves to whether the run succeeded. */
async function post(fields) {
  try {
    const stream = await request('/chat', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ threadId, runId: crypto.randomUUID(), ...fields }),
    });
    const last = JSON.parse(stream.trimEnd().split('\n').at(-1).slice('data: '.length));
    if (last.type === 'RUN_ERROR') throw new Error(last.message);
    problem.textContent = '';
    await refresh();
    return true;
  } catch (error) {
    problem.textContent = error.message;
    return false;
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const content = input.value;
  input.value = '';
  const sent = await post({ messages: [{ id: crypto.randomUUID(), role: 'user', content }] });
  if (!sent) input.value ||= content;
};

// A poll that fails, as while the server restarts, is simply followed by the next.
const poll = () => refresh().catch(() => {});
setInterval(poll, 1000);
poll();
