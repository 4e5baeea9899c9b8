// Starts `hornbill lsp` for Prolog files. Every feature comes from the server.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("hornbill").get("path", "hornbill");
  const fileEvents = workspace.createFileSystemWatcher("**/*.{pl,plt,prolog,pro}");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    "hornbill",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "prolog" })),
      synchronize: { fileEvents },
    },
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
