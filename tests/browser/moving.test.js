// Getting about the page: scrolling, Back, the keyboard and a phone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { becomes, isAccessible, parameter, says, shownIds, shows } from "./checks.js";
import { startSite } from "./site.js";

const site = await startSite();
after(site.stop);
const { photos, search, visit } = site;
const [first, second] = photos;

test("scrolling loads every photo once, and Back returns to the place", () =>
  visit("", async (page) => {
    await shows(page, search());
    assert((await shownIds(page)).length < photos.length);
    const scrollOn = async () => {
      await page.mouse.wheel(0, 2000);
      return shownIds(page);
    };
    await becomes(
      scrollOn,
      photos.map(({ id }) => id),
    );
    await page.locator(".tile a").nth(150).click();
    await shows(page, search("--more-like", photos[150].path));
    assert.equal(await page.evaluate(() => scrollY), 0);

    await page.goBack();
    await shows(page, photos);
    const box = await page.locator(".tile").nth(150).boundingBox();
    assert(box && box.y > 0 && box.y < 720);
  }));

test("the address holds the whole query", () => {
  const marks = `like=${second.id}&unlike=${photos[90].id}`;
  const address = `?photo=${first.id}&crop=10,10,90,70&${marks}&where=-snow&densities=color=1`;
  const flags = ["--more-like", first.path, "--crop=10,10,90,70", "--densities=color=1"];
  flags.push("--like", second.path, "--unlike", photos[90].path);
  return visit(address, async (page) => {
    await shows(page, search(...flags, "--where=-snow"));
    assert.equal(await page.getByRole("slider", { name: "color" }).inputValue(), "1");
    await page.getByRole("searchbox").fill("-sun");
    await shows(page, search(...flags, "--where=-sun"));
    await page.getByRole("searchbox").fill("");
    await shows(page, search(...flags));

    await page.goBack();
    await shows(page, search(...flags, "--where=-snow"));
    assert.equal(await page.getByRole("searchbox").inputValue(), "-snow");
    await page.goForward();
    await page.reload();
    await shows(page, search(...flags));
  });
});

test("the keyboard alone is enough", () =>
  visit("", async (page) => {
    const press = async (/** @type {string[]} */ ...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const focused = () => page.locator(".tile:focus-within").getAttribute("data-id");
    const tabTo = (/** @type {string} */ id) =>
      becomes(async () => {
        await press("Tab");
        return page.evaluate(() => document.activeElement?.id);
      }, id);

    await shows(page, search());
    await press("Tab", "Enter", "ArrowDown");
    assert.notEqual(await focused(), first.id);
    await press("ArrowUp", "ArrowRight", "Enter");
    const flags = ["--more-like", second.path];
    const hits = search(...flags);
    await shows(page, hits);

    await press("Home", "o");
    await says(page, "#detail dl", hits[0].path);
    await press("ArrowRight");
    await says(page, "#detail dl", hits[1].path);
    await press("Escape");
    await becomes(focused, hits[1].id);
    await press("l");
    flags.push("--like", hits[1].path);
    await shows(page, search(...flags));
    assert.equal(await focused(), hits[1].id);

    await press("/", "-", "s", "u", "n", "Enter");
    flags.push("--where=-sun");
    await shows(page, search(...flags));
    await tabTo("frame");
    await press("ArrowLeft", "Shift+ArrowDown");
    flags.push(`--crop=${parameter(page, "crop")}`);
    await shows(page, search(...flags));
    await tabTo("fuse");
    await press("Space", "Tab", "Home");
    await shows(page, search(...flags, `--densities=${parameter(page, "densities")}`));
  }));

test("a phone can search, mark and open", () =>
  visit(
    "",
    async (page) => {
      await shows(page, search());
      await isAccessible(page);
      await page.locator(".tile a").first().tap();
      const hits = search("--more-like", first.path);
      await shows(page, hits);
      await page.locator(".tile [name=like]").first().tap();
      await page.getByRole("switch").tap();
      await shows(page, search("--more-like", first.path, "--like", hits[0].path, "--fuse"));
      await isAccessible(page);
      await page.locator(".tile [name=open]").first().tap();
      await page.locator(".shares").waitFor();
      assert(await page.$eval("#detail", (dialog) => dialog.scrollWidth <= dialog.clientWidth));
      await page.goBack();
      await page.locator("#detail").waitFor({ state: "hidden" });
    },
    { viewport: { width: 340, height: 700 }, isMobile: true, hasTouch: true },
  ));

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`it is accessible in the ${colorScheme} theme`, () =>
    visit(
      `?photo=${first.id}&unlike=${second.id}&fuse=true`,
      async (page) => {
        await shows(page, search("--more-like", first.path, "--unlike", second.path, "--fuse"));
        await isAccessible(page);
        await page.getByRole("button", { name: "Open" }).first().click();
        await page.locator(".shares").waitFor();
        await isAccessible(page);
      },
      { colorScheme },
    ));
}
