import { model } from './model.mjs';
import { serve } from './server.mjs';

console.log(`Chat at ${await serve(model, Number(process.env.PORT ?? 3000))}`);
