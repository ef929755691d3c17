// The tests here read public traces and black-box cases that are too large, or not ours, to keep in this repository.
import { ROOT } from '../support/processes.ts';

export const OUTSIDE = `${ROOT}../shared`;
