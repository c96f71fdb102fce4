import * as vscode from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import type { InitializationOptions, Notifications, Requests } from '../../server/src/editor-protocol';

/** The language server, with its own requests and notifications typed. */
export class Server {
  private readonly client: LanguageClient;

  constructor(module: string, storage: string, outputChannel: vscode.LogOutputChannel) {
    this.client = new LanguageClient(
      'loadspec',
      'Loadspec',
      { module, transport: TransportKind.stdio },
      {
        documentSelector: [{ language: 'loadspec' }],
        outputChannel,
        // A function, so that a server that is started again learns of trust that was granted meanwhile.
        initializationOptions: (): InitializationOptions => ({
          trusted: vscode.workspace.isTrusted,
          lenses: true,
          storage,
        }),
      },
    );
    // Requests wait for the start, so activation need not. The client itself reports a start that fails.
    this.client.start().catch(() => undefined);
  }

  request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]['params'],
    cancellation?: vscode.CancellationToken,
  ): Promise<Requests[Method]['result']> {
    return cancellation
      ? this.client.sendRequest(method, params, cancellation)
      : this.client.sendRequest(method, params);
  }

  on<Method extends keyof Notifications>(
    method: Method,
    handler: (params: Notifications[Method]) => void,
  ): vscode.Disposable {
    return this.client.onNotification(method, handler);
  }

  async stop(): Promise<void> {
    if (this.client.isRunning()) await this.client.stop();
  }
}
