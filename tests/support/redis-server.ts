import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';

/** Starts redis-server on loopback, with nothing kept on disk. Without `port`, it takes a free one. */
export async function startRedis({ port = 0, password = '' } = {}) {
  if (port === 0) {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    port = (probe.address() as AddressInfo).port;
    await once(probe.close(), 'close');
  }
  const settings = {
    bind: '127.0.0.1',
    port,
    save: '',
    dir: tmpdir(),
    dbfilename: `tst-${port}.rdb`,
    requirepass: password,
  };
  const server = spawn(
    'redis-server',
    Object.entries(settings).flatMap(([key, value]) => [`--${key}`, String(value)]),
  );
  const closed = new Promise((resolve) => server.on('close', resolve));
  await new Promise<void>((resolve, reject) => {
    let log = '';
    server.stdout.on('data', (text) => /ready to accept/i.test((log += text)) && resolve());
    server.on('error', reject).on('close', () => reject(new Error(`redis-server did not start.\n${log}`)));
  });
  const stop = () => (server.kill('SIGKILL'), closed);
  return { url: `redis://127.0.0.1:${port}`, port, process: server, stop };
}
