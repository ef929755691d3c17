import { openDatabase } from '../../src/runtime/node/database/open.ts';
import { openTestLedger } from '../support/ledger.ts';
import { project, write } from './requests.ts';

// A process that makes projects from several clients, and prints each name once it is acknowledged.
const [dataDir] = process.argv.slice(2);
const database = await openDatabase({ dataDir });
await database.migrate();
const { ledger } = await openTestLedger({ database });

for (const client of ['a', 'b', 'c', 'd']) {
  void (async () => {
    for (let count = 0; ; count++) console.log((await write(ledger, project(`${client}${count}`))).name);
  })();
}
