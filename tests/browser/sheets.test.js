// What the sheets of `--html` show. `visit` fails if one loads any other file.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { isAccessible, isDrawn, says } from "./checks.js";
import { startSite } from "./site.js";

const site = await startSite();
after(site.stop);
const [first, second] = site.photos;
const sheet = pathToFileURL(site.path("sheet.html")).href;
const run = (/** @type {string[]} */ ...args) => site.likeness(...args, "--html", "sheet.html");

test("a search's sheet has the question and the hits in order", () => {
  const flags = ["--crop=0,0,90,60", "--unlike", second.path, "--where=-snow"];
  const hits = run("search", first.path, ...flags);
  return site.visit(sheet, async (page) => {
    await says(page, "dl", "-snow");
    assert.deepEqual(
      await page.locator(".file").allInnerTexts(),
      [first, second, ...hits].map((photo) => path.basename(photo.path)),
    );
    await isDrawn(page, ".cards:last-child img");
    assert.equal(await page.$eval("img", (example) => example.naturalWidth), 90);
    await isAccessible(page);
  });
});

test("the sheet of duplicates has each group, and marks identical files", () => {
  fs.copyFileSync(first.path, site.path("photos/copy.png"));
  site.likeness("index");
  const groups = run("duplicates");
  return site.visit(sheet, async (page) => {
    assert.equal(await page.locator("section").count(), groups.length);
    assert.equal(await page.locator("img").count(), groups.flatMap(({ paths }) => paths).length);
    await says(page, "section:has-text('copy.png') mark", "Identical to");
    await isAccessible(page);
  });
});

test("an evaluation's report draws the curves that it prints", () => {
  for (const photo of site.photos.filter((_, index) => index % 5 === 0)) {
    fs.cpSync(photo.path, site.path("classes", photo.keywords[0], path.basename(photo.path)));
  }
  const [report] = run("eval", "classes");
  return site.visit(sheet, async (page) => {
    await says(page, "tr:has-text('mAP')", report.mean_average_precision.toFixed(3));
    assert.equal(await page.locator("svg").count(), 1 + report.classes.length);
    const heights = await page.$$eval(".report circle", (dots) =>
      dots.map((dot) => 1 - Number(dot.getAttribute("cy")) / 360),
    );
    assert.equal(heights.length, report.curve.length);
    assert(heights.every((height, at) => Math.abs(height - report.curve[at].precision) < 0.001));
    await isAccessible(page);
  });
});
