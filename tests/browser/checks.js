// Assertions on a page. They wait, because the page follows its address in its own time.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";

/**
 * @import { Page } from "playwright-core"
 * @import { Hit } from "./site.js"
 */

/**
 * @template T
 * @param {() => T | Promise<T>} read
 * @param {T} expected
 */
export async function becomes(read, expected) {
  const deadline = Date.now() + 30_000;
  for (let actual; !isDeepStrictEqual((actual = await read()), expected); await setTimeout(30)) {
    if (Date.now() > deadline) assert.deepEqual(actual, expected);
  }
}

/** @param {Page} page */
export const shownIds = (page) =>
  page.$$eval(".tile", (tiles) => tiles.map((tile) => tile.dataset.id));

/**
 * The results start with these hits, and have come to rest.
 * @param {Page} page
 * @param {Hit[]} hits
 */
export async function shows(page, hits) {
  assert(hits.length);
  const ids = hits.map(({ id }) => id);
  await becomes(async () => (await shownIds(page)).slice(0, ids.length), ids);
  await page.locator('main[aria-busy="false"]').waitFor();
  await becomes(() => page.evaluate(() => document.getAnimations().length), 0);
}

/** @type {(page: Page, selector: string, text: string) => Promise<void>} */
export const says = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

/** @type {(page: Page, name: string) => string | null} */
export const parameter = (page, name) => new URL(page.url()).searchParams.get(name);

/** @type {(page: Page, selector: string) => Promise<void>} */
export const isDrawn = (page, selector) =>
  page
    .locator(selector)
    .first()
    .evaluate((/** @type {HTMLImageElement} */ image) => image.decode());

/**
 * The page fits its window, and axe finds no fault with its names, roles and contrast.
 * @param {Page} page
 */
export async function isAccessible(page) {
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate(`${axe.source}; axe.run({ preload: false })`);
  const faults = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  assert.deepEqual(faults, []);
}
