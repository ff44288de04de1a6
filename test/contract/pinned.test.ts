import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ALERTS } from '../../lib/stack/alerts/components';
import { sourcesOf } from '../support/sources';
import { presentFacts } from './facts';
import { addPins, onlyIn, PINNED, type Pins, readPins } from './pins';

describe('the library', () => {
  const pinned = readPins(PINNED);
  let facts: Pins;
  beforeAll(async () => {
    facts = await presentFacts();
  });

  test('keeps every pinned name: users rely on each', () => {
    expect(onlyIn(pinned, facts)).toEqual([]);
  });

  test('has no name that is not pinned: `npm run api:pin` adds it for good', () => {
    expect(onlyIn(facts, pinned)).toEqual([]);
  });

  test('has no built-in alert that the pinned apps miss', () => {
    const names = Object.values(ALERTS).flatMap((alerts) => alerts.map(({ name }) => name));
    expect(names.filter((name) => !facts.alerts.includes(name))).toEqual([]);
  });

  test('declares no metric in a way that the list would miss', () => {
    const source = sourcesOf('lib/controller').join('\n');
    const unread = source.match(/metrics\.(counter|gauge)\((?!\s*'\w+'|`\w+\$\{name\}`).*/g);
    expect(unread).toBeNull();
  });
});

test('pinning only adds, so a changed line still fails', () => {
  const folder = mkdtempSync(join(tmpdir(), 'pins-'));
  const changed = { names: ['kept', 'new'] };
  addPins(folder, { names: ['old', 'kept'], others: ['gone'] });
  addPins(folder, changed);
  const pinned = readPins(folder);
  rmSync(folder, { recursive: true });

  expect(onlyIn(changed, pinned)).toEqual([]);
  expect(onlyIn(pinned, changed)).toEqual(['names: old', 'others: gone']);
});
