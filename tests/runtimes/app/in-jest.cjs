const { job } = require('./job.cjs');

test('the job', async () => {
  expect(await job('Ada')).toEqual(JSON.parse(process.env.EXPECTED));
});
