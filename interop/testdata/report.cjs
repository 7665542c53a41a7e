// Opens the reports in the working folder as a person would. report_test.go writes them, and runs this.
const assert = require('node:assert/strict');
const { statSync } = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const { ADDRESS, CHROMIUM, HOSTILE, PICTURES } = process.env;
let browser;

before(async () => {
  // Playwright turns off background networking, updates, sync and metrics. No name is looked up either.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  browser = await chromium.launch({ executablePath: CHROMIUM, args });
});
after(() => browser.close());

// visit fails if the page asks for anything, or reports any error, which a breach of its policy is.
async function visit(name, look, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(`${name}.html`).href;
  const faults = [];
  page.on('request', (request) => request.url() === url || faults.push(request.url()));
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  await page.goto(url);
  assert.deepEqual(faults, []);
  await look(page);
  assert.deepEqual(faults, []);
  await page.close();
}

const picture = (page, name, options) => page.screenshot({ path: path.join(PICTURES, `${name}.png`), fullPage: true, ...options });
const rows = (page) => page.locator('.grid tbody tr').count();
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute('aria-label') ?? document.activeElement.textContent);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function unfold(page) {
  await page.evaluate(() => document.querySelectorAll('details').forEach((details) => details.setAttribute('open', '')));
  await page.waitForFunction(() => !document.querySelector('details > summary:only-child'));
}

test('an eval shows its verdict, its plot, and where two trials first differ', () => visit('refunds', async (page) => {
  assert.equal(await page.textContent('h1'), 'careful is better than deployed');
  assert.deepEqual(await page.locator('.comparison .badge').allTextContents(), ['▲ better', '≈ inconclusive']);
  const points = await page.locator('.mark circle').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  const [deployed, careful, short] = points;
  assert.ok(careful.y < deployed.y, 'the better one is higher');
  assert.ok(short.x < deployed.x && deployed.x < careful.x, 'a longer prompt is further right');
  await page.getByLabel('refund [lamp], careful').click();
  assert.deepEqual(await page.locator('.differing mark').allTextContents(), ['44.9', '40']);
  assert.match(await page.locator('.timeline').last().textContent(), /orders__refundapproved by owner.*\d+ in, \d+ out\$0\.\d+/);
  await picture(page, 'eval');
  await picture(page, 'readme', { clip: { x: 0, y: 0, width: 1280, height: 1060 } });
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await picture(page, 'narrow');
}));

test('the keyboard reaches the filter, the search, each cell and each step', () => visit('refunds', async (page) => {
  assert.equal(await rows(page), 12);
  await press(page, 'Tab', 'Tab', 'ArrowLeft');
  assert.equal(await rows(page), 16);
  await press(page, '/');
  await page.keyboard.type('KE');
  assert.equal(await rows(page), 3);
  await press(page, 'Tab', 'End', 'ArrowLeft', 'ArrowLeft', 'ArrowRight');
  assert.equal(await focused(page), 'refund [keyboard], careful, passed, 3 of 3 passed');
  await press(page, 'ArrowUp', 'ArrowDown');
  assert.equal(await page.textContent('#detail h3'), 'refund [keyboard]');
  await press(page, 'Tab');
  assert.equal(await focused(page), 'The system prompts differ');
  await press(page, 'Tab', 'Enter');
  assert.match(await page.locator('.span[open] .lines').textContent(), /System promptYou handle refunds/);
  await page.getByRole('searchbox').fill('no such case');
  assert.equal(await page.textContent('#detail'), 'No case matches.');
}));

// leastContrast is the lowest WCAG ratio of any text to what lies behind it.
function leastContrast() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
  };
  const texts = [...document.querySelectorAll('main *')].filter((node) => node.firstChild?.nodeType === Node.TEXT_NODE);
  const ratios = texts.map((node) => luminance(getComputedStyle(node).color) / luminance(behind(node)));
  return { least: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))), dark: luminance(behind(document.body)) < 0.5 };
}

test('it follows the system into the dark, and can be read in both themes', () => visit('refunds', async (page) => {
  await picture(page, 'dark');
  for (const dark of [true, false]) {
    const seen = await page.evaluate(leastContrast);
    assert.equal(seen.dark, dark);
    assert.ok(seen.least >= 4.5, `the least contrast is ${seen.least}`);
    await page.locator('button.theme').press('Enter');
  }
}, { colorScheme: 'dark' }));

test('1,000 cases are all there, each with its transcripts', (t) => visit('large', async (page) => {
  const { size } = statSync('large.html');
  const loaded = await page.evaluate(() => performance.getEntriesByType('navigation')[0].duration);
  t.diagnostic(`${size} bytes, loaded in ${Math.round(loaded)} ms`);
  assert.ok(size < 2e6);
  assert.equal(await page.textContent('h1'), 'new is worse than old');
  assert.equal(await rows(page), 10);
  await page.locator('input[value=All]').check();
  assert.equal(await rows(page), 1000);
  await press(page, 'Tab', 'Tab', 'End');
  assert.match(await page.textContent('#detail'), /The two do not differ.*Order A-1999: shipped is true/);
  assert.equal(await page.locator('.omissions').count(), 0);
  await picture(page, 'large');
}));

for (const name of ['suite', 'trace']) {
  test(`markup stays text in the report of a ${name}`, () => visit(name, async (page) => {
    await picture(page, name);
    await unfold(page);
    assert.equal(await page.locator('.reply pre').last().textContent(), `${HOSTILE}\\u202e`);
    assert.equal(await page.locator('img, main script').count(), 0);
    assert.equal(await page.evaluate(() => window.broken), undefined);
    if (name === 'suite') {
      assert.equal(await page.textContent('.grid tbody th'), HOSTILE);
      assert.ok((await page.textContent('.diff')).includes(HOSTILE));
      assert.equal(await page.locator('.differing pre').first().textContent(), 'Before.');
    }
  }));
}

test('the policy stops a request, and markup, even from a script', async () => {
  const page = await browser.newPage();
  const reach = () => page.evaluate((address) => fetch(address, { mode: 'no-cors' }).then(() => true, () => false), ADDRESS);
  await page.goto(pathToFileURL('odd.agent.json').href);
  assert.equal(await reach(), true, 'a file with no policy reaches the test\'s own server');
  await page.goto(pathToFileURL('trace.html').href);
  assert.equal(await reach(), false);
  await assert.rejects(page.evaluate(() => { document.body.innerHTML = '<b>'; }), /TrustedHTML/);
});
