// Each way to ask on the page gives the hits that `likeness search` gives.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { becomes, isDrawn, parameter, says, shownIds, shows } from "./checks.js";
import { startSite } from "./site.js";

/** @import { Page } from "playwright-core" */

const site = await startSite();
after(site.stop);
const { photos, search, visit } = site;
const [first, second] = photos;
const likeFirst = (/** @type {string[]} */ ...args) => search("--more-like", first.path, ...args);

/**
 * Drags over the middle of the example, and returns the crop that the address then has.
 * @param {Page} page
 */
async function dragBox(page) {
  const frame = await page.locator("#frame").boundingBox();
  assert(frame);
  await page.mouse.move(frame.x + frame.width * 0.75, frame.y + frame.height * 0.75);
  await page.mouse.down();
  await page.mouse.move(frame.x + frame.width * 0.25, frame.y + frame.height * 0.25, { steps: 3 });
  await page.mouse.up();
  await becomes(() => Boolean(parameter(page, "crop")), true);
  const crop = String(parameter(page, "crop"));
  const [x, , width] = crop.split(",").map(Number);
  assert(Math.abs(x - first.width / 4) < 2 && Math.abs(width - first.width / 2) < 2, crop);
  return crop;
}

test("it opens on the collection, and a click searches", () =>
  visit("", async (page) => {
    await shows(page, search());
    await says(page, "#status", `${photos.length} photos`);
    await isDrawn(page, ".tile img");
    await page.locator(".tile a").first().click();
    await shows(page, likeFirst());
    await isDrawn(page, "#example img");
    assert.equal(await page.locator(".score").first().innerText(), likeFirst()[0].score.toFixed(3));
    await page.getByLabel("Remove the example").click();
    await shows(page, search());
  }));

test("a picked picture is searched by, whole or in part, and is not kept", () =>
  visit("", async (page) => {
    await shows(page, search());
    const choosing = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Search by a picture" }).click();
    await (await choosing).setFiles(second.path);
    await shows(page, search(second.path));
    await isDrawn(page, "#example img");
    await shows(page, search(second.path, "--crop", await dragBox(page)));
    await page.getByRole("button", { name: "Open" }).first().click();
    await page.locator("#detail .crop .region").first().waitFor();
    await page.goBack();
    await page.goBack();
    await shows(page, search(second.path));
    await page.reload();
    await says(page, "#problem", "not kept");
  }));

test("a dropped picture is searched by", () =>
  visit("", async (page) => {
    await shows(page, search());
    const browser = await page.context().newCDPSession(page);
    const data = { items: [], files: [second.path], dragOperationsMask: 1 };
    /** @param {"dragEnter" | "dragOver" | "drop"} type */
    const drag = (type) => browser.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data });
    await drag("dragEnter");
    await drag("dragOver");
    await page.locator("#drop").waitFor();
    await drag("drop");
    await shows(page, search(second.path));
    assert(await page.locator("#drop").isHidden());
  }));

test("a pasted picture is searched by", () =>
  visit("", async (page) => {
    await shows(page, search());
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.evaluate(
      (bytes) => {
        const png = new Blob([Uint8Array.from(bytes)], { type: "image/png" });
        return navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
      },
      [...fs.readFileSync(second.path)],
    );
    await page.keyboard.press("ControlOrMeta+V");
    await shows(page, search(second.path));
  }));

test("a file that is no picture, or too large, is named", () =>
  visit("", async (page) => {
    await shows(page, search());
    await page.setInputFiles("#file", site.path("photos/keywords.csv"));
    await says(page, "#problem", "keywords.csv: not a picture");
    fs.writeFileSync(site.path("huge.tif"), "");
    fs.truncateSync(site.path("huge.tif"), 65 << 20);
    await page.setInputFiles("#file", site.path("huge.tif"));
    await says(page, "#problem", "huge.tif: larger than 64 MiB");
  }));

test("a typed filter narrows the hits and the keyword counts", () =>
  visit(`?photo=${first.id}`, async (page) => {
    const [kind, other] = [first.keywords[0], photos.at(-1)?.keywords[0]];
    const where = `keyword:${kind} OR keyword:${other}`;
    const passing = search("--where", where);
    await shows(page, likeFirst());
    await page.getByRole("searchbox").pressSequentially(where);
    await shows(page, likeFirst("--where", where));
    await says(page, "#status", `${passing.length} photos pass the filter`);

    const count = passing.filter(({ keywords }) => keywords.includes(kind)).length;
    const chip = page.getByRole("button", { name: `${kind} ${count}`, exact: true });
    await chip.click();
    await says(page, "#status", `${count} photos pass`);
    await shows(page, likeFirst("--where", `keyword:${kind}`));
    assert.equal(await chip.getAttribute("aria-pressed"), "true");
    await chip.click();
    await shows(page, likeFirst("--where", where));

    await page.getByRole("searchbox").fill("(sky");
    await says(page, "#problem", "without its partner");
    await page.getByRole("searchbox").fill("unicorn");
    await says(page, "#empty", "No photo passes");
    assert(await page.locator("#problem").isHidden());
  }));

test("a box on the example searches for that part", () =>
  visit(`?photo=${first.id}`, async (page) => {
    await shows(page, likeFirst());
    await page.locator("#frame").click();
    assert.equal(parameter(page, "crop"), null);
    await shows(page, likeFirst("--crop", await dragBox(page)));
    await page.getByRole("button", { name: "Whole picture" }).click();
    await shows(page, likeFirst());
  }));

test("marks move the ranking", () =>
  visit(`?photo=${first.id}`, async (page) => {
    const plain = likeFirst();
    const [liked, unliked] = [plain[40], plain[1]];
    await shows(page, plain);
    await page.click(`.tile[data-id="${unliked.id}"] [name=unlike]`);
    await shows(page, likeFirst("--unlike", unliked.path));
    await page.goto(`${site.url}?photo=${first.id}`);
    await page.click(`.tile[data-id="${liked.id}"] [name=like]`);
    await shows(page, likeFirst("--like", liked.path));
    assert((await shownIds(page)).indexOf(liked.id) < 40);
    await page.click(`.tile[data-id="${unliked.id}"] [name=unlike]`);
    await shows(page, likeFirst("--like", liked.path, "--unlike", unliked.path));
    assert.equal(await page.locator('.tile [name=like][aria-pressed="true"]').count(), 1);

    await page.click("#like li button");
    await page.getByLabel("Clear the unliked photos").click();
    await shows(page, plain);
  }));

test("fusion is switched on and its weights are moved", () =>
  visit(`?photo=${first.id}`, async (page) => {
    await page.getByRole("switch", { name: "Fusion" }).check();
    await shows(page, likeFirst("--fuse"));
    const weights = { regions: "0", homogram: "0.2", color: "0.1", energy: "0.9" };
    for (const [name, weight] of Object.entries(weights)) {
      await page.getByRole("slider", { name }).fill(weight);
    }
    await shows(page, likeFirst("--densities", "homogram=0.2,color=0.1,energy=0.9"));
    await page.getByRole("button", { name: "Reset" }).click();
    await shows(page, likeFirst("--fuse"));
    await page.getByRole("switch").uncheck();
    await shows(page, likeFirst());
  }));

test("an opened hit shows which regions matched", () =>
  visit(`?photo=${first.id}&fuse=true`, async (page) => {
    const hits = site.likeness("search", "--more-like", first.path, "--fuse", "--explain");
    /** @type {{share: number, bounds: DOMRect, example_bounds: DOMRect}[]} */
    const matches = hits[0].explanation.matches;
    await page.getByRole("button", { name: "Open" }).first().click();
    await says(page, "#detail dl", hits[0].path);
    assert.deepEqual(
      await page.locator(".shares tbody td:last-child").allInnerTexts(),
      matches.map(({ share }) => share.toFixed(3)),
    );
    assert.equal(await page.locator(".sources tbody tr").count(), 4);

    await page.locator(".shares tbody tr").nth(1).hover();
    for (const [side, bounds] of [matches[1].example_bounds, matches[1].bounds].entries()) {
      const frame = await page.locator("#detail .frame").nth(side).boundingBox();
      const box = await page.locator(".region.lit").nth(side).boundingBox();
      assert(frame && box);
      assert(Math.abs(box.y - frame.y - bounds.y * frame.height) < 1);
      assert(Math.abs(box.width - bounds.width * frame.width) < 1);
    }

    await page.getByLabel("Next photo").click();
    await says(page, "#detail dl", hits[1].path);
    await page.getByRole("button", { name: "Search by this" }).click();
    await shows(page, search("--more-like", hits[1].path, "--fuse"));
    assert(await page.locator("#detail").isHidden());
  }));
