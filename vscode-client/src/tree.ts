// The side view that shows a trace, or a tree of callers.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import type { Anchor } from "./anchors";
import type { Question } from "./question";
import { opening, PlacesView, whereIs } from "./view";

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
  /** The editor would otherwise carry over which rows are open from the tree before. */
  id: string;
  anchor: Anchor;
  children: Branch[];
  /** It is a derivative, or is below one. */
  isDerived: boolean;
  /** It is the only child of the row above, and is not indented further. */
  continues?: boolean;
  /** It opens to the children that the server has left out beside these. */
  besides?: Branch[];
  /** What the server has given when it was opened. */
  fetched?: Branch[];
}

const MOST_INDENTED = 3; // levels, below which a chain takes no more width
const LONGEST_LABEL = 28; // characters that a side bar of the usual width has room for
const ICONS: Record<string, string> = { kernel: "rocket", test: "beaker", binding: "link", op: "symbol-operator", library: "library", gap: "warning" };

/** The rows for these children. */
function withChainsFlat(children: Branch[]): Branch[] {
  const [only] = children;
  const isChain = children.length === 1 && only.children.length === 1 && !only.cut && only.depth >= MOST_INDENTED - 1;
  return isChain ? [{ ...only, children: [] }, ...withChainsFlat([{ ...only.children[0], continues: true }])] : children;
}

/** `fire` for a long `kiln._core.oven.fire`. A file's name stays whole. */
function labelOf({ name, continues }: Branch): string {
  const short = name.length > LONGEST_LABEL ? name.replace(/^[\w.:]*(\.|::)(?!\w*py\w?$)(?=\w)/, "") : name;
  return continues ? `↳ ${short}` : short;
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

export class CallTree extends PlacesView<Branch> {
  private shown: { question: Question; direction: Direction; roots: Branch[] } | undefined;

  constructor() {
    super("bindnav.calls", "bindnav.hasCalls");
  }

  async show(question: Question, direction: Direction, steps: Step[]): Promise<void> {
    this.anchors.clear();
    this.shown = { question, direction, roots: this.nested(question, steps) };
    await this.reveal(REQUESTS[direction].title);
  }

  /** What the server has cut is asked for when it is opened, of the server that runs by then. */
  async getChildren(branch?: Branch): Promise<Branch[]> {
    if (!this.shown || !branch) {
      return this.shown?.roots ?? [];
    }
    if (!branch.cut) {
      return withChainsFlat(branch.children);
    }
    if (branch.children.length > 0) {
      return [...branch.children, { ...branch, id: `${branch.id} more`, children: [], besides: branch.children }];
    }
    return (branch.fetched ??= await this.fetchChildren(branch, this.shown.question, this.shown.direction)) ?? [];
  }

  /** Undefined if there is no server to ask. */
  private async fetchChildren(branch: Branch, question: Question, direction: Direction): Promise<Branch[] | undefined> {
    const { method, backward } = REQUESTS[branch.isDerived ? "trace" : direction];
    const { line, character } = branch.anchor.point;
    const params = { textDocument: { uri: branch.location.uri }, position: { line, character }, depth: 2, backward };
    const steps = await (await question.session.connected())?.sendRequest<Step[]>(method, params);
    const shown = new Set(branch.besides?.map(({ anchor }) => whereIs(anchor)));
    return steps && this.nested(question, steps).flatMap((root) => root.children).filter(({ anchor }) => !shown.has(whereIs(anchor)));
  }

  getTreeItem(branch: Branch): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    if (branch.besides) {
      return { id: branch.id, label: "more", collapsibleState: Collapsed };
    }
    const item = new vscode.TreeItem(labelOf(branch), branch.children.length > 0 ? Expanded : branch.cut ? Collapsed : None);
    item.id = branch.id;
    const kind = branch.kind === "implementation" && branch.backend ? branch.backend : branch.kind;
    item.description = [kind, ...remark(branch), whereIs(branch.anchor)].join(", ");
    item.tooltip = `${branch.name}\n${item.description}`;
    item.command = opening(branch.anchor);
    item.iconPath = new vscode.ThemeIcon(ICONS[branch.kind] ?? "symbol-function");
    return item;
  }

  /** The server sends the steps in order, each with its depth. */
  private nested(question: Question, steps: Step[]): Branch[] {
    const levels: Branch[][] = [[]];
    for (const step of steps) {
      const isDerived = step.kind === "derivative" || Boolean(levels[step.depth - 1]?.at(-1)?.isDerived);
      const branch = { ...step, id: randomUUID(), anchor: this.anchors.add(question.location(step.location)), children: [], isDerived };
      levels[step.depth].push(branch);
      levels[step.depth + 1] = branch.children;
    }
    return levels[0];
  }
}
