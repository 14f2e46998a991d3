import type { Sent } from '../models/source';
import type { Recording, Turn } from '../playback/recording';
import { element, find } from './dom';

/** Each request to the model, field for field. It follows the newest until the visitor picks one. */
export class Requests {
  readonly #recording: Recording;
  readonly #picker = find('#request-picker');
  readonly #body = find('#request');
  #picked = false;

  constructor(recording: Recording) {
    this.#recording = recording;
    this.#picker.replaceChildren();
    this.#body.replaceChildren();
  }

  draw(): void {
    const { turns } = this.#recording;
    for (const turn of turns.slice(this.#picker.childElementCount)) {
      const number = String(turns.indexOf(turn) + 1);
      const button = element(
        'button',
        { ariaLabel: `Request ${number}`, ariaPressed: 'false' },
        number,
      );
      button.onclick = () => {
        this.#picked = true;
        this.#show(turn, button);
      };
      this.#picker.append(button);
      if (!this.#picked) this.#show(turn, button);
    }
  }

  #show({ sent: { messages, ...rest } }: Turn, button: HTMLElement): void {
    for (const other of this.#picker.children) other.ariaPressed = String(other === button);
    this.#body.replaceChildren(
      element('ol', {}, ...messages.map(messageItem)),
      element(
        'details',
        {},
        element('summary', {}, 'Tool definitions and the rest of the request'),
        element('pre', {}, JSON.stringify(rest, null, 2)),
      ),
    );
  }
}

function messageItem({ role, content, ...fields }: Sent['messages'][number]): HTMLElement {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const item = element('li', {}, element('b', {}, role), element('pre', {}, text));
  const others = Object.entries(fields).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  item.append(element('pre', { className: 'fields' }, others.join(', ')));
  return item;
}
