// The page while the photos, the index and the server change under it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { becomes, isDrawn, says, shows } from "./checks.js";
import { startSite } from "./site.js";

const site = await startSite();
after(site.stop);
const { photos, search, visit } = site;
const [first] = photos;

/** @param {string} name */
function addCopy(name) {
  fs.copyFileSync(first.path, site.path("photos", name));
  site.likeness("index");
}

test("a photo that was replaced shows as such", async () => {
  fs.copyFileSync(photos[100].path, photos[1].path);
  await visit("", (page) => says(page, ".tile .absent", "Changed since it was indexed"));
});

test("photos on an unplugged drive show as such, and are still searched", () =>
  visit("", async (page) => {
    fs.renameSync(site.path("photos"), site.path("away"));
    await page.reload();
    await page.locator(".tile", { hasText: "Drive unplugged" }).first().click();
    await shows(page, search("--more-like", first.path));
    await says(page, "#example", "Drive unplugged");
    fs.renameSync(site.path("away"), site.path("photos"));
    await page.reload();
    await isDrawn(page, "#example img");
  }));

test("a new commit appears by itself, but waits for someone who has scrolled", () =>
  visit(`?photo=${first.id}`, async (page) => {
    await shows(page, search("--more-like", first.path));
    addCopy("newer.png");
    await says(page, ".tile:first-child", "newer.png");
    await says(page, "#status", `${photos.length + 1} photos`);

    await page.mouse.wheel(0, 600);
    await becomes(() => page.evaluate(() => scrollY), 600);
    addCopy("newest.png");
    await page.locator("#refresh").waitFor();
    assert.equal(await page.getByText("newest.png").count(), 0);
    await page.locator("#refresh").click();
    await says(page, ".tile", "newest.png");
  }));

test("a server that has stopped is reported", () =>
  visit("", async (page) => {
    await shows(page, search());
    site.server.kill();
    await says(page, "#problem", "does not answer");
  }));
