// The one item in the status bar.
import * as vscode from "vscode";

const MOST_NAMED = 2; // packages
const HOW_TO_JUMP = 'Right-click a name in Python, and choose "Go to Native Implementation". Click here for the log.';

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

  /** A project with no bindings of its own may import native `packages`. */
  counted(bindings: number, packages: string[]): void {
    const more = packages.length > MOST_NAMED ? ` and ${packages.length - MOST_NAMED} more` : "";
    const ready = packages.length > 0 ? `ready for ${packages.slice(0, MOST_NAMED).join(", ")}${more}` : "no native code found";
    this.count = bindings > 0 ? `${bindings.toLocaleString("en")} binding${bindings === 1 ? "" : "s"}` : ready;
    this.showState();
  }

  failed(state: string, cause: string): void {
    this.show(`$(warning) bindnav: ${state}`, `${cause} Click to try again.`, "bindnav.restart");
  }

  notSetUp(): void {
    this.show("$(cloud-download) bindnav: set up", "bindnav needs its server. Click for the offer to set it up.", "bindnav.restart");
  }

  settingUp(): void {
    this.show("$(sync~spin) bindnav: setting up", "Show the log", "bindnav.showLog");
  }

  hide(): void {
    this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
  }

  private showState(): void {
    const icon = this.count && !this.work ? "$(link)" : "$(sync~spin)";
    this.show(`${icon} bindnav: ${[this.count, this.work].filter(Boolean).join(", ") || "indexing"}`, HOW_TO_JUMP, "bindnav.showLog");
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }
}
