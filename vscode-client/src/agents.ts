// `bindnav mcp`, offered to the editor's coding agent.
import * as vscode from "vscode";
import type { Session } from "./session";

/** VS Code has these since 1.101, and the extension runs on older ones too. */
interface McpApi {
  lm?: { registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable };
  McpStdioServerDefinition: new (label: string, command: string, args: string[], env: object, version: string) => object;
}

/** One server for each folder. The editor starts it when an agent first needs it. */
export function registerForAgents(session: Session, version: string): vscode.Disposable[] {
  const api = vscode as unknown as McpApi;
  if (!api.lm?.registerMcpServerDefinitionProvider) {
    return [];
  }
  const changed = new vscode.EventEmitter<void>();
  const definitions = (program: string) => {
    const folders = vscode.workspace.workspaceFolders ?? [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `bindnav (${name})` : "bindnav";
      return new api.McpStdioServerDefinition(label, program, ["mcp", "--root", uri.fsPath], {}, version);
    });
  };
  return [
    changed,
    session.onProgramChanged(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    api.lm.registerMcpServerDefinitionProvider("bindnav", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => (session.program ? definitions(session.program) : []),
    }),
  ];
}
