import { emptyDatabase } from '../support/ledger.ts';
import { ledgerContract } from './contract/index.ts';

ledgerContract(emptyDatabase);
