import { describe, expect, it } from 'vitest';
import { createLogger } from '../../../src/runtime/node/logger.ts';

function capture(least, format) {
  const lines: string[] = [];
  return { lines, logger: createLogger(least, format, (line) => lines.push(line)) };
}

describe('the logger', () => {
  it('leaves out what is below its level', () => {
    const { lines, logger } = capture('warn', 'json');
    for (const level of ['debug', 'info', 'warn', 'error']) logger[level]('said');
    expect(lines.map((line) => JSON.parse(line).level)).toEqual(['warn', 'error']);
  });

  it('writes fields as JSON, with the stack of an error, and lets none replace the message', () => {
    const { lines, logger } = capture('info', 'json');
    logger.error('Failed', { status: 500, message: 'other', error: new Error('the cause') });
    expect(JSON.parse(lines[0]!)).toEqual({
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      level: 'error',
      message: 'Failed',
      status: 500,
      error: expect.stringMatching(/the cause\n +at /),
    });
  });

  it('keeps text to one line that a terminal does not obey', () => {
    const { lines, logger } = capture('info', 'text');
    logger.info('one\ntwo', { name: '\u001b[2J', note: 'a b', count: 2, absent: undefined });
    expect(lines[0]!.slice(9)).toBe('info  one\\u000atwo name=\\u001b[2J note="a b" count=2');
  });
});
