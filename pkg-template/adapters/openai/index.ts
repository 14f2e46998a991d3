// Tools and results in the shapes of OpenAI's two APIs, for a loop on the official client.

export { chatMessages, chatTools } from './chat.js';
export { responsesInput, responsesTools } from './responses.js';
