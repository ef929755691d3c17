import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadKubeconfig } from '../../../src/drivers/kubernetes/kubeconfig.ts';
import { scratchFolder } from '../../support/scratch.ts';

const LAB = `
clusters: [{name: lab, cluster: {server: "https://lab.test"}}]
contexts: [{name: lab, context: {cluster: lab}}]
`;

function saved(text) {
  const path = join(scratchFolder(), 'config');
  writeFileSync(path, `apiVersion: v1${text}`);
  return path;
}

test('with no configuration it refuses, and guesses no address', () => {
  expect(() => loadKubeconfig({ HOME: scratchFolder() }, {})).toThrow(/Found no Kubernetes configuration/);
});

test('a context must be current or named', () => {
  const env = { KUBECONFIG: saved(LAB) };
  expect(() => loadKubeconfig(env, {})).toThrow(/no current context.*it has: lab/);
  expect(() => loadKubeconfig(env, { context: 'prod' })).toThrow(/no context "prod"/);
  expect(loadKubeconfig(env, { context: 'lab' }).getCurrentCluster()?.server).toBe('https://lab.test');
});

test('a damaged file is named, and not quoted', () => {
  const kubeconfig = saved('\ntoken: secret\n  broken: [');
  expect(() => loadKubeconfig({}, { kubeconfig })).toThrow(/^Cannot read the kubeconfig (?![\s\S]*secret)/);
});
