import { element, find } from './dom';

const TOKEN =
  /(\/\/.*|'[^'\n]*'|`[^`]*`|\b(?:import|export|from|type|async|await|function|const|new|if|try|catch|throw|true|false)\b)/;

/** Shows a scenario's file, whole, with its comments, strings and keywords coloured. */
export function showCode(source: string): void {
  // Splitting on a group puts the matches at the odd places.
  const pieces = source
    .split(TOKEN)
    .map((text, index) => (index % 2 ? element('span', { className: kindOf(text) }, text) : text));
  find('#code').replaceChildren(...pieces);
}

function kindOf(token: string): string {
  if (token.startsWith('//')) return 'comment';
  return /^['`]/.test(token) ? 'string' : 'keyword';
}
