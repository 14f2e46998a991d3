import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mcpTools } from 'toolrun/mcp';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { clients, executorOf, published } from './clients.mjs';

afterEach(() => vi.useRealTimers());

describe.each(clients)('client $name', ({ connect }) => {
  let folder, files, everything, paged;
  beforeAll(async () => {
    folder = await realpath(await mkdtemp(join(tmpdir(), 'toolrun-')));
    [files, everything, paged] = await Promise.all([
      connect(published('filesystem'), folder),
      connect(published('everything'), 'stdio'),
      connect(new URL('paged-server.mjs', import.meta.url)),
    ]);
  });
  afterAll(async () => {
    await Promise.all([files, everything, paged].map((client) => client.close()));
    await rm(folder, { recursive: true });
  });

  test('prefix, filter and configure: a read waits for the write before it', async () => {
    const executor = await executorOf(files, {
      prefix: 'fs_',
      filter: ({ name }) => /^(read_text|write)_file$/.test(name),
      configure: () => ({ lock: ({ path }) => path }),
    });
    expect(executor.definitions()).toMatchObject([
      { name: 'fs_read_text_file', parameters: { required: ['path'] } },
      { name: 'fs_write_file', description: expect.stringContaining('file') },
    ]);
    const path = join(folder, 'note.txt');
    const [, read] = await executor.execute([
      { name: 'fs_write_file', args: { path, content: 'Buy milk' } },
      { name: 'fs_read_text_file', args: { path } },
    ]);
    expect(read).toMatchObject({ status: 'success', content: 'Buy milk' });
  });

  test('filter and configure may be async', async () => {
    const tools = await mcpTools(files, {
      filter: async ({ name }) => name === 'write_file',
      configure: async () => ({ needsApproval: true }),
    });
    expect(tools).toMatchObject([{ name: 'write_file', needsApproval: true }]);
  });

  test('an option that would guard nothing is refused', async () => {
    await expect(mcpTools(files, { needsApproval: true })).rejects.toThrow('not needsApproval');
  });

  test("a server's hints set no option", async () => {
    const [tool] = await mcpTools(files, { filter: (each) => each.annotations?.readOnlyHint });
    expect(Object.keys(tool).sort().join(' ')).toBe(
      'description execute name parameters toModelOutput',
    );
  });

  test('isError is an error, with the result as its cause', async () => {
    const { call } = await executorOf(files);
    expect(await call('read_text_file', { path: join(folder, 'missing') })).toMatchObject({
      status: 'error',
      content: expect.stringMatching(/^Error: ENOENT/),
      error: { cause: { isError: true } },
    });
    expect((await (await executorOf(paged)).call('mute')).content).toBe('Error: Tool mute failed');
  });

  test('arguments are repaired and validated before the server sees them', async () => {
    const { call } = await executorOf(everything);
    expect((await call('get-sum', '{"a": 1, "b": 2,}')).content).toContain('is 3');
    const refused = await call('get-sum', { a: 1 });
    expect(refused.status).toBe('error');
    expect(refused.content).not.toContain('MCP');
  });

  test('images and audio are media, and their bytes stay out of the text', async () => {
    const path = join(folder, 'dot.png');
    await writeFile(path, new Uint8Array([137, 80, 78, 71]));
    const read = await (await executorOf(files)).call('read_media_file', { path });
    expect(read.media).toEqual([{ mediaType: 'image/png', data: 'iVBORw==' }]);
    expect(read.content).toBe('[image/png]');

    const tiny = await (await executorOf(everything)).call('get-tiny-image');
    expect(tiny.content).toMatch(/^.+\n\[image\/png\]\n.+$/);
    expect(tiny.media).toEqual([{ mediaType: 'image/png', data: tiny.output.content[1].data }]);

    const { media } = await (await executorOf(paged)).call('speak');
    expect(media).toEqual([{ mediaType: 'audio/wav', data: 'UklGRg==' }]);
  });

  test('resources and links', async () => {
    const { call } = await executorOf(everything);
    const resource = (resourceType) => call('get-resource-reference', { resourceType });
    const text = await resource('Text');
    const { uri, text: body } = text.output.content[1].resource;
    expect(text.content).toContain(`[Resource ${uri}]\n${body}`);

    const blob = await resource('Blob');
    expect(blob.media).toMatchObject([{ data: blob.output.content[1].resource.blob }]);

    const links = await call('get-resource-links', { count: 1 });
    expect(links.content).toContain(`[Link to ${links.output.content[1].uri}]`);
  });

  test('structured content is shown once, also when it comes alone', async () => {
    const { call } = await executorOf(everything);
    const { content, output } = await call('get-structured-content', { location: 'Chicago' });
    expect(JSON.parse(content)).toEqual(output.structuredContent);
    expect((await (await executorOf(paged)).call('data_get')).content).toBe('{"rows":3}');
  });

  test('a hook can replace a result with anything', async () => {
    const hooks = { onAfterToolCall: ({ args }) => ({ result: JSON.parse(args.message) }) };
    const { call } = await executorOf(everything, {}, { hooks });
    expect((await call('echo', { message: '"redacted"' })).content).toBe('redacted');
    expect((await call('echo', { message: '{"ok":1}' })).content).toBe('{"ok":1}');
  });

  test('a background tool reports progress, and its result is delivered', async () => {
    const executor = await executorOf(everything, { configure: () => ({ blocking: false }) });
    const progress = [];
    executor.on('tool:progress', ({ data }) => progress.push(data));
    const args = { duration: 0.3, steps: 3 };
    expect((await executor.call('trigger-long-running-operation', args)).status).toBe('running');
    expect((await executor.waitForAsyncResults()).message).toContain('operation completed');
    expect(progress[0]).toMatchObject({ progress: 1, total: 3 });
  });

  test('a tool that requires tasks fails, and says why', async () => {
    const { call } = await executorOf(everything);
    const { content } = await call('simulate-research-query', { topic: 'x' });
    expect(content).toMatch(/^Error: .* requires MCP tasks/);
  });

  test('every page is listed, under names that providers accept', async () => {
    const names = (await mcpTools(paged)).map(({ name }) => name);
    expect(names).toEqual(['data_get', 'hang', 'cancelled', 'speak', 'mute']);
  });

  test('an abort reaches the server', async () => {
    const executor = await executorOf(paged);
    const controller = new AbortController();
    executor.on('tool:progress', () => controller.abort());
    const { status } = await executor.call('hang', {}, { signal: controller.signal });
    expect(status).toBe('cancelled');
    expect((await executor.call('cancelled')).content).toBe('1');
  });

  test("our timeout counts, and not the client's minute", async () => {
    const executor = await executorOf(paged, { configure: () => ({ timeout: 120_000 }) });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance', 'Date'] });
    executor.on('tool:progress', () => vi.advanceTimersByTimeAsync(120_001));
    expect((await executor.call('hang')).status).toBe('timeout');
    expect((await executor.call('cancelled')).content).toBe('1');
  });
});

test('a list of tools that never ends is refused', async () => {
  const client = { listTools: async () => ({ tools: [], nextCursor: 'again' }) };
  await expect(mcpTools(client)).rejects.toThrow('1000 pages');
});
