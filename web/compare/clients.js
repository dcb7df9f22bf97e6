// How each of the two pages is opened, read and moved.

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {{ url: string, password: string, directory: string, session: string, site: string }} Target
 * @typedef {object} Client
 * @property {string} name
 * @property {(target: Target) => string} address Opens the session at its newest message.
 * @property {{ x: number, y: number }} margin A point beside the messages, where no code block catches the wheel.
 * @property {(page: Page, text: string) => Promise<boolean>} shows Whether the text is on screen.
 * @property {(page: Page) => Promise<void>} towardsFirst The quickest gesture towards the first
 *   message. It is repeated until that message shows.
 */

/** @type {Client} */
export const ours = {
  name: "egui_agent",
  address: ({ url, password, directory, session, site }) =>
    `${site}?${new URLSearchParams({ url, directory, session, probe: "text" })}#password=${password}`,
  margin: { x: 330, y: 400 },
  shows: (page, text) =>
    page.evaluate((wanted) => Reflect.get(window, "eguiAgentShows")?.(wanted) ?? false, text),
  async towardsFirst(page) {
    await page.mouse.click(ours.margin.x, ours.margin.y);
    await page.keyboard.press("Home");
  },
};

/** @type {Client} */
export const theirs = {
  name: "opencode",
  address({ url, password, session }) {
    const server = Buffer.from(url).toString("base64url");
    const login = Buffer.from(`opencode:${password}`).toString("base64");
    return `${url}/server/${server}/session/${session}?auth_token=${encodeURIComponent(login)}`;
  },
  margin: { x: 200, y: 400 },
  shows: (page, text) =>
    page.evaluate((wanted) => {
      const view = document.querySelector('[data-slot="session-timeline-scroll"]');
      if (!view?.textContent?.includes(wanted)) return false;
      const nodes = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
      while (nodes.nextNode()) {
        const element = nodes.currentNode.parentElement;
        if (!element || !nodes.currentNode.textContent?.includes(wanted)) continue;
        const { top, bottom } = element.getBoundingClientRect();
        const painted = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
        if (painted && bottom > 0 && top < innerHeight) return true;
      }
      return false;
    }, text),
  // Home and the wheel both stop at the top of what is loaded, which fetches one more page.
  // The wheel gets there without animation.
  towardsFirst: (page) => page.mouse.wheel(0, -100_000),
};
