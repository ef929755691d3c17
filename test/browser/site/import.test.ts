import { expect, test } from 'vitest';
import { expectAccessible, expectText, openSite, PHONE } from '../harness.ts';

function csv(buffer) {
  return { name: 'hosts.csv', mimeType: 'text/csv', buffer };
}

test('a file is previewed before anything is written, in whichever encoding it was saved', async () => {
  const { admin, hosts, visit } = await openSite();
  await hosts(3);
  const page = await visit(admin, '/site/import');
  const text =
    '\ufeffHostname;Cores;Memory (GiB);Room\r\nh1;8;32;\r\nh2;16;32;\r\ngpu[1-2];64;31,5;<b>Süd</b>\r\n';
  await page.getByLabel('Choose a file').setInputFiles(csv(Buffer.from(text, 'utf16le')));
  await expectText(
    page.getByRole('alert'),
    /2 to add, 1 to change, 1 unchanged.*rest of the inventory stays/s,
  );
  await expectText(page.getByRole('row', { name: 'h2' }), 'CPUs: 8 → 16');
  await expectText(page.getByRole('row', { name: 'gpu1' }), /31.5 GiB memory\s+room <b>Süd<\/b>/);
  await expectAccessible(page);
  expect((await admin.providers.list()).items).toHaveLength(3);

  await admin.providers.update('h2', { resources: { cpu: 24 } });
  await page.getByRole('button', { name: 'Import 3 hosts' }).click();
  await expectText(page.getByRole('main'), /changed meanwhile.*Nobody is affected.*CPUs: 24 → 16/s);
  await page.getByRole('button', { name: 'Import 3 hosts' }).click();
  await page.getByRole('link', { name: 'gpu2' }).waitFor();
  expect(await admin.providers.get('gpu2')).toMatchObject({
    resources: { cpu: 64, memory: 31.5 * 2 ** 30 },
    labels: { room: '<b>Süd</b>' },
  });
});

test.each(['utf8', 'latin1'] as const)('a short file in %s keeps its one accent', async (encoding) => {
  const { admin, visit } = await openSite();
  const page = await visit(admin, '/site/import');
  await page.getByLabel('Choose a file').setInputFiles(csv(Buffer.from('name,site\nn1,Zürich\n', encoding)));
  await expectText(page.getByRole('row', { name: 'n1' }), /site Zürich/);
});

test('a dropped workbook and a bad row are refused with what to do, and a column can be told how to be read', async () => {
  const { admin, visit } = await openSite();
  const page = await visit(admin, '/site/import', PHONE);
  const dataTransfer = await page.evaluateHandle(
    `{ const data = new DataTransfer(); data.items.add(new File(['PK\\x03\\x04'], 'hosts.xlsx')); data }`,
  );
  await page.getByText('or drop it here').dispatchEvent('drop', { dataTransfer });
  await expectText(page.getByRole('main'), /hosts.xlsx has 1 problem.*save it as CSV/s);
  await page.getByRole('button', { name: 'Start again' }).click();

  await page.getByLabel('Or paste the list').fill('name,cpu,memory,fpga\na,8,32,2\nb,lots,64,1\n');
  await page.getByRole('button', { name: 'Preview' }).click();
  await expectText(page.getByRole('table'), /Row 3, column “cpu”/);
  expect(await page.getByRole('button', { name: /^Import/ }).count()).toBe(0);
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Start again' }).click();
  const text = page.getByLabel('Or paste the list');
  await text.fill((await text.inputValue()).replace('lots', '4'));
  await page.getByRole('button', { name: 'Preview' }).click();
  await page.getByRole('button', { name: 'Read as: Memory in GiB' }).first().click();
  await page.getByLabel('Read fpga as').selectOption('A resource called fpga');
  await expectText(page.getByRole('alert'), '96 GiB memory, 3 fpga');
  await page.getByRole('button', { name: 'Import 2 hosts' }).click();
  await page.getByRole('link', { name: 'b', exact: true }).waitFor();
  expect((await admin.providers.get('b')).resources).toEqual({ cpu: 4, memory: 2 ** 36, fpga: 1 });
});
