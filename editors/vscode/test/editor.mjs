// Run by editors/test: installs the VSIX in code-server, and works on $SAMPLE through Chromium.
// $VSIX names one that carries the binary. The editor is then given no other.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import which from "which";

/** @typedef {import("playwright-core").Page} Page */

const { SAMPLE = "", FIXED = "", SCRATCH = "", PATH = "", SCREENSHOT, VSIX } = process.env;
const ADDRESS = "127.0.0.1:8080";
const folder = path.dirname(SAMPLE);
const original = fs.readFileSync(SAMPLE, "utf8");
const fixed = fs.readFileSync(FIXED, "utf8");
const starts = path.join(SCRATCH, "starts");
const untrustedRan = path.join(SCRATCH, "untrusted-ran");

/** @type {(file: string, text: string) => string} */
function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o755 });
  return file;
}

/** @type {(what: string, condition: () => boolean | Promise<boolean>) => Promise<void>} */
async function until(what, condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    assert(Date.now() < deadline, `timed out waiting for ${what}`);
    await sleep(100);
  }
}

function writeSettings() {
  // The editor takes its PATH from a login shell, which loses ours.
  const counting = `#!/bin/sh\nprintf . >> '${starts}'\nPATH='${PATH}' exec shiftlint "$@"\n`;
  const machine = { "shiftlint.path": write(path.join(SCRATCH, "counting-shiftlint"), counting) };
  write(path.join(SCRATCH, "data/Machine/settings.json"), JSON.stringify(VSIX ? {} : machine));
  const user = {
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.banner": "never",
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "chat.disableAIFeatures": true,
    "files.autoSave": "off",
    "editor.fontSize": 15,
    "editor.hover.above": false,
    "editor.minimap.enabled": false,
    "breadcrumbs.enabled": false,
    "window.title": "sample",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.statusBar.visible": false,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "[c]": { "editor.codeActionsOnSave": { "source.fixAll.shiftlint": "explicit" } },
  };
  write(path.join(SCRATCH, "data/User/settings.json"), JSON.stringify(user));
  const untrusted = write(path.join(folder, "own-shiftlint"), `#!/bin/sh\ntouch '${untrustedRan}'\n`);
  const workspace = { "shiftlint.path": untrusted, "shiftlint.clangPath": untrusted };
  write(path.join(folder, ".vscode/settings.json"), JSON.stringify(workspace));
}

function startEditor() {
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_CONFIG_HOME: `${SCRATCH}/config` };
  const folders = ["--user-data-dir", `${SCRATCH}/data`, "--extensions-dir", `${SCRATCH}/extensions`];
  const vsix = write(path.join(SCRATCH, "shiftlint.vsix"), "");
  fs.copyFileSync(VSIX ?? new URL("../shiftlint.vsix", import.meta.url), vsix);
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });
  const serving = ["--bind-addr", ADDRESS, "--auth", "none", "--disable-telemetry", "--disable-update-check"];
  return spawn("code-server", [...folders, ...serving], { env, detached: true, stdio: "ignore" });
}

/** @type {(page: Page, query: string, entry: string) => Promise<void>} */
async function pick(page, query, entry) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(query);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: entry }).first().click();
}

/** @type {(page: Page, title: string) => Promise<void>} */
const runCommand = (page, title) => pick(page, `>${title}`, title);

/** @type {(page: Page, state: "attached" | "detached") => Promise<void>} */
const squiggle = (page, state) => page.locator(".squiggly-warning").first().waitFor({ state });

/** @type {(page: Page, file: string, expected: string) => Promise<void>} */
async function saveAndCompare(page, file, expected) {
  await page.keyboard.press("Control+s");
  await until(`${file} to be saved as:\n${expected}`, () => fs.readFileSync(file, "utf8") === expected);
}

/** @param {Page} page */
async function quickFix(page) {
  await pick(page, "varint.cpp", "varint.cpp");
  await squiggle(page, "attached");
  await runCommand(page, "View: Close Primary Side Bar");
  await pick(page, ":9:3", "line 9");
  await runCommand(page, "Show or Focus Hover");
  const hover = page.locator(".monaco-hover", { hasText: "Formula" });
  await hover.waitFor();
  assert.match(await hover.innerText(), /varint-size-loop[^]*Convention[^]*Proof[^]*Cost/);
  await hover.getByText("Quick Fix").filter({ hasNotText: "Checking" }).first().waitFor();
  if (SCREENSHOT) {
    await page.screenshot({ path: SCREENSHOT });
  }
  await page.keyboard.press("Escape");
  // While VS Code is still starting, its own requests for actions can cancel the user's.
  const menu = page.locator(".action-widget", { hasText: "Replace with the closed form" });
  await until("the quick-fix menu", async () => {
    await page.keyboard.press("Control+.");
    return menu.waitFor({ timeout: 5000 }).then(() => true, () => false);
  });
  await page.keyboard.press("Enter");
  await squiggle(page, "detached");
  await saveAndCompare(page, SAMPLE, fixed);
}

function serverIsBundled() {
  const commands = execFileSync("ps", ["-eww", "-o", "args"]).toString().split("\n");
  assert(commands.some((it) => it.startsWith(`${SCRATCH}/extensions/`) && it.includes("/dist/shiftlint lsp")));
}

/** @param {Page} page */
async function restart(page) {
  await runCommand(page, "shiftlint: Restart Server");
  await until("a second server", () => fs.readFileSync(starts, "utf8") === "..");
}

/** @param {Page} page */
async function fixAllCommand(page) {
  await page.keyboard.press("Control+z");
  await saveAndCompare(page, SAMPLE, original);
  await squiggle(page, "attached");
  await runCommand(page, "shiftlint: Apply All Safe Fixes");
  await squiggle(page, "detached");
  await saveAndCompare(page, SAMPLE, fixed);
}

/** @param {Page} page */
async function changeSettings(page) {
  await page.keyboard.press("Control+z");
  await squiggle(page, "attached");
  write(path.join(folder, ".vscode/settings.json"), JSON.stringify({ "shiftlint.ignore": ["varint-size-loop"] }));
  await squiggle(page, "detached");
}

/** @param {Page} page */
async function fixOnSave(page) {
  const file = path.join(folder, "c/nibbles.c");
  const text = fs.readFileSync(file, "utf8");
  const expected = execFileSync("shiftlint", ["--fix", "--stdin-filename", file, "-"], { input: text }).toString();
  assert.notEqual(expected, text);
  await pick(page, "nibbles.c", "nibbles.c");
  await squiggle(page, "attached");
  await saveAndCompare(page, file, expected);
}

writeSettings();
const editor = startEditor();
try {
  await until("code-server", () => fetch(`http://${ADDRESS}/healthz`).then(() => true, () => false));
  const browser = await chromium.launch({ executablePath: await which("chromium") });
  const page = await browser.newPage({ viewport: { width: 900, height: 500 }, deviceScaleFactor: 1.5 });
  try {
    page.setDefaultTimeout(60_000);
    await page.goto(`http://${ADDRESS}/?folder=${encodeURIComponent(folder)}`);
    await page.getByRole("treeitem", { name: "varint.cpp" }).waitFor();
    const laterSteps = VSIX ? [serverIsBundled] : [restart, fixAllCommand, changeSettings, fixOnSave];
    for (const step of [quickFix, ...laterSteps]) {
      await step(page);
    }
    assert(!fs.existsSync(untrustedRan), "a program that an untrusted workspace named was run");
  } catch (error) {
    console.error(await page.locator("body").innerText());
    throw error;
  } finally {
    await browser.close();
  }
} finally {
  if (editor.pid !== undefined) {
    process.kill(-editor.pid);
  }
}
