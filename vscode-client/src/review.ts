// The places that a rename has left to review, each with its cause.
import * as vscode from "vscode";
import type { Anchor } from "./anchors";
import { opening, PlacesView, whereIs } from "./view";

interface Cause {
  cause: string;
  places: Anchor[];
}

export class ReviewList extends PlacesView<Cause | Anchor> {
  private causes: Cause[] = [];

  constructor() {
    super("bindnav.review", "bindnav.hasReview");
  }

  /** It stays until it is closed, or until the next rename. */
  async show(toReview: { location: vscode.Location; cause: string }[]): Promise<void> {
    this.anchors.clear();
    const causes = new Map(toReview.map(({ cause }): [string, Anchor[]] => [cause, []]));
    toReview.forEach(({ location, cause }) => causes.get(cause)?.push(this.anchors.add(location)));
    this.causes = [...causes].map(([cause, places]) => ({ cause, places }));
    await (toReview.length > 0 ? this.reveal("Not Renamed") : this.close());
  }

  getChildren(row?: Cause | Anchor): (Cause | Anchor)[] {
    return row === undefined ? this.causes : "places" in row ? row.places : [];
  }

  getTreeItem(row: Cause | Anchor): vscode.TreeItem {
    if ("places" in row) {
      return new vscode.TreeItem(row.cause, vscode.TreeItemCollapsibleState.Expanded);
    }
    return { label: whereIs(row), iconPath: vscode.ThemeIcon.File, resourceUri: row.uri, command: opening(row) };
  }
}
