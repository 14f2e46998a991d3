import { job } from './job.mjs';

job('Ada').then((outcome) => console.log(JSON.stringify(outcome)));
