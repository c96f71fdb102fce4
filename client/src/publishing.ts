import * as vscode from 'vscode';
import type { Publication } from '../../server/src/protocol';
import { withoutLinks } from './wording';

/** What changed a table stands though its publishing failed, so the failure has to be told apart. */
export function showFailedPublishing({ published = [] }: { published?: Publication[] }): void {
  for (const { status, message } of published)
    if (status === 'failed') void vscode.window.showErrorMessage(withoutLinks(message), 'Close');
}
