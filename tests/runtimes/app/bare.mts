// Compiled with no other package's types in sight.

import { Executor, tool } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';

export const executor = Executor.create({ tools: [tool({ name: 'noop' })] });
export const model = scriptedModel([]);
