import type { LanguageModel, Model } from 'toolrun';
import type { Script } from '../scenarios/scenario';

/** A request as the model got it. */
export interface Sent {
  messages: readonly { role: string; content?: unknown }[];
}

/** Hears of a request as it leaves. The function it returns is called when the answer is whole. */
export type OnRequest = (sent: Sent) => () => void;

/** Where answers come from. */
export interface ModelSource {
  name: string;
  scripted: boolean;
  create(onRequest: OnRequest, script: Script): Model | LanguageModel;
}
