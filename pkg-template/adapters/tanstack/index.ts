// `toolrun/tanstack`: runs the server tools of TanStack AI's `chat()`.

export { toolrunChat } from './chat.js';
export { type MiddlewareOptions, toolrunMiddleware } from './middleware.js';
export type { TanStackOptions } from './options.js';
