// The side view that shows a trace, or a tree of callers.
import * as vscode from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";

export const REQUESTS = {
  trace: { title: "Trace", method: "bindnav/trace", backward: false },
  backward: { title: "Trace Backward", method: "bindnav/trace", backward: true },
  callers: { title: "Callers", method: "bindnav/callers", backward: false },
};
export type Direction = keyof typeof REQUESTS;

export interface Step {
  kind: string;
  name: string;
  backend: string;
  depth: number;
  location: Location;
  url?: string;
  guess?: boolean;
  cut?: "more" | "repeated";
  leads_to?: string;
  cause?: string;
  specialisations?: number;
  backward?: boolean;
}

interface Branch extends Step {
  children: Branch[];
  /** It is a derivative, or is below one. */
  isDerived: boolean;
}

const VIEW = "bindnav.calls";
const ICONS: Record<string, string> = { kernel: "rocket", test: "beaker", binding: "link", op: "symbol-operator", library: "library", gap: "warning" };

/** The server sends the steps in order, each with its depth. */
function nested(steps: Step[]): Branch[] {
  const levels: Branch[][] = [[]];
  for (const step of steps) {
    const parent = levels[step.depth - 1]?.at(-1);
    const branch = { ...step, children: [], isDerived: step.kind === "derivative" || Boolean(parent?.isDerived) };
    levels[step.depth].push(branch);
    levels[step.depth + 1] = branch.children;
  }
  return levels[0];
}

function remark({ url, guess, cut, leads_to, cause, specialisations, backward }: Step): string[] {
  const remarks = [
    url !== undefined && "its source is not here",
    cause && `not followed: ${cause}`,
    specialisations && `one of ${specialisations} specialisations`,
    backward && "in its backward pass",
    guess && "a guess",
    cut === "repeated" && "shown elsewhere",
    leads_to && `down to ${leads_to}`,
  ];
  return remarks.filter((each) => typeof each === "string");
}

export class CallTree implements vscode.TreeDataProvider<Branch>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private shown: { client: LanguageClient; direction: Direction; roots: Branch[] } | undefined;

  async show(client: LanguageClient, direction: Direction, steps: Step[]): Promise<void> {
    this.shown = { client, direction, roots: nested(steps) };
    this.view.title = REQUESTS[direction].title;
    this.changed.fire();
    await vscode.commands.executeCommand("setContext", "bindnav.hasCalls", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  async close(): Promise<void> {
    this.shown = undefined;
    await vscode.commands.executeCommand("setContext", "bindnav.hasCalls", false);
  }

  /** What the server has cut is asked for when it is opened. */
  async getChildren(branch?: Branch): Promise<Branch[]> {
    if (!this.shown || !branch) {
      return this.shown?.roots ?? [];
    }
    if (!branch.cut) {
      return branch.children;
    }
    const { uri, range } = branch.location;
    const { method, backward } = REQUESTS[branch.isDerived ? "trace" : this.shown.direction];
    const params = { textDocument: { uri }, position: range.start, depth: 2, backward };
    const steps = await this.shown.client.sendRequest<Step[]>(method, params);
    return nested(steps).flatMap((root) => root.children);
  }

  getTreeItem(branch: Branch): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const heading = branch.kind === "implementation" && branch.backend ? branch.backend : branch.kind;
    const item = new vscode.TreeItem(`${heading}: ${branch.name}`, branch.cut ? Collapsed : branch.children.length > 0 ? Expanded : None);
    const place = this.shown?.client.protocol2CodeConverter.asLocation(branch.location);
    if (place) {
      const selection = new vscode.Range(place.range.start, place.range.start);
      item.description = [...remark(branch), `${vscode.workspace.asRelativePath(place.uri)}:${selection.start.line + 1}`].join(", ");
      item.command = { title: "Open", command: "vscode.open", arguments: [place.uri, { selection }] };
    }
    item.iconPath = new vscode.ThemeIcon(ICONS[branch.kind] ?? "symbol-function");
    return item;
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }
}
