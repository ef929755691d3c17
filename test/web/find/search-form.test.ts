import { expect, test } from 'vitest';
import { formFromQuery, validateForm } from '../../../src/web/find/search-form.ts';
import { Zone } from '../../../src/web/format/zone.ts';
import { START } from '../../support/ledger.ts';

const paris = new Zone('Europe/Paris', () => START);

test.each([
  ['what=cpu&cpu=0&memory=0.5', []],
  ['what=cpu&cpu=0&memory=0', ['Enter a number above 0.']],
  ['what=cpu&cpu=0.0001&memory=-1', ['Use at most three decimals.', 'Enter 0 or more.']],
  ['what=other&amount=1e30', ['Enter at most 8,000,000.']],
  ['what=gpu&where=((', ['Remove this filter, and choose again.']],
])('the search %s is checked in the form, not by the server', (query, errors) => {
  const form = formFromQuery(new URLSearchParams(query), paris);
  expect(Object.values(validateForm(form, form.kind!, paris, START)).filter(Boolean)).toEqual(errors);
});
