import type { Phase, Playback } from '../playback/playback';
import { find, setText } from './dom';

const STATUS: Record<Phase, string> = {
  running: 'Running',
  asking: 'Waiting for your approval',
  background: 'Working in the background',
  queued: 'Results are queued',
  interrupted: 'Stopped early',
  finished: 'Finished',
};

/** The playback's status, and the buttons that abort and continue it. */
export class Toolbar {
  readonly #playback: Playback;
  readonly #status = find('#status');
  readonly #abort = find('#abort');
  readonly #continue = find('#continue');

  constructor(playback: Playback) {
    this.#playback = playback;
    this.#abort.onclick = () => playback.canAbort && playback.abort();
    this.#continue.onclick = () => playback.canContinue && playback.continue();
  }

  draw(): void {
    const { phase, canAbort, canContinue } = this.#playback;
    this.#status.dataset.phase = phase;
    setText(this.#status, STATUS[phase]);
    // Not `disabled`, which would take the keyboard's focus from a button that was just pressed.
    this.#abort.ariaDisabled = String(!canAbort);
    this.#continue.ariaDisabled = String(!canContinue);
  }
}
