// The worker that analyses what is in the editor, so that neither typing nor a running query waits for it.

import { expose } from "comlink";
import { useModule, Workspace } from "hornbill/tooling";

let workspace: Workspace;

const api = {
  async start(module: WebAssembly.Module): Promise<void> {
    useModule(module);
    workspace = await Workspace.create();
  },
  update(changed: [string, string][], removed: string[]): void {
    for (const name of removed) workspace.remove(name);
    for (const [name, text] of changed) workspace.setText(name, text);
  },
  inspect: (file: string) => ({ diagnostics: workspace.diagnostics(file), colours: workspace.colours(file) }),
  hover: (file: string, at: number) => workspace.hover(file, at),
  complete: (file: string, at: number) => workspace.complete(file, at),
  definition: (file: string, at: number) => workspace.definition(file, at),
};

export type AnalysisApi = typeof api;
expose(api);
