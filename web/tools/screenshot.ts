// Makes docs/playground.png, the README's picture, from web/dist.

import { join } from "node:path";
import { launch } from "../tests/support/chromium.ts";
import { serve } from "../tests/support/server.ts";

const [browser, site] = await Promise.all([launch(), serve()]);
const page = await browser.newPage({ viewport: { width: 1360, height: 780 } });
await page.goto(`${site.url}#example=board.pl`);
await page.getByRole("button", { name: "queens(8, Queens)." }).click();
await page.getByRole("button", { name: /as a board of queens/ }).click();
await page.locator(".pl-bundledCall").first().waitFor();
await page.mouse.move(0, 0);
await page.screenshot({ path: join(import.meta.dirname, "../../docs/playground.png") });
await Promise.all([browser.close(), site.close()]);
