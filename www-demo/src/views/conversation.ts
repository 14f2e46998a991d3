import type { Approval, Entry, Recording } from '../playback/recording';
import { element, find, setText } from './dom';

const SPEAKERS = { user: 'User', model: 'Model', notice: 'toolrun', failure: 'The run stopped' };

/** What was said, with each result at the moment that it was emitted. */
export class Conversation {
  readonly #recording: Recording;
  readonly #list = find('#entries');
  /** For each entry on the page, the function that brings it up to date. */
  readonly #updates: (() => void)[] = [];

  constructor(recording: Recording) {
    this.#recording = recording;
    this.#list.replaceChildren();
  }

  draw(): void {
    const list = this.#list;
    const following = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
    for (const entry of this.#recording.entries.slice(this.#updates.length))
      this.#updates.push(entry.kind === 'approval' ? this.#addApproval(entry) : this.#add(entry));
    for (const update of this.#updates) update();
    if (following) list.scrollTop = list.scrollHeight;
  }

  #add(entry: Exclude<Entry, Approval>): () => void {
    const text = element('p');
    const speaker = entry.kind === 'result' ? entry.name : SPEAKERS[entry.kind];
    const node = element('div', { className: `entry ${entry.kind}` }, element('b', {}, speaker));
    if (entry.kind === 'result') {
      node.dataset.state = entry.status;
      if (entry.status !== 'success')
        node.append(element('span', { className: 'state' }, entry.status));
    }
    node.append(text);
    this.#list.append(node);
    return () => setText(text, entry.text);
  }

  #addApproval(approval: Approval): () => void {
    const { toolName, args } = approval.call;
    const fields = Object.entries(args).map(([name, value]) =>
      element('label', {}, name, element('input', { name, value: String(value) })),
    );
    const deny = element('button', { type: 'button' }, 'Deny');
    const approve = element('button', { className: 'primary' }, 'Approve');
    const actions = element('div', { className: 'actions' }, approve, deny);
    const legend = element('legend', {}, 'Run ', element('code', {}, toolName), '?');
    const fieldset = element('fieldset', {}, legend, ...fields, actions);
    const form = element('form', { className: 'entry approval' }, fieldset);
    deny.onclick = () => approval.decide?.({ approved: false, reason: 'The user said no.' });
    form.onsubmit = (event) => {
      event.preventDefault();
      approval.decide?.({ approved: true, args: Object.fromEntries(new FormData(form)) });
    };
    this.#list.append(form);

    return () => {
      const closed = !approval.decide;
      if (closed && form.contains(document.activeElement)) this.#list.focus();
      fieldset.disabled = actions.hidden = closed;
    };
  }
}
