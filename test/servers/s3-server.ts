import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateBucketCommand, DeleteObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';

const HOST = '127.0.0.1';
const START_SECONDS = 120;
const ADMIN = { accessKey: 'admin-key', secretKey: 'admin-secret-4f1c' };
/** May list, but not read. */
const LISTER = { accessKey: 'lister-key', secretKey: 'lister-secret-9b2e' };
const LISTENERS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

export type S3Server = Awaited<ReturnType<typeof startS3>>;

/** SeaweedFS on loopback, in a temporary folder. `env` holds the variables that lead the AWS SDK to it, and nowhere else. */
export async function startS3() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'loadspec-s3-'));
  const inFolder = (name: string) => path.join(folder, name);
  const identities = [
    { name: 'admin', credentials: [ADMIN], actions: ['Admin', 'Read', 'List', 'Write'] },
    { name: 'lister', credentials: [LISTER], actions: ['List'] },
  ];
  fs.writeFileSync(inFolder('keys.json'), JSON.stringify({ identities }));
  const ports = await freePorts(LISTENERS.length);
  const flags = {
    ...Object.fromEntries(LISTENERS.map((name, index) => [name, ports[index]])),
    dir: folder,
    ip: HOST,
    'ip.bind': HOST,
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 1024,
    'volume.max': 200,
    'volume.minFreeSpace': 0,
    'filer.localSocket': inFolder('filer.sock'),
    s3: true,
    's3.config': inFolder('keys.json'),
    's3.localSocket': inFolder('s3.sock'),
    's3.port.iceberg': 0,
  };
  const log = fs.openSync(inFolder('log'), 'w');
  const { LOADSPEC_SERVERS, PATH } = process.env;
  const server = spawn('weed', ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)], {
    cwd: folder,
    env: { ...process.env, PATH: LOADSPEC_SERVERS ? path.join(LOADSPEC_SERVERS, 'bin') + path.delimiter + PATH : PATH },
    stdio: ['ignore', log, log],
  });
  fs.closeSync(log);
  const closed = new Promise((resolve) => server.on('close', resolve));

  const endpoint = `http://${HOST}:${ports[LISTENERS.indexOf('s3.port')]}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3Client({
    endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: { accessKeyId: ADMIN.accessKey, secretAccessKey: ADMIN.secretKey },
    requestChecksumCalculation: 'WHEN_REQUIRED',
  });
  const s3 = {
    endpoint,
    client,
    pid: server.pid,
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_S3: '',
      ...variablesOf(ADMIN),
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_CONFIG_FILE: inFolder('aws-config'),
      AWS_SHARED_CREDENTIALS_FILE: inFolder('aws-credentials'),
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    listerEnv: variablesOf(LISTER),
    async makeBucket(Bucket: string) {
      await client.send(new CreateBucketCommand({ Bucket }));
      // SeaweedFS fails some of the writes that come together while it is still making a bucket's volumes.
      await s3.put(Bucket, 'first', 'first');
      await s3.remove(Bucket, 'first');
    },
    put: (Bucket: string, Key: string, Body: string | Uint8Array) =>
      client.send(new PutObjectCommand({ Bucket, Key, Body: Buffer.from(Body) })),
    remove: (Bucket: string, Key: string) => client.send(new DeleteObjectCommand({ Bucket, Key })),
    async stop() {
      client.destroy();
      server.kill('SIGKILL');
      await closed;
      fs.rmSync(folder, { recursive: true, force: true });
      // SeaweedFS has no option for where these go.
      for (const [index, name] of LISTENERS.entries())
        fs.rmSync(`/tmp/seaweedfs-${name.replace('.port.', '-')}-${ports[index]}.sock`, { force: true });
    },
  };

  try {
    await once(server, 'spawn').catch(() => {
      throw new Error('SeaweedFS is not installed: put `weed` on the PATH, or in the `bin` of LOADSPEC_SERVERS.');
    });
    // It listens before it can store anything.
    for (const deadline = Date.now() + START_SECONDS * 1000; ; await sleep(200)) {
      await s3.makeBucket('ready').catch(() => undefined);
      if (await s3.put('ready', 'ready', 'ready').catch(() => undefined)) return s3;
      if (server.exitCode !== null || Date.now() > deadline)
        throw new Error(`SeaweedFS did not start:\n${fs.readFileSync(inFolder('log'), 'utf8').slice(-3000)}`);
    }
  } catch (error) {
    await s3.stop();
    throw error;
  }
}

function variablesOf({ accessKey, secretKey }: typeof ADMIN) {
  return { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey };
}

/** All are held at once, so that they differ. */
export async function freePorts(count: number) {
  const listeners = Array.from({ length: count }, () => net.createServer().listen(0, HOST));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => (listener.address() as net.AddressInfo).port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}
