// Places that stay on their text while documents are edited.
import * as vscode from "vscode";
import { type Point, pointAfter } from "./points";

export class Anchor {
  constructor(
    readonly uri: vscode.Uri,
    public point: Point,
  ) {}

  get position(): vscode.Position {
    return new vscode.Position(this.point.line, this.point.character);
  }
}

export class Anchors implements vscode.Disposable {
  private readonly byDocument = new Map<string, Anchor[]>();
  private readonly watching: vscode.Disposable;

  /** `onMoved` is called after an edit that has moved one to another line. */
  constructor(onMoved: () => void) {
    this.watching = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      let hasMoved = false;
      for (const anchor of this.byDocument.get(document.uri.toString()) ?? []) {
        const { line } = anchor.point;
        anchor.point = contentChanges.reduce(pointAfter, anchor.point);
        hasMoved ||= anchor.point.line !== line;
      }
      if (hasMoved) {
        onMoved();
      }
    });
  }

  add({ uri, range }: vscode.Location): Anchor {
    const anchor = new Anchor(uri, range.start);
    const anchors = this.byDocument.get(uri.toString()) ?? [];
    anchors.push(anchor);
    this.byDocument.set(uri.toString(), anchors);
    return anchor;
  }

  clear(): void {
    this.byDocument.clear();
  }

  dispose(): void {
    this.watching.dispose();
  }
}
