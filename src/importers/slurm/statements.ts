import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';
import { pairsIn, type SlurmFields } from './fields.ts';

const COMMENT = /(?<!\\)#.*/;
/** Slurm allows space on both sides of `=`. */
const SPACE_AFTER_EQUALS = /=\s+(?![\w/]+\s*=)(?=\S)/g;
const QUOTED = /"[^"]*"/g;

/** A line of slurm.conf, without its comment and with the lines that continue it. */
interface Statement {
  readonly place: string;
  /** Its first word, in lower case. */
  readonly keyword: string;
  readonly text: string;
}

export function statementsIn(conf: string): Statement[] {
  const statements: Statement[] = [];
  let [place, text] = ['', ''];
  for (const [index, line] of [...conf.split('\n'), ''].entries()) {
    const content = line.replace(COMMENT, '').trimEnd();
    if (text === '') place = `line ${index + 1}`;
    text += content.replace(/\\$/, '');
    if (content.endsWith('\\')) continue;
    const keyword = /\w+/.exec(text)?.[0].toLowerCase();
    if (keyword) statements.push({ place, keyword, text: text.trim().replace(/\s+/g, ' ') });
    text = '';
  }
  return statements;
}

/** A stray word is refused, since `Gres=gpu:2, fpga:1` would otherwise lose half its meaning. */
export function fieldsOf({ text }: Statement): SlurmFields {
  const joined = text.replace(SPACE_AFTER_EQUALS, '=').replaceAll(' =', '=');
  const words = joined.replace(QUOTED, '').split(' ');
  const stray = words.find((word) => !/^[\w/]+=[^"]*$/.test(word));
  if (stray === undefined) return new Map(pairsIn(joined));
  throw new ParseError(`${quote(stray)} is not a setting; write Key=value, with no space in the value`);
}
