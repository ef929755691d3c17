import { describe, expect, test } from 'vitest';
import { IMPORT_BOUNDS } from '../../src/importers/bounds.ts';
import { GIB, providersIn, read, refusalOf } from './support.ts';

const CLEAN = 'name,cpu,Memory (GiB),gpus,site\nn1,8,64,,Zürich\nn2,0.5,1024,2,Köln\n';
const EXPECTED = [
  { name: 'n1', resources: { cpu: 8, memory: 64 * GIB }, labels: { site: 'Zürich' } },
  { name: 'n2', resources: { cpu: 0.5, memory: 1024 * GIB, gpu: 2 }, labels: { site: 'Köln' } },
];
const SEMICOLONS = CLEAN.replaceAll(',', ';');
const utf16 = (text) => Buffer.from(text, 'utf16le');
const essentials = (file) =>
  providersIn(file).map(({ name, resources, labels }) => ({ name, resources, labels }));
const FLAT = [
  { hostname: 'n1', cores: 8, memory: '64Gi', gpus: null, Site: 'Zürich' },
  { hostname: 'n2', cores: 0.5, memory: '1 TiB', gpus: 2, Site: 'Köln' },
];

describe('a file reads like a clean one', () => {
  test.each([
    ['as it is', CLEAN],
    ['with semicolons and decimal commas', SEMICOLONS.replace('0.5', '0,5').replace('1024', '1.024')],
    ['with thousands in quotes', CLEAN.replace('1024', '"1,024"')],
    ['with tabs', CLEAN.replaceAll(',', '\t')],
    ['with pipes', CLEAN.replaceAll(',', '|')],
    [
      'aligned with spaces',
      'NAME  CPU  MEM_GIB GPUS SITE\nn1    8    64      -    Zürich\nn2  0.5 1024 2 Köln',
    ],
    [
      'as a Markdown table',
      CLEAN.replace(/^.+$/gm, ',$&,').replaceAll(',', ' | ').replace('\n', '\n|---|:-:|\n'),
    ],
    ['with Excel’s separator line', `sep=;\r\n${SEMICOLONS}`],
    ['with a byte order mark', `\ufeff${CLEAN}`],
    ['in UTF-16LE', utf16(`\ufeff${CLEAN}`)],
    ['in UTF-16BE', utf16(`\ufeff${CLEAN}`).swap16()],
    ['in UTF-16LE with no mark', utf16(CLEAN)],
    ['in UTF-16BE with no mark', utf16(CLEAN).swap16()],
    ['in Windows-1252', Buffer.from(CLEAN, 'latin1')],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with bare CR', CLEAN.replaceAll('\n', '\r')],
    ['under a title', `Hosts, CPUs and more\nName;Cluster A;;;\n\n${SEMICOLONS}`],
    ['under a title of known words', `Host CPU GPU memory disk list\n${CLEAN}`],
    ['under a title in brackets', `[Draft] inventory\n${CLEAN}`],
    ['with blank rows', CLEAN.replaceAll('\n', '\n\n,,,,\n  \n')],
    ['with comments', `# it's 19" wide\n${CLEAN}#n3,8,64,,Bonn\n`],
    ['with a header in a comment', `# ${CLEAN}`],
    ['with empty columns around it', CLEAN.replace(/^.+$/gm, ',$&,,')],
    ['with row numbers', CLEAN.replace(/^.+$/gm, (line, at) => `${at || '#'},${line}`)],
    ['with totals and a note', `${CLEAN}Total,8.5,1088,2,\n\nExported 1 March\n`],
    ['with its header repeated', CLEAN.replace('n2', `${CLEAN.split('\n')[0]}\nn2`)],
    ['with stray spaces', CLEAN.replaceAll(',', '\u00a0 , \u200b').replace('1024', '1\u202f024')],
    ['with spaces around quotes', CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    ['with a row of units', CLEAN.replace(' (GiB)', '').replace('\n', '\n,cores,[GiB],,\n')],
    ['with full-width digits', CLEAN.replace('1024', '１０２４')],
    ['with colour codes', CLEAN.replace('n1', '\x1b[32mn1\x1b[0m')],
    ['in a Markdown fence', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
    ['as JSON under a comment', `// hosts\n${JSON.stringify(FLAT)}`],
    ['as a JSON array', JSON.stringify(FLAT)],
    ['as JSON lines', FLAT.map((item) => `${JSON.stringify(item)}\n`).join('\n')],
    ['as JSON under a key', JSON.stringify({ site: 'a', hosts: FLAT }, null, 2)],
    [
      'as JSON by name',
      JSON.stringify(Object.fromEntries(FLAT.map(({ hostname, ...rest }) => [hostname, rest]))),
    ],
    ['as the API’s JSON', JSON.stringify({ items: EXPECTED, next: null, seq: 4 })],
    [
      'as nested JSON',
      JSON.stringify(FLAT.map(({ cores, gpus, ...rest }) => ({ ...rest, hardware: { cores, gpus } }))),
    ],
  ])('%s', (_, file) => {
    expect(essentials(file)).toEqual(EXPECTED);
  });
});

describe('names and labels are found', () => {
  test.each([
    ['in one column', 'Host Name\nn1', {}],
    ['when values look like headers', 'name,type,queue\nn1,server,gpu', { type: 'server', queue: 'gpu' }],
    [
      'with quotes inside quotes',
      'name,model,x\nn1,"Xeon, ""Gold"" , 19", "" ',
      { model: 'Xeon, "Gold" , 19' },
    ],
    ['in JSON by name with nested fields', '{"n1": {"resources": {"cpu": 2}}}', {}],
    ['in JSON by name with only labels', '{"n1": {"rack": "a"}}', { rack: 'a' }],
    ['in JSON by name under a key', '{"hosts": {"n1": {"resources": {"cpu": 2}}}}', {}],
    ['in one JSON record', '{"name": "n1", "labels": {"a": 1}}', { a: 1 }],
  ])('%s', (_, file, labels) => {
    expect(providersIn(file).map((provider) => [provider.name, provider.labels])).toEqual([['n1', labels]]);
  });
});

test('JSON records may spell a field in different cases', () => {
  const providers = providersIn('[{"Name": "a", "CPUs": 1}, {"name": "b", "cpus": 2}]');
  expect(providers.map(({ resources }) => resources.cpu)).toEqual([1, 2]);
});

test('Windows-1252 keeps the characters that Latin-1 lacks', () => {
  expect(providersIn(Buffer.from('name,price\nn1,\x805', 'latin1'))[0].labels).toEqual({ price: '€5' });
});

test('every skipped row is reported', () => {
  expect(read(`Inventory\n${CLEAN}# spare\nTotal,8.5,,,`).report.skipped).toEqual([
    { place: 'row 1', reason: 'above the header', text: 'Inventory' },
    { place: 'row 5', reason: 'comment', text: '# spare' },
    { place: 'row 6', reason: 'totals', text: 'Total 8.5' },
  ]);
});

describe('a file is refused', () => {
  test.each([
    ['when it is a workbook', Buffer.from('PK\x03\x04\0\0'), /workbook.*save it as CSV/],
    ['when it is binary', Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0]), /not a text file/],
    ['when it is empty', ' \n', /empty/],
    ['when it has only a header', 'name,cpu\n', /lists no providers/],
    ['when it has no header', 'n1,8\nn2,8\n', /no column holds the names/],
    ['when it is too large', new Uint8Array(IMPORT_BOUNDS.fileBytes + 1), /at most 16 MiB/],
    ['when it is too wide', `name${',x'.repeat(300)}\nn1`, /at most 256 columns/],
    ['when a line is too long', `name\n${','.repeat(70_000)}`, /^line 2: a line has at most/],
    [
      'when it holds two tables',
      'name,cpu\nn1,8\n\nname,cpu,gpu\ng1,8,2',
      /^row 1: another table starts in row 4/,
    ],
    ['when it is no table', 'A=1 B=2\nC=3,4,5\nD=6', /does not look like CSV/],
    ['when a quote never closes', 'name,note\n\nn2,"oops\nn3,ok\n', /^row 3: a quote/],
    ['when a row is too long', 'name,cpu\nn1,0,5\n', /^row 2: the header has 2 cells and this row has 3/],
    ['when a row has another separator', 'name,cpu\nn1,8\nn2;8\n', /^row 3: the header has 2 cells/],
    ['when its JSON is broken', '[\n{"name": "n1",}\n]', /^line 2: this is not valid JSON/],
    ['when its JSON repeats a key', '{"n1": {"cpu": 1},\n"n1": {"cpu": 2}}', /^line 2: "n1" is given twice/],
    ['when its JSON has two lists', '{"a": [{"name": "n1"}], "b": [{"name": "n2"}]}', /several lists/],
    ['when its JSON nests too deep', `${'['.repeat(5000)}${']'.repeat(5000)}`, /at most 8 deep/],
  ])('%s', (_, file, message) => {
    expect(refusalOf(file).message).toMatch(message);
  });
});
