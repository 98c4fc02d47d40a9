// A copy of the painted gallery, indexed and served, and a browser to visit it.
// tests/suite/web/browser.rs sets LIKENESS to the program and LIKENESS_GALLERY to the pictures.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/**
 * @import { BrowserContextOptions, Page } from "playwright-core"
 * @typedef {{id: string, path: string, score: number, width: number, keywords: string[]}} Hit
 */

const { LIKENESS = "likeness", LIKENESS_GALLERY = "", CHROMIUM, PATH = "" } = process.env;

function launch() {
  const places = PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = CHROMIUM ?? places.find((place) => fs.existsSync(place));
  assert(executablePath, "put chromium on the PATH, or set CHROMIUM to the browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export async function startSite() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "likeness-"));
  const options = { cwd: folder, env: { ...process.env, LIKENESS_INDEX: "index" } };
  /** Runs a command, and returns its JSON lines. */
  const likeness = (/** @type {string[]} */ ...args) =>
    String(execFileSync(LIKENESS, [...args, "--json"], { ...options, stdio: "pipe" }))
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));

  fs.cpSync(LIKENESS_GALLERY, path.join(folder, "photos"), { recursive: true });
  likeness("index", "photos", "--metadata", "photos/keywords.csv");
  const browser = await launch();
  const server = spawn(LIKENESS, ["serve", "--port", "0", "--json"], options);
  const [line] = await once(createInterface(server.stdout), "line");
  /** @type {string} */
  const url = JSON.parse(line).url;

  return {
    url,
    browser,
    server,
    likeness,
    /** @type {Hit[]} */
    photos: likeness("search", "--top=1000"),
    /** @type {(...args: string[]) => Hit[]} The hits of the page's first load, by the program. */
    search: (...args) => likeness("search", "--top=60", ...args),
    path: (/** @type {string[]} */ ...names) => path.join(folder, ...names),

    /**
     * Runs `steps` in a new tab. An error in the page, or a request elsewhere, fails the test.
     * @param {string} address
     * @param {(page: Page) => Promise<void>} steps
     * @param {BrowserContextOptions} [options]
     */
    async visit(address, steps, options) {
      const start = new URL(address, url);
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => {
        if (!message.text().startsWith("Failed to load resource")) faults.push(message.text());
      });
      page.on("request", (request) => {
        const allowed = start.protocol === "file:" ? start.href : url;
        if (!request.url().startsWith(allowed)) faults.push(request.url());
      });
      try {
        await page.goto(start.href);
        await steps(page);
      } finally {
        await page.close();
        assert.deepEqual(faults, []);
      }
    },

    async stop() {
      server.kill();
      await browser.close();
      fs.rmSync(folder, { recursive: true });
    },
  };
}
