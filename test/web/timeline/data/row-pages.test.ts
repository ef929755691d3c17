import { expect, test } from 'vitest';
import { PAGE_ROWS, RowPages } from '../../../../src/web/timeline/data/row-pages.ts';
import { rowOf } from '../../../../src/web/timeline/geometry/bars.ts';

const host = (...blocks: ReturnType<typeof block>[]) =>
  rowOf({ name: 'h', kind: 'host', status: 'up', resources: { gpu: 8 }, blocks }, ({ id, project }) =>
    id ? 'mine' : project ? 'project' : 'other',
  );

test('a fast scroll loads the pages that it began and ended on, and a refresh only what is wanted', async () => {
  const asked: number[] = [];
  const pages = new RowPages(
    async (offset) => {
      asked.push(offset / PAGE_ROWS);
      return [host()];
    },
    () => {},
  );
  for (let page = 0; page < 100; page++) pages.request([page * PAGE_ROWS], { start: 0, end: 1 });
  await expect.poll(() => pages.at(99 * PAGE_ROWS)).toBeDefined();
  await pages.refresh();
  expect(asked).toEqual([0, 1, 99, 99]);
});
