// The place at which the user gave a command, for as long as they stay there.
import * as vscode from "vscode";

const UNNOTICED = 400; // milliseconds of waiting that are not shown

export class Cursor {
  private static latest: Cursor | undefined;
  readonly position: vscode.Position;
  private readonly source = new vscode.CancellationTokenSource();
  /** It is cancelled when the user moves, types, or gives another command. */
  readonly left = this.source.token;

  constructor(readonly editor: vscode.TextEditor) {
    Cursor.latest?.source.cancel();
    Cursor.latest = this;
    this.position = editor.selection.active;
    const leaveIf = (hasLeft: boolean) => hasLeft && this.source.cancel();
    const watching = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor((active) => leaveIf(active?.document !== editor.document)),
      vscode.window.onDidChangeTextEditorSelection(() => leaveIf(!editor.selection.active.isEqual(this.position))),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => leaveIf(document === editor.document && contentChanges.length > 0)),
    );
    this.left.onCancellationRequested(() => watching.dispose());
  }

  /** Throws a `CancellationError` once the user has left. */
  staysFor<T>(work: Promise<T>): Promise<T> {
    const gone = new Promise<never>((_, reject) => this.left.onCancellationRequested(() => reject(new vscode.CancellationError())));
    return Promise.race([work, gone]);
  }

  /** The same, and it shows the wait if that is long. */
  async waitFor<T>(work: Promise<T>): Promise<T> {
    const outcome = this.staysFor(work);
    const options = { location: vscode.ProgressLocation.Notification, title: "Waiting for bindnav's index. Moving the cursor cancels this.", cancellable: true };
    const timer = setTimeout(() => {
      void vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => this.source.cancel());
        return outcome.catch(() => undefined);
      });
    }, UNNOTICED);
    return outcome.finally(() => clearTimeout(timer));
  }
}
