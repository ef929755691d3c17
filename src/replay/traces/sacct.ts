// Allows for the ways in which what Slurm's sacct prints is not a plain table of jobs.

import { checkRowCount, IMPORT_BOUNDS } from '../../importers/bounds.ts';
import { refuse } from '../../importers/problems.ts';

const PARSABLE_HEADER = /(?:^|\|)(?:JobID|JobIDRaw|JobName)(?:\||$)/;
const FIXED_WIDTH_HEADER = /^(?:.* )?JobID(?:Raw)? .*\n[- ]+\n/;
/** The columns whose text comes from a person, and so can hold a pipe. */
const FREE_TEXT =
  /^(?:JobName|(?:Admin|System)?Comment|Constraints|SubmitLine|WorkDir|Extra|Std(?:In|Out|Err))$/;
const STEP = /^(\d+(?:[_+]\d+)?)\.(?:(batch|extern|interactive)|\d+(?:\+\d+)?)$/;
const COMMAND = 'sacct -X -P --format=JobID,Account,Submit,Start,End,Timelimit,NNodes,NCPUS,AllocTRES';

/**
 * Rewrites the output of `sacct -P` so that it can be read as a table. sacct never quotes, so a quote is plain
 * text, and a pipe too many belongs to the free text. Any other text is returned as it is.
 */
export function withoutSacctQuirks(text: string): string {
  if (FIXED_WIDTH_HEADER.test(text.slice(0, 4096)))
    refuse(`this is sacct’s fixed-width output, which cuts values short; save the output of "${COMMAND}"`);
  const header = text.slice(0, Math.max(0, text.indexOf('\n')));
  if (!header.includes('|') || !PARSABLE_HEADER.test(header)) return text;
  const headers = header.split('|');
  const free = headers.flatMap((name, index) => (FREE_TEXT.test(name) ? index : []));
  const [first = -1, last = first] = [free[0], free.at(-1)];
  const lines = text.replaceAll('"', '').split('\n', IMPORT_BOUNDS.rows + 1);
  checkRowCount(lines);
  return lines
    .map((line, index) => {
      const cells = line.length > IMPORT_BOUNDS.lineLength ? [] : line.split('|');
      const surplus = cells.length - headers.length;
      if (surplus <= 0) return line;
      // Columns of free text are not used, so it does not matter which of several neighbours has the pipe.
      if (last - first + 1 !== free.length)
        refuse(
          `a value holds a "|", and it is unclear which; save the output of "${COMMAND}"`,
          `row ${index + 1}`,
        );
      return cells.toSpliced(first, surplus + 1, cells.slice(first, first + surplus + 1).join('/')).join('|');
    })
    .join('\n');
}

/**
 * Says whether an id is that of a step, such as `101.batch`. HTCondor numbers its jobs like `101.0`, so such an
 * id is a step only if its job is listed too.
 */
export function isStep(id: string, ids: ReadonlySet<string>): boolean {
  const [, job = '', name] = STEP.exec(id) ?? [];
  return name !== undefined || ids.has(job);
}
