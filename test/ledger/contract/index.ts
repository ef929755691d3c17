import type { Database } from '../../../src/ledger/database.ts';
import { auditContract } from './audit.ts';
import { grantAuditContract } from './audit-grants.ts';
import { bytePagesContract } from './byte-pages.ts';
import { faultsContract } from './faults.ts';
import { historyContract } from './history.ts';
import { idempotencyContract } from './idempotency.ts';
import { jobLogsContract } from './job-logs.ts';
import { openWatched } from './open.ts';
import { timeContract } from './time.ts';
import { transactionsContract } from './transactions.ts';
import { usageContract } from './usage.ts';
import { writingContract } from './writing.ts';

const CONTRACTS = [
  transactionsContract,
  writingContract,
  idempotencyContract,
  timeContract,
  historyContract,
  bytePagesContract,
  jobLogsContract,
  usageContract,
  faultsContract,
  auditContract,
  grantAuditContract,
];

/** What a ledger does on either database. */
export function ledgerContract(emptyDatabase: () => Promise<Database>) {
  for (const contract of CONTRACTS) contract(async () => openWatched(await emptyDatabase()));
}
