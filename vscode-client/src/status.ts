// The one item in the status bar.
import * as vscode from "vscode";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("bindnav.status", vscode.StatusBarAlignment.Right);
  private count = ""; // `9,178 bindings`, once they are counted
  private work = ""; // `finding uses 40%`

  constructor() {
    this.item.name = "bindnav";
  }

  starting(): void {
    this.count = this.work = "";
    this.showState();
  }

  working(activity: string, percentage: number): void {
    this.work = `${activity} ${percentage}%`;
    this.showState();
  }

  rested(): void {
    this.work = "";
    this.showState();
  }

  counted(bindings: number): void {
    this.count = `${bindings.toLocaleString("en")} binding${bindings === 1 ? "" : "s"}`;
    this.showState();
  }

  failed(state: string, cause: string): void {
    this.show(`$(warning) bindnav: ${state}`, `${cause} Click to try again.`, "bindnav.restart");
  }

  hide(): void {
    this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
  }

  private showState(): void {
    const icon = this.count && !this.work ? "$(link)" : "$(sync~spin)";
    this.show(`${icon} bindnav: ${[this.count, this.work].filter(Boolean).join(", ") || "indexing"}`, "Show the log", "bindnav.showLog");
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }
}
