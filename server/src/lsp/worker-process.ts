import { fork, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../failure';
import type { Progress } from '../protocol';
import type { Job, Jobs, Reply } from '../worker/messages';

const IDLE_MILLISECONDS = 60_000;

/** A child process that does one job at a time. It starts on demand, ends when idle, and starts again after a crash. */
export class WorkerProcess {
  private child: ChildProcess | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;
  /** What the child was started with. */
  private memory = '';

  constructor(
    private readonly log: (text: string) => void,
    private readonly settings: { readonly memory: string },
    private readonly idleMilliseconds = IDLE_MILLISECONDS,
  ) {}

  perform<Name extends keyof Jobs>(
    job: Job<Name>,
    onProgress?: (progress: Progress) => void,
  ): Promise<Jobs[Name]['result']> {
    const result = this.queue.then(() => this.send(job, onProgress));
    this.queue = result.catch(() => undefined);
    return result as Promise<Jobs[Name]['result']>;
  }

  /** Resolves once the process is gone, and its lock on the warehouse with it. */
  async stop(): Promise<void> {
    clearTimeout(this.idleTimer);
    const { child } = this;
    this.child = undefined;
    if (!child) return;
    await new Promise((resolve) => child.once('close', resolve).kill('SIGKILL'));
  }

  private async send(job: Job, onProgress?: (progress: Progress) => void): Promise<unknown> {
    if (this.child && this.memory !== this.settings.memory) await this.stop();
    clearTimeout(this.idleTimer);
    const child = (this.child ??= this.start());
    return new Promise((resolve, reject) => {
      const settle = (outcome: () => void): void => {
        child.off('message', onReply).off('close', onClose);
        this.idleTimer = setTimeout(() => void this.stop(), this.idleMilliseconds).unref();
        outcome();
      };
      const onReply = (reply: Reply): void => {
        if (reply.kind === 'progress') onProgress?.(reply.progress);
        else settle(() => (reply.kind === 'done' ? resolve(reply.result) : reject(new Failure(reply.message))));
      };
      const onClose = (code: number | null, signal: string | null): void => {
        const reason = signal ?? `exit code ${code ?? 'unknown'}`;
        settle(() =>
          reject(new Failure(`The DuckDB process ended (${reason}). A load that it had not finished changed nothing.`)),
        );
      };
      child.on('message', onReply).on('close', onClose).send(job);
    });
  }

  private start(): ChildProcess {
    // A killed process cannot tidy up, so it gets a folder for temporary files that is removed from here.
    const scratch = mkdtempSync(join(tmpdir(), `loadspec-scratch-${process.pid}-`));
    this.memory = this.settings.memory;
    const limit = this.memory ? { LOADSPEC_MEMORY: this.memory } : {};
    const child = fork(join(__dirname, 'worker.js'), [scratch], {
      execArgv: [],
      // Our own standard output may be carrying LSP.
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      env: { ...process.env, ...limit, ELECTRON_RUN_AS_NODE: '1', TMPDIR: scratch, TEMP: scratch, TMP: scratch },
    });
    child.stderr?.setEncoding('utf8').on('data', this.log);
    child.on('error', (error) => this.log(error.message));
    child.on('close', () => {
      if (this.child === child) this.child = undefined;
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    });
    return child;
  }
}
