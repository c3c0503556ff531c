import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import which from "which";

const SECTION = "shiftlint";
const LANGUAGES = ["c", "cpp", "rust"];

let client: LanguageClient | undefined;
/** Starts and stops take turns, so that two servers never run at once. */
let lifecycle = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel(SECTION);
  const restart = () => {
    lifecycle = lifecycle
      .then(stop)
      .then(() => start(output, context.asAbsolutePath("dist/shiftlint")))
      .catch((error: unknown) => {
        output.appendLine(String(error));
      });
    return lifecycle;
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("shiftlint.restart", restart),
    vscode.commands.registerCommand("shiftlint.fixAll", () =>
      vscode.commands.executeCommand("editor.action.sourceAction", {
        kind: "source.fixAll.shiftlint",
        apply: "first",
      }),
    ),
    // VS Code hides these settings of an untrusted workspace, and reports a change once it is trusted.
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["path", "clangPath"].some((key) => change.affectsConfiguration(`${SECTION}.${key}`))) {
        await restart();
      } else if (change.affectsConfiguration(SECTION)) {
        const settings = { [SECTION]: vscode.workspace.getConfiguration(SECTION) };
        await client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
      }
    }),
  );
  void restart();
}

export function deactivate(): Promise<void> {
  return lifecycle.then(stop);
}

/** Only a VSIX for one platform has the `bundled` binary. */
async function start(output: vscode.OutputChannel, bundled: string): Promise<void> {
  const chosen = program("path");
  const candidates = chosen === undefined ? ["shiftlint", bundled] : [chosen];
  const found = await Promise.all(candidates.map((binary) => which(binary, { nothrow: true })));
  const command = found.find((binary) => binary !== null);
  if (command === undefined) {
    output.appendLine(`Cannot find ${candidates.join(" or ")}.`);
    void reportMissing();
    return;
  }
  const clang = program("clangPath");
  client = new LanguageClient(
    SECTION,
    SECTION,
    { command, args: clang === undefined ? ["lsp"] : ["lsp", "--clang", clang] },
    {
      documentSelector: ["file", "untitled"].flatMap((scheme) =>
        LANGUAGES.map((language) => ({ scheme, language })),
      ),
      initializationOptions: () => vscode.workspace.getConfiguration(SECTION),
      outputChannel: output,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    },
  );
  await client.start();
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // A server that does not answer is killed by the client library, and must not block a restart.
  await stopping?.dispose().catch(() => undefined);
}

/** A bare name is left to `PATH`. A relative path starts at the workspace only if that is trusted. */
function program(key: string): string | undefined {
  const setting = vscode.workspace.getConfiguration(SECTION).get<string>(key, "");
  if (path.basename(setting) === setting) {
    return setting || undefined;
  }
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return path.resolve(folder?.uri.fsPath ?? homedir(), setting.replace(/^~(?=\/)/, homedir));
}

async function reportMissing(): Promise<void> {
  const message = "Cannot find the shiftlint binary. Put it on PATH, or set shiftlint.path.";
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.path`);
  }
}
