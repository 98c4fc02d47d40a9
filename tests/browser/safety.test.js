// Names stay text, and another site's page gets nothing.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { says } from "./checks.js";
import { startSite } from "./site.js";

const site = await startSite();
after(site.stop);
const [first] = site.photos;

const NAME = `<b id=markup>"a" & 'b'.png`;
const KEYWORD = `</style><i id="markup">\\ or (x)`;
fs.copyFileSync(first.path, site.path("photos", NAME));
const cells = [NAME, KEYWORD].map((cell) => `"${cell.replaceAll('"', '""')}"`);
fs.writeFileSync(site.path("photos/odd.csv"), `path,keywords\n${cells}\n`);
site.likeness("index", "--metadata", "photos/odd.csv");

test("names and keywords stay text in the page", () =>
  site.visit(`?photo=${first.id}&where=name:markup`, async (page) => {
    await page.getByRole("searchbox").fill("keywords:markup");
    await page.locator("#keywords button", { hasText: KEYWORD }).click();
    await says(page, '#keywords [aria-pressed="true"]', KEYWORD);
    await says(page, ".tile", NAME);
    await page.getByRole("button", { name: "Open" }).click();
    await says(page, "#detail dl", KEYWORD);
    assert.equal(await page.locator("#markup").count(), 0);

    await page.goto(`${site.url}?like=${encodeURIComponent("<b id=markup>")}`);
    await says(page, "#problem", "<b id=markup>");
    assert.equal(await page.locator("#markup").count(), 0);
  }));

for (const command of [["search", site.path("photos", NAME)], ["duplicates"]]) {
  test(`names and keywords stay text in the sheet of ${command[0]}`, () => {
    site.likeness(...command, "--html", "sheet.html");
    return site.visit(pathToFileURL(site.path("sheet.html")).href, async (page) => {
      await says(page, "main", NAME);
      await says(page, "main", KEYWORD);
      assert.equal(await page.locator("#markup").count(), 0);
    });
  });
}

test("another site's page can neither read nor embed the photos", async (context) => {
  const other = createServer((_, response) => response.end("<!doctype html>"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  context.after(() => other.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (other.address());
  const page = await site.browser.newPage();

  /** @param {string} from */
  const outcomes = async (from) => {
    await page.goto(from);
    return page.evaluate(async (src) => {
      const attempts = [fetch(src), Object.assign(new Image(), { src }).decode()];
      return (await Promise.allSettled(attempts)).map(({ status }) => status);
    }, `${site.url}api/photos/${first.id}/thumbnail`);
  };
  assert.deepEqual(await outcomes(site.url), ["fulfilled", "fulfilled"]);
  assert.deepEqual(await outcomes(`http://127.0.0.1:${port}/`), ["rejected", "rejected"]);
});
