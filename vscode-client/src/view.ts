// A side view whose rows lead to places, and follow them through edits.
import * as vscode from "vscode";
import { type Anchor, Anchors } from "./anchors";

export abstract class PlacesView<Row> implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  protected readonly anchors = new Anchors(() => this.changed.fire());
  private readonly view: vscode.TreeView<Row>;

  /** The view is there while the context `isShown` is true. */
  constructor(
    private readonly id: string,
    private readonly isShown: string,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  abstract getChildren(row?: Row): vscode.ProviderResult<Row[]>;
  abstract getTreeItem(row: Row): vscode.TreeItem;

  async close(): Promise<void> {
    this.anchors.clear();
    await vscode.commands.executeCommand("setContext", this.isShown, false);
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.changed, this.anchors).dispose();
  }

  protected async reveal(title: string): Promise<void> {
    this.view.title = title;
    this.changed.fire();
    await vscode.commands.executeCommand("setContext", this.isShown, true);
    await vscode.commands.executeCommand(`${this.id}.focus`);
  }
}

export function whereIs({ uri, point }: Anchor): string {
  return `${vscode.workspace.asRelativePath(uri)}:${point.line + 1}`;
}

/** The anchor is read at the click, since it may have moved within its line. */
export function opening(anchor: Anchor): vscode.Command {
  return { title: "Open", command: "bindnav.open", arguments: [anchor] };
}

export async function open(uri: vscode.Uri, position: vscode.Position): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", uri, { selection: new vscode.Range(position, position) });
}
