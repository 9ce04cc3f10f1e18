import * as vscode from "vscode";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("bindnav.status", vscode.StatusBarAlignment.Right);

  constructor() {
    this.item.name = "bindnav";
  }

  busy(activity: string): void {
    this.show(`$(sync~spin) bindnav: ${activity}`, "Show the log", "bindnav.showLog");
  }

  ready(bindings: number): void {
    this.show(`$(link) bindnav: ${bindings.toLocaleString("en")} binding${bindings === 1 ? "" : "s"}`, "Show the log", "bindnav.showLog");
  }

  failed(state: string, cause: string): void {
    this.show(`$(warning) bindnav: ${state}`, `${cause} Click to try again.`, "bindnav.restart");
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }
}
