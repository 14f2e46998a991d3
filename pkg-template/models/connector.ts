// From the `connector` and `model` options to a model.

import { refuse, refuseUnknown } from '../setup/check.js';
import type { Connector, LanguageModel, Model } from '../types/model.js';
import type { AgentOptions } from '../types/options.js';
import { fromLanguageModel } from './language-model.js';

type Provider = Exclude<Connector, string>;

const NAMED = ['openai', 'anthropic'];

export function modelOf({ connector, model, modelOptions }: AgentOptions): Model {
  if (connector === undefined) {
    if (typeof model === 'function') return model;
    if (typeof model === 'string')
      refuse('options.model', "is an id, so it needs a connector, such as 'openai'.");
    return fromLanguageModel(supported(model), modelOptions);
  }
  if (typeof model !== 'string')
    refuse('options.model', "must be the model's id when there is a connector.");
  const from = (provider: Provider): Model =>
    fromLanguageModel(supported(provider.languageModel(model)), modelOptions);
  if (typeof connector !== 'string') {
    if (typeof connector?.languageModel === 'function') return from(connector);
    refuse('options.connector', "must be an AI SDK provider, 'openai' or 'anthropic'.");
  }
  if (!NAMED.includes(connector)) refuseUnknown(`connector "${connector}"`, connector, NAMED);
  let loaded: Model | undefined;
  return async (request) => {
    loaded ??= from(await loadProvider(connector));
    return loaded(request);
  };
}

function supported(model: LanguageModel | undefined): LanguageModel {
  const version = model?.specificationVersion;
  if (model && (version === 'v3' || version === 'v4')) return model;
  const wanted = 'must be a function, or an AI SDK language model of specification v3 or v4';
  return refuse(
    'options.model',
    version ? `${wanted}. Upgrade its provider from ${version}.` : `${wanted}.`,
  );
}

async function loadProvider(name: string): Promise<Provider> {
  // Not a literal, so that no bundler tries to resolve a package that may not be installed.
  const specifier = ['@ai-sdk', name].join('/');
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ specifier))[name];
  } catch (cause) {
    const fix = `Run "npm install ${specifier}", or in a bundle pass the provider as the connector.`;
    throw new Error(`toolrun: connector '${name}' could not load ${specifier}. ${fix}`, { cause });
  }
}
