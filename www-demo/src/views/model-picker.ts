import { scripted } from '../models/scripted';
import type { ModelSource } from '../models/source';
import { find } from './dom';

/** Wires the dialog in which a visitor switches between the script and an endpoint of their own. */
export function onModelPicked(onPick: (source: ModelSource) => void): void {
  const dialog = find<HTMLDialogElement>('#endpoint');
  const form = find<HTMLFormElement>('#endpoint form');
  const field = (name: string): string => String(new FormData(form).get(name)).trim();

  find('#change-model').onclick = () => dialog.showModal();
  find('#endpoint [name=close]').onclick = () => dialog.close();
  form.onsubmit = async () => {
    const chosen = {
      baseURL: field('baseURL'),
      modelId: field('modelId'),
      apiKey: field('apiKey'),
    };
    // Left in its field, the key could go to the next address that is typed in.
    find<HTMLInputElement>('#endpoint [name=apiKey]').value = '';
    // Only visitors who want the provider's client download it.
    const { endpoint } = await import('../models/endpoint');
    onPick(endpoint(chosen));
  };
  form.onreset = () => {
    dialog.close();
    onPick(scripted);
  };
}
