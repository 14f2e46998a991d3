// Each contender exports `prepare(script, onResult?)`, which readies the tools once and gives the
// function that runs a fresh agent, and `read(outcome)`, which gives that run's results and answer.

export const PEERS = ['pi', 'ai', 'tanstack', 'langgraph'];

export const load = (name) => import(`./contenders/${name}.mjs`);
