import { z } from 'zod';
import { scripted } from './models/scripted';
import { Playback, type Settings } from './playback/playback';
import { scenarios } from './scenarios';
import type { Scenario } from './scenarios/scenario';
import { showCode } from './views/code';
import { showControls } from './views/controls';
import { Conversation } from './views/conversation';
import { element, find } from './views/dom';
import { onModelPicked } from './views/model-picker';
import { Requests } from './views/requests';
import { Timeline } from './views/timeline';
import { Toolbar } from './views/toolbar';

// The page's content security policy forbids eval, which zod would otherwise try.
z.config({ jitless: true });

const timeline = find('#timeline');
let source = scripted;
let scenario: Scenario;
let settings: Settings;
let playback: Playback | undefined;
let views: { draw(): void }[] = [];
let drawDue = false;

/** Opens the scenario that the address names, or else the first. */
function open(): void {
  scenario = scenarios.find(({ id }) => `#${id}` === location.hash) ?? scenarios[0];
  for (const link of links) link.ariaCurrent = String(link.hash === `#${scenario.id}`);
  find('#summary').textContent = scenario.summary;
  showCode(scenario.source);
  // A real model costs money, so nudging a slider does not call it.
  settings = showControls(scenario, () => source.scripted && replay());
  timeline.style.minHeight = '';
  play();
}

/** Keeps the timeline's height, so that the slider under the pointer stays there. */
function replay(): void {
  timeline.style.minHeight = `${timeline.offsetHeight}px`;
  play();
}

function play(): void {
  playback?.destroy();
  playback = new Playback(scenario, settings, source, drawSoon);
  views = [
    new Toolbar(playback),
    new Timeline(playback, source.scripted ? 'scripted' : source.name),
    new Conversation(playback.recording),
    new Requests(playback.recording),
  ];
  find('#model-name').textContent = source.name;
  find('#settings-hint').textContent = source.scripted
    ? 'A change replays the scenario'
    : 'Changes apply when you replay';
  draw();
}

/** Draws now, and on each frame for as long as the clock moves. */
function draw(): void {
  if (playback?.phase !== 'finished' && !playback?.recording.clock.stopped) drawSoon();
  for (const view of views) view.draw();
}

function drawSoon(): void {
  if (drawDue) return;
  drawDue = true;
  requestAnimationFrame(() => {
    drawDue = false;
    draw();
  });
}

const links = scenarios.map(({ id, title }) => element('a', { href: `#${id}` }, title));
find('#scenarios').append(...links);
find('#replay').onclick = replay;
onModelPicked((picked) => {
  source = picked;
  play();
});
addEventListener('hashchange', open);
open();
