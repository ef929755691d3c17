import { emptyDatabase } from '../support/ledger.ts';
import { backupContract } from './contract.ts';

backupContract(emptyDatabase);
