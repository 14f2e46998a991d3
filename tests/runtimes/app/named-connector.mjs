import { Agent } from 'toolrun';

const agent = Agent.create({ connector: process.argv[2], model: 'any' });
agent.run('Hello').catch((error) => console.log(error.message));
