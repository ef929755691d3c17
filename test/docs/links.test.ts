import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const INDEX = 'docs/README.md';
const DOCS = readdirSync(new URL('docs', ROOT))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

/** The READMEs for contributors, which lie beside the code that they describe. */
const GUIDES = ['src', 'test', 'bench'].flatMap((folder) =>
  readdirSync(new URL(folder, ROOT), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('README.md'))
    .map((path) => `${folder}/${path}`),
);

const proseOf = (page: URL) => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');

function relativeLinksIn(page: URL) {
  const links = proseOf(page).matchAll(/(?:\]\(|\b(?:src|srcset|href)=")([^\s)"]+)/g);
  return [...links].map((link) => link[1]!).filter((link) => !URL.canParse(link));
}

/** As GitHub makes them from headings. */
function anchorsIn(page: URL) {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map((heading) => {
    const words = heading[1]!.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '');
    return `#${words.replaceAll(' ', '-')}`;
  });
}

const resolves = (target: URL) =>
  existsSync(target) && (target.hash === '' || anchorsIn(target).includes(decodeURI(target.hash)));

test.each(['README.md', ...DOCS, ...GUIDES])('every link and anchor in %s resolves', (path) => {
  const page = new URL(path, ROOT);
  expect(relativeLinksIn(page).filter((link) => !resolves(new URL(link, page)))).toEqual([]);
});

test('the README leads to the index, and the index to every page', () => {
  expect(relativeLinksIn(new URL('README.md', ROOT))).toContain(INDEX);
  const linked = relativeLinksIn(new URL(INDEX, ROOT)).map((link) => `docs/${link}`);
  expect(DOCS.filter((path) => path !== INDEX && !linked.includes(path))).toEqual([]);
});
