// How paths are written. Nothing here needs the editor, so scripts/units.mjs tests it for every platform.

export function executable(name: string, platform: string = process.platform): string {
  return platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
}

export interface Variables {
  folders: { name: string; path: string }[];
  home: string;
  environment: Record<string, string | undefined>;
}

/** `~`, `${userHome}`, `${env:NAME}`, `${workspaceFolder}` and `${workspaceFolder:NAME}`. One without a value stays. */
export function expanded(text: string, { folders, home, environment }: Variables): string {
  return text.replace(/^~(?=[/\\]|$)|\$\{(\w+)(?::([^}]+))?\}/g, (whole, variable?: string, name?: string) => {
    switch (variable) {
      case undefined:
      case "userHome":
        return home;
      case "env":
        return environment[name ?? ""] ?? whole;
      case "workspaceFolder":
        return folders.find((folder) => name === undefined || folder.name === name)?.path ?? whole;
      default:
        return whole;
    }
  });
}
