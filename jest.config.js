import {availableParallelism} from 'node:os'

const shared = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {'^(\\.{1,2}/.*)\\.js$': '$1'},
  modulePathIgnorePatterns: ['<rootDir>/.cache/', '<rootDir>/dist/'],
  transform: {'\\.ts$': ['@swc/jest', {jsc: {target: 'es2023', parser: {syntax: 'typescript'}}}]}
}

const named = suffix => [`<rootDir>/__tests__/**/*${suffix}.test.ts`]

export default {
  coverageProvider: 'v8',
  // More than the cores, since the long files spend much of their time waiting.
  maxWorkers: Math.min(availableParallelism() + 2, 8),
  testSequencer: '<rootDir>/__tests__/lab/sequencer.js',
  // Only ends a test that hangs, so it can afford a loaded machine.
  testTimeout: 120_000,
  projects: [
    // Node alone, and no long waits.
    {...shared, displayName: 'quick', testMatch: named(''), testPathIgnorePatterns: ['\\.(slow|real)\\.test\\.ts$']},
    // Node alone, but many processes or waits in real time.
    {...shared, displayName: 'slow', testMatch: named('.slow')},
    // Needs real programs: the control plane, Helm, kubectl, act, a registry.
    {...shared, displayName: 'real', testMatch: named('.real')}
  ]
}
